"""The check on generated text. Each function gives the sentences of a candidate that pass.

English that was learnt from supported text is read back into frames, which is strict. Text in a
corpus's own wording is checked word by word, which cannot see two values that have changed roles.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from model.inputs.evidence import WORD, Evidence, Wording, fold, folded_words
from model.planning.passage import Passage, Steps, passage_of
from model.planning.usage import Usage, keys_of
from model.system import Generation, Word
from pipeline.english import kinds, relations
from pipeline.english.extract import find_facts, sentences_of
from pipeline.english.facts import Description
from pipeline.english.sentences import Phrase, Sentence, arrange
from pipeline.format.input import Input
from pipeline.format.slots import InputTriple, Lexicon
from pipeline.format.tokens import detokenise
from pipeline.text.phrases import FUNCTION_WORDS

GENDERED = {
    "male": frozenset(["he", "his", "him"]),
    "female": frozenset(["she", "her", "hers"]),
}
STEM = 4
"""Two words count as forms of one if they start with so many equal letters."""
_CAPITALISED_NOUNS = ("de", "lb")


@dataclass(frozen=True)
class Request:
    """Some planned facts, for a model to say in a sentence or a few."""

    source: Input
    """The whole input, in which triples are numbered."""
    numbers: tuple[int, ...]
    """The triples to say, from 1."""
    opens: bool
    """Whether the text starts here."""
    description: Description
    """The subject, and the facts that English frames can make of those triples."""

    @property
    def input(self) -> Input:
        """The input with only these triples."""
        whole, q = self.source, len(self.source.slots) // len(self.source.triples)
        slots = [slot for n in self.numbers for slot in whole.slots[(n - 1) * q : n * q]]
        return replace(whole, triples=[whole.triples[n - 1] for n in self.numbers], slots=slots)


class Framed(NamedTuple):
    """A candidate from a model that chooses frames, and so needs no reading back."""

    sentences: list[Sentence]
    steps: Steps


def framed_sentences(request: Request, candidate: Generation | Framed) -> list[Passage]:
    """What the candidate says of the request's facts, each once and in a frame of its own relation.

    The sentences are realised anew from those phrases, so no other word of the model's is printed.
    """
    subject, facts = request.description
    if isinstance(candidate, Generation):
        found = [each for each in find_facts(candidate.text, request.description) if each.is_framed]
        # A list is said whole, even if the model stopped short.
        whole = {number: fact for fact in facts for number in fact.triples}
        found = [
            f._replace(phrase=f.phrase._replace(fact=whole[f.phrase.fact.triples[0]]))
            for f in found
        ]
        candidate = Framed(
            sentences_of(request.description, found, request.opens) if found else [], {}
        )
    unsaid = set(facts)
    groups: list[Sequence[Phrase]] = []
    for sentence in candidate.sentences:
        said = [phrase.fact for phrase in sentence.phrases]
        is_sound = all(phrase.frame in phrase.fact.frames for phrase in sentence.phrases)
        if is_sound and len(set(said)) == len(said) and unsaid.issuperset(said):
            unsaid.difference_update(said)
            groups.append(sentence.phrases)
    return [
        passage_of(request.source, subject, s, candidate.steps)
        for s in arrange(subject, groups, request.opens)
    ]


class WordCheck:
    """Each word must be the input's or one that the corpus uses for its predicates."""

    def __init__(
        self,
        request: Request,
        lexicon: Lexicon,
        language: str,
        usage: Usage | None,
        knows: Callable[[Input, InputTriple], bool],
    ) -> None:
        self.request, self.usage, self.language = request, usage, language
        self.source = source = request.input
        self.evidence = Evidence.of(source, lexicon)
        own = [_own_stems(source, triple) for triple in source.triples]
        self.stems = frozenset().union(*own, (word[:STEM] for word in self.evidence.words))
        # A model may only spell out a predicate that it has not met. Anything else is a guess.
        self.needed = [
            None if knows(source, t) else s for t, s in zip(source.triples, own, strict=True)
        ]
        self.allowed = usage.allowed(source) if usage else None
        self.banned = guessed_pronouns(request.source, language)

    def passing(self, candidate: Generation) -> list[Passage]:
        passages: list[Passage] = []
        named, done = {self.source.item}, set[int]()
        for words in _sentences(candidate.words):
            text = Wording(detokenise(word.text for word in words))
            here = self.evidence.named_in(text)
            said = set(self._said(text, here, named | here)) - done
            if (
                said
                and not self._has_stray_word(text)
                and not self._guesses(text, here, said | done)
            ):
                named, done = named | here, done | said
                passages.append(
                    Passage(
                        list(map(self._in_whole_input, words)),
                        frozenset(self.request.numbers[i] for i in said),
                    )
                )
            elif not passages:
                break  # what follows would lack its subject
        return passages

    def _said(self, text: Wording, here: set[str], named: set[str]) -> Iterator[int]:
        for index, triple in enumerate(self.source.triples):
            cues = self.usage.cues.get(keys_of(self.source, triple)[1], ()) if self.usage else ()
            value, other = triple.object, triple.subject
            if value == self.source.item:
                value, other = other, value
            is_named = value in here or any(word in cues for word in text.words)
            if is_named and other in named and self._is_spelt_out(index, text):
                yield index

    def _is_spelt_out(self, index: int, text: Wording) -> bool:
        needed = self.needed[index]
        return not needed or any(word[:STEM] in needed for word in text.words)

    def _guesses(self, text: Wording, here: set[str], said: set[int]) -> bool:
        """Whether it names a value without saying any of that value's triples."""
        triples = [self.source.triples[index] for index in said]
        ends = {self.source.item, *(end for t in triples for end in (t.subject, t.object))}
        forms = {name for end in ends for name in self.evidence.names[end]}
        return any(
            self.evidence.names[term].isdisjoint(forms)
            for term in here - ends
            if self._is_unfamiliar(term)
        )

    def _is_unfamiliar(self, term: str) -> bool:
        return any(
            needed and t.object == term
            for t, needed in zip(self.source.triples, self.needed, strict=True)
        )

    def _has_stray_word(self, text: Wording) -> bool:
        for index, written in enumerate(WORD.findall(text.text)):
            word = fold(written)
            if word in self.evidence.words:
                continue
            has_capital = index and written[0].isupper() and self.language not in _CAPITALISED_NOUNS
            is_name = has_capital and word not in FUNCTION_WORDS and word[:STEM] not in self.stems
            if is_name or word[0].isdigit() or word in self.banned:
                return True
            is_free = self.allowed is None or word in FUNCTION_WORDS - {"not", "born"}
            if not (is_free or word in (self.allowed or ()) or word[:STEM] in self.stems):
                return True
        return False

    def _in_whole_input(self, word: Word) -> Word:
        """The word, with its slot, triple and attention counted in the request's whole input."""
        whole, numbers = self.request.source, self.request.numbers
        q = len(whole.slots) // len(whole.triples)
        triple = word.triple and numbers[word.triple - 1]
        slot = word.slot and triple and (triple - 1) * q + (word.slot - 1) % q + 1
        weights = dict(zip(numbers, word.attention or (), strict=False))
        attention = word.attention and [weights.get(n + 1, 0.0) for n in range(len(whole.triples))]
        return replace(word, slot=slot, triple=triple, attention=attention)


def guessed_pronouns(source: Input, language: str) -> frozenset[str]:
    """Those of "he", "she" and their forms for which the input gives no gender."""
    if language != "en":
        return frozenset()
    values = {source.label_of(triple.object).lower() for triple in source.triples}
    return frozenset().union(*(words for gender, words in GENDERED.items() if gender not in values))


def _own_stems(source: Input, triple: InputTriple) -> frozenset[str]:
    """Of the words in the predicate's label and in its frames."""
    label = source.label_of(triple.predicate)
    relation = relations.relation(triple.predicate, label, kinds.NONE)
    frames = [frame.text for frame in relation.frames if relation.is_listed] if relation else []
    text = re.sub(r"\{\w*\}", "", " ".join([relations.normal_label(label), *frames]))
    words = set(folded_words(text)) - (FUNCTION_WORDS - {"born"}) - {"be"}
    return frozenset(word[:STEM] for word in words)


def _sentences(words: list[Word]) -> Iterator[list[Word]]:
    start = 0
    for end, word in enumerate(words, 1):
        if word.text in (".", "!", "?") or end == len(words):
            yield words[start:end]
            start = end
