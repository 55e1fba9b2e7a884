"""Supported text as the network reads and writes it: facts in, and a frame for each fact out.

A target is, for each sentence, each fact's slot followed by its frame, and then a full stop:

    [ext_1] "(born {date})" [ext_3] "{adjective} *" . [ext_5] "was born in {places}" .

The facts come in the plan's order. The network decides the sentence breaks and the wording, and
never sees a name.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import pyarrow as pa

from model.planning.check import Framed
from model.planning.passage import Step
from model.system import Generation, Word
from pipeline.english.extract import Found, sentences_of
from pipeline.english.facts import Description, Fact
from pipeline.english.frames import Frame
from pipeline.english.sentences import Phrase, Sentence
from pipeline.format.corpus import EXAMPLE, table_of
from pipeline.format.input import INPUT_COLUMNS
from pipeline.format.slots import InputTriple
from pipeline.format.tokens import ITEM, slot_token

COLUMNS = pa.schema(map(EXAMPLE.field, (*INPUT_COLUMNS, "target")))
STOP = "."

Outline = tuple[str, str, tuple[tuple[str, str, str], ...]]
"""All that the network reads: the subject's sort and noun, and each fact's features."""


def outline(description: Description, opens: bool) -> Outline:
    subject, facts = description
    noun = (subject.nouns[0].text if subject.nouns else "(no class)") if opens else "(goes on)"
    return subject.sort, noun, tuple(map(_features, facts))


def _features(fact: Fact) -> tuple[str, str, str]:
    """Its relation, the frames that fit it, and the kind and number of its values."""
    size = "many" if len(fact.values) > 1 else "one"
    return (
        fact.relation.name,
        "|".join(f.text for f in fact.frames),
        f"{fact.values[0].kind} {size}",
    )


def rows_of(outlines: Sequence[Outline], q: int, targets: Sequence[list[str]] = ()) -> pa.Table:
    """Outlines in a corpus's columns, with a triple for each fact."""
    rows = []
    for index, (sort, noun, features) in enumerate(outlines):
        triples = [
            InputTriple(ITEM, relation, str(n), None, "object", frames, ITEM, kind)
            for n, (relation, frames, kind) in enumerate(features)
        ]
        slots = [slot for n in range(len(features)) for slot in (f"fact {n}", *[None] * (q - 1))]
        row: dict[str, Any] = {"item": ITEM, "label": sort, "type": noun}
        rows.append(
            row | {"triples": triples, "slots": slots, "target": targets[index] if targets else []}
        )
    return table_of(rows, COLUMNS)


def examples(
    description: Description, found: list[Found], q: int, most: int
) -> Iterator[tuple[Outline, list[str]]]:
    """A text with its first `most` facts, and that text again without its first sentence."""
    order = [each.phrase.fact for each in found]
    sentences = [
        Sentence(sorted(sentence.phrases, key=lambda phrase: order.index(phrase.fact)))
        for sentence in sentences_of(description, found[:most])
    ]
    for first in (0, 1):
        phrases = [phrase for sentence in sentences[first:] for phrase in sentence.phrases]
        slots = {phrase.fact: slot_token(n * q + 1) for n, phrase in enumerate(phrases)}
        target = []
        for sentence in sentences[first:]:
            target += [
                token for fact, frame, _ in sentence.phrases for token in (slots[fact], frame.text)
            ]
            target.append(STOP)
        if phrases:
            yield outline(Description(description.subject, list(slots)), not first), target


def tokens_of(rows: pa.Table) -> Iterator[list[str]]:
    """For each of `rows_of`'s rows, the tokens that its target may hold beside its slots."""
    for triples in rows["triples"].to_pylist():
        yield [STOP, *(frame for triple in triples for frame in triple["type"].split("|"))]


def read_target(facts: Sequence[Fact], generation: Generation) -> Framed:
    """A fact that is followed by no frame of its own is left unsaid."""
    groups: list[list[Phrase]] = [[]]
    steps: dict[Fact | None, tuple[Step, Step]] = {}
    for before, word in pairwise([Word("", ""), *generation.words]):
        fact = facts[before.triple - 1] if before.triple else None
        if word.token == STOP:
            groups.append([])
        elif fact and (frame := _frame(fact, word.token)):
            groups[-1].append(Phrase(fact, frame))
            if word.attention:
                steps[fact] = _step(facts, before), _step(facts, word)
    return Framed(list(map(Sentence, groups)), steps)


def _step(facts: Sequence[Fact], word: Word) -> Step:
    weights = zip((fact.triples[0] for fact in facts), word.attention or (), strict=True)
    return word.p_gen or 0.0, dict(weights)


def _frame(fact: Fact, token: str) -> Frame | None:
    return next((frame for frame in fact.frames if frame.text == token), None)
