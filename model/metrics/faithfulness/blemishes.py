"""Faults that show in a text without a reference: a leftover placeholder, a repeated phrase."""

import re

from model.inputs.evidence import Evidence, Wording
from pipeline.format.tokens import UNKNOWN_TYPE
from pipeline.names import PREFIXES

_PLACEHOLDER = re.compile(
    rf"<[^\s<>]+>|\[ext_\d+\]|\b(?:{'|'.join(PREFIXES)}|{UNKNOWN_TYPE}\b)(?<!:(?=\s))|owl#Thing"
)
# Not the zero of "0.5", "2–0" or "0°".
_MASKED_NUMBER = re.compile(r"(?<![^\s(])0(?![^\s,.)]|[.,]\d)")
PHRASE = 4


def count_placeholder(text: Wording, evidence: Evidence) -> tuple[int, int]:
    """Whether the text has `<rare>` or the like, a name such as `dbo:City`, or the paper's `0`."""
    masked = "0" not in evidence.words and _MASKED_NUMBER.search(text.text)
    return bool(masked or _PLACEHOLDER.search(text.text)), 1


def count_repetition(text: Wording, evidence: Evidence) -> tuple[int, int]:
    """Whether the text stutters ("rock, pop and rock, pop") or says a phrase twice.

    A name may stutter ("Walla Walla") and may fairly come twice, so half of a repeated phrase
    must be words that the input lacks.
    """
    words = [word for word in text.words if word != "and"]
    for size in range(1, PHRASE + 1):
        for at, (word, later) in enumerate(zip(words, words[size:], strict=False)):
            if word == later and not word.isdigit():
                twice = words[at : at + 2 * size]
                if twice[:size] == twice[size:] and not evidence.holds(twice):
                    return 1, 1
    seen = set()
    for phrase in zip(*(text.words[shift:] for shift in range(PHRASE)), strict=False):
        if phrase in seen and sum(word not in evidence.words for word in phrase) >= PHRASE / 2:
            return 1, 1
        seen.add(phrase)
    return 0, 1
