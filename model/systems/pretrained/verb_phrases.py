"""A frame of the model's own for a predicate that has only "its X is Y".

From `character: Orin`, a small model writes "is a character of Orin" as readily as it writes "was
sponsored by Orin" from `sponsor: Orin`. So only wordings that cannot turn a fact round are taken.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from model.inputs.triple_labels import Labels
from pipeline.english import frames, values
from pipeline.english.facts import Fact
from pipeline.english.subject import Subject
from pipeline.text.phrases import FUNCTION_WORDS

STEM = 5
_COUNTS = frozenset(["number", "num"])
_NEGATIONS = frozenset(["no", "not", "never", "without"])
_AGENT = re.compile(r"(\w{3,})[eo]r")


def question(subject: Subject, fact: Fact) -> Labels:
    """The triple that the model is asked to say."""
    return subject.name.removeprefix("the "), fact.relation.name, fact.values[0].text


def lacks_verb(fact: Fact) -> bool:
    return not fact.relation.is_listed and fact.clause.role == frames.POSSESSIVE


def with_verb(subject: Subject, fact: Fact, texts: Sequence[str]) -> Fact:
    """The fact, with the frame of the first text that is one safe clause."""
    name, _, value = map(re.escape, question(subject, fact))
    clause = re.compile(rf"(?:The )?{name} ((?:[a-z-]+ ){{1,6}}?)(?:the )?{value}\.?", re.I)
    for match in filter(None, map(clause.fullmatch, texts)):
        verb, *rest = words = match[1].lower().split()
        has_tense = not subject.is_past or verb in ("is", "was", "has")
        if has_tense and _keeps_direction(words, fact):
            frame = frames.frame(" ".join(["be" if verb == "is" else verb, *rest, "{}"]))
            return replace(fact, frames=[frame, *fact.frames])
    return fact


def _keeps_direction(phrase: Sequence[str], fact: Fact) -> bool:
    """`phrase` has the words between the subject and the value."""
    predicate = fact.relation.name
    words = [word for word in predicate.split() if word not in FUNCTION_WORDS | _COUNTS]
    text = " ".join(phrase)
    if not words or any(word[:STEM] not in text for word in words) or _NEGATIONS & {*phrase}:
        return False
    if re.fullmatch(rf"has an? {re.escape(predicate)} of", text):
        return fact.values[0].kind == values.AMOUNT and not fact.values[1:]
    if agent := _AGENT.fullmatch(words[-1]):
        return bool(re.fullmatch(rf"(?:is|was) {agent[1]}(?:[eo]r)?ed by", text))
    verb, *rest = phrase
    if verb in ("is", "was"):
        # An `acquired company` is not one that the subject "was acquired by".
        return bool(rest) and rest[0].endswith("ed") and rest[0] in words and "by" not in rest
    return words[0].endswith("ing") and verb.endswith("s") and verb[:STEM] == words[0][:STEM]
