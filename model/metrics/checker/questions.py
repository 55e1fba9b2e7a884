"""What is asked about one text: is each triple said, and is each sentence borne out?

A question is a premise and a hypothesis for the NLI model, and what the alignment has to add.
"""

import re
from collections.abc import Sequence
from math import log1p
from typing import NamedTuple

from model.inputs.triple_labels import Labels
from model.metrics.checker.alignment import Alignment
from pipeline.names import without_bracket

MOST_SENTENCES = 4
MOST_TRIPLES = 8
"""In one premise, which holds those that have most to do with the hypothesis."""

_VERB_FIRST = re.compile(r"(?:is|was|are|were|has|had|have|can|does)\b|\w+s (?:in|to|with|for)$")
_PARTICIPLE = re.compile(r"(?:\b(?:by|of|in|to|at|for|with|on|from|after|as)|^\w+ed|^\w+ing in)$")


class Question(NamedTuple):
    premise: str
    hypothesis: str
    features: tuple[float, ...]


def about_triple(triple: Labels, alignment: Alignment, sentences: list[range]) -> Question:
    subject, _, object_ = triple
    shares = {places: alignment.share_named(object_, places) for places in sentences}
    best = max(shares.values())
    kept = [places for places in sentences if shares[places] == best][:MOST_SENTENCES]
    if all(alignment.share_named(subject, places) < 1 for places in kept):
        # A pronoun needs the sentence that names the subject.
        kept.append(max(sentences, key=lambda places: alignment.share_named(subject, places)))
    premise = " ".join(_sentence(alignment, places) for places in sentences if places in kept)
    features = alignment.share_named(subject), best
    return Question(premise, _cased_as(alignment.text, statement(triple)), features)


def about_sentence(places: range, triples: Sequence[Labels], alignment: Alignment) -> Question:
    named = [[alignment.share_named(term, places) for term in (s, o)] for s, _, o in triples]
    # A triple whose object only other sentences name would be a distraction.
    relevant = [
        index
        for index, (_, _, object_) in enumerate(triples)
        if named[index][1] or alignment.share_named(object_) < 1
    ] or list(range(len(triples)))
    relevant.sort(key=lambda index: -named[index][0] - 2 * named[index][1])
    premise = " ".join(statement(triples[index]) for index in sorted(relevant[:MOST_TRIPLES]))
    strays = [index for index in alignment.strays if index in places]
    names = sum(alignment.is_name_or_number(index) for index in strays if index != places[0])
    features = log1p(len(strays)), log1p(names)
    return Question(_cased_as(alignment.text, premise), _sentence(alignment, places), features)


def statement(triple: Labels) -> str:
    subject, predicate, object_ = without_bracket(triple[0]), triple[1], triple[2]
    object_ = object_ if object_[:1].isdigit() else without_bracket(object_)
    if _VERB_FIRST.match(predicate):
        return f"{subject} {predicate} {object_}."
    if _PARTICIPLE.search(predicate):
        return f"{subject} is {predicate} {object_}."
    return f"The {predicate} of {subject} is {object_}."


def _sentence(alignment: Alignment, places: range) -> str:
    start, end = alignment.span(places)
    return alignment.text[start:end] + "."


def _cased_as(text: str, statements: str) -> str:
    return statements.lower() if text.islower() else statements
