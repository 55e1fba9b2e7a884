"""A run's summary of an example, with where each word came from."""

import re
from collections.abc import Iterator
from dataclasses import asdict
from threading import Lock
from typing import TYPE_CHECKING, Any

import numpy as np

from model.system import Generation, Word
from pipeline.format.tokens import ITEM, LABEL_PART
from triplepoint.inspection.corpus import Corpus
from triplepoint.inspection.example import AlignedTriple, Example, Phrase

if TYPE_CHECKING:
    from model.run import Run


class Tracer:
    def __init__(self, corpus: Corpus, run: "Run") -> None:
        self.corpus, self.run = corpus, run
        self._lock = Lock()

    def trace(self, position: int) -> dict[str, Any]:
        """The generated phrases, whose triples, slots and attention count in the example's own."""
        entry = self.corpus.index.entries(np.array([position]))[0]
        entry.check_kept()
        (row,), lexicon = self.corpus.rows([entry]), self.corpus.folder.lexicon
        example = Example.from_row(row.to_pylist()[0], entry.split or "", entry.row or 0)
        with self._lock:
            generation = self.run.generate(row, lexicon, trace=True)[0]
        read = self.run.inputs(row, lexicon)["triples"][0].as_py()
        sources = [_source(triple, example) for triple in read]
        phrases = [
            _traced(text, word, sources, example) if word else asdict(Phrase(text))
            for text, word in _pieces(generation)
        ]
        return {"phrases": phrases}


def _source(triple: dict[str, Any], example: Example) -> AlignedTriple | None:
    """The example's triple behind one that the run read. `--paper` splits a date in two."""
    whole = re.sub("(Month|Year)$", "", triple["predicate"])
    own = [t for t in example.triples if t.subject == triple["subject"]]
    same = (t for t in own if (t.predicate, t.object) == (triple["predicate"], triple["object"]))
    dates = (t for t in own if t.predicate == whole and t.datatype)
    return next(same, None) or next(dates, None)


def _traced(
    text: str, word: Word, sources: list[AlignedTriple | None], example: Example
) -> dict[str, Any]:
    of_label = word.token == ITEM or word.token.startswith(LABEL_PART)
    phrase = Phrase(text, "item", example.item) if of_label else Phrase(text)
    if word.triple and (triple := sources[word.triple - 1]):
        slot = next((slot for slot in triple.slots if slot.form == word.text), None)
        entity = (slot or triple.slots[0]).entity
        phrase = Phrase(text, "copied", entity, triple.number, slot.number if slot else None)
    attention = None
    if word.attention is not None:
        attention = [0.0] * len(example.triples)
        for weight, source in zip(word.attention, sources, strict=False):
            if source:
                attention[source.number - 1] += weight
    return asdict(phrase) | {"token": word.token, "p_gen": word.p_gen, "attention": attention}


def _pieces(generation: Generation) -> Iterator[tuple[str, Word | None]]:
    """The final text, cut into its words and the spaces between them."""
    position = 0
    for word in generation.words:
        letters = r"\s*".join(map(re.escape, "".join(word.text.split())))
        match = re.compile(rf"(\s*)({letters})", re.I).match(generation.text, position)
        if match and letters:
            yield match[1], None
            yield match[2], word
            position = match.end()
    yield generation.text[position:], None
