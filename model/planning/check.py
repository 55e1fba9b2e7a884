"""What a model is asked to say, and the check that reads its answer back into frames."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from model.planning.passage import Passage, Steps, passage_of
from model.system import Generation
from pipeline.english.extract import Found, find_facts, sentences_of
from pipeline.english.facts import Description, Fact
from pipeline.english.frames import MODIFIER, POSSESSIVE
from pipeline.english.sentences import Phrase, Sentence, arrange
from pipeline.format.input import Input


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
        whole = self.source
        slots = [slot for number in self.numbers for slot in whole.slots_of(number)]
        return replace(whole, triples=[whole.triples[n - 1] for n in self.numbers], slots=slots)


class Framed(NamedTuple):
    """A candidate from a model that chooses frames, and so needs no reading back."""

    sentences: list[Sentence]
    steps: Steps


def framed_sentences(request: Request, candidate: Generation | Framed) -> list[Passage]:
    """What the candidate says of the request's facts, each once and in a frame of its own relation.

    The sentences are realised anew from those phrases, so no other word of the model's is printed.
    A fact that the model worded otherwise keeps its place, and gets its plainest frame.
    """
    subject, facts = request.description
    if isinstance(candidate, Generation):
        # A list is said whole, even if the model stopped short.
        whole = {number: fact for fact in facts for number in fact.triples}
        found = [
            f._replace(phrase=f.phrase._replace(fact=whole[f.phrase.fact.triples[0]]))
            for f in find_facts(candidate.text, request.description)
        ]
        if found and request.opens and subject.nouns:
            found = _with_modifiers(found, facts)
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


def _with_modifiers(found: list[Found], facts: list[Fact]) -> list[Found]:
    """What can stand before the noun goes there, if the model has no better than "its X is Y"."""
    framed = {
        each.phrase.fact
        for each in found
        if each.is_framed and each.phrase.frame.role != POSSESSIVE
    }
    modifiers = {
        fact: Found(Phrase(fact, frame), True, 0, [])
        for fact in facts
        for frame in fact.frames
        if frame.role == MODIFIER and frame.placeholder != "year" and fact not in framed
    }
    return [*modifiers.values(), *(each for each in found if each.phrase.fact not in modifiers)]
