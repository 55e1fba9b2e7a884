"""A run's summary of an example, with where each word came from."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from model.system import Word
from pipeline.format.input import Input
from pipeline.format.slots import InputTriple
from pipeline.format.tokens import ITEM, LABEL_PART
from pipeline.names import without_bracket
from triplepoint.inspection.corpus import Corpus
from triplepoint.inspection.example import AlignedTriple, aligned_triples
from triplepoint.inspection.facts import Fact, facts_of
from triplepoint.inspection.phrases import Phrase

if TYPE_CHECKING:
    from model.run import Run


def trace_example(run: "Run", corpus: Corpus, position: int) -> dict[str, Any]:
    """The generated phrases, whose triples, slots and attention count in the example's own."""
    entry = corpus.index.entries(np.array([position]))[0]
    entry.check_kept()
    (row,), lexicon = corpus.rows([entry]), corpus.folder.lexicon
    (input_,), (read,) = Input.all_of(row), Input.all_of(run.inputs(row, lexicon))
    generation = run.generate(row, lexicon, trace=True)[0]
    own, facts = list(aligned_triples(input_, [])), facts_of(input_)
    numbers = [_number_of(triple, own) for triple in read.triples]
    phrases = []
    for text, word in pieces(generation.text, generation.words):
        phrase = Phrase(text)
        if word and word.triple and (number := numbers[word.triple - 1]):
            phrase = _in_slot(word.text, own[number - 1])
        phrase = replace(phrase, text=text)
        phrases.append(
            traced(phrase, word, input_.label, facts, numbers) if word else asdict(phrase)
        )
    said = [numbers[number - 1] for number in generation.said]
    return {"phrases": phrases, "said": list(filter(None, said))}


def traced(
    phrase: Phrase, word: Word, label: str, facts: Sequence[Fact], numbers: Sequence[int | None]
) -> dict[str, Any]:
    """A generated word for the page. `numbers` places each triple that was read among `facts`."""
    if word.token in (ITEM, without_bracket(label)) or word.token.startswith(LABEL_PART):
        phrase = Phrase(phrase.text, "item")
    elif phrase.triple and not (word.slot or phrase.slot):
        subject, predicate, object_, own = map(_words, [*facts[phrase.triple - 1], word.text])
        if own <= predicate or not own & (subject | object_):
            phrase = replace(phrase, kind="predicate", entity=None)
    attention = None
    if word.attention is not None:
        attention = [0.0] * len(facts)
        for weight, number in zip(word.attention, numbers, strict=False):
            if number:
                attention[number - 1] += weight
    return asdict(phrase) | {"token": word.token, "p_gen": word.p_gen, "attention": attention}


def pieces(text: str, words: Sequence[Word]) -> Iterator[tuple[str, Word | None]]:
    """The final text, cut into its words and the spaces between them."""
    position = 0
    for word in words:
        letters = r"\s*".join(map(re.escape, "".join(word.text.split())))
        match = re.compile(rf"(\s*)({letters})", re.I).match(text, position)
        if match and letters:
            yield match[1], None
            yield match[2], word
            position = match.end()
    yield text[position:], None


def _number_of(read: InputTriple, own: list[AlignedTriple]) -> int | None:
    """The example's triple behind one that the run read. `--paper` splits a date in two."""
    whole = re.sub("(Month|Year)$", "", read.predicate)
    same = (t.number for t in own if (t.subject, t.predicate, t.object) == read[:3])
    dates = (
        t.number for t in own if (t.subject, t.predicate) == (read.subject, whole) and t.datatype
    )
    return next(same, None) or next(dates, None)


def _in_slot(text: str, triple: AlignedTriple) -> Phrase:
    """The run may have other slots than this corpus, so a slot is found by its form."""
    filled = sorted((slot for slot in triple.slots if slot.form), key=lambda s: s.form != text)
    slot = next((slot for slot in filled if (slot.form or "").lower() == text.lower()), None)
    entity = (slot or triple.slots[0]).entity
    return Phrase(text, "copied", entity, triple.number, slot.number if slot else None)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))
