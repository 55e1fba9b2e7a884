"""Phrases in a text: where they stand as whole words, and which to keep when they overlap."""

from collections.abc import Iterable
from typing import Any, TypeVar

FUNCTION_WORDS = frozenset(
    """a about after also an and are as at be been before between born but by de during for from
    had has have he her here him his in into is it its known not of on one or other she since so
    than that the their there these they this to two was were when where which while who with
    """.split()  # noqa: SIM905
)

Span = TypeVar("Span", bound=tuple[Any, ...])


def occurrences(phrase: str, text: str) -> list[int]:
    """Where `phrase` starts in `text`, other than inside a word or a number."""
    starts = []
    start = text.find(phrase) if phrase else -1
    while start >= 0:
        if is_boundary(text, start) and is_boundary(text, start + len(phrase)):
            starts.append(start)
        start = text.find(phrase, start + 1)
    return starts


def is_boundary(text: str, at: int) -> bool:
    if not 0 < at < len(text):
        return True
    left, right = text[at - 1], text[at]
    if left.isalnum():
        inside_number = right in ".,:" and left.isdigit() and text[at + 1 : at + 2].isdigit()
        return not (right.isalnum() or inside_number)
    return not (left in ".,:" and right.isdigit() and text[at - 2 : at - 1].isdigit())


def without_overlaps(spans: Iterable[Span]) -> list[Span]:
    """Of spans (start, end, ...) in order of preference, those that fit, in the text's order."""
    taken, kept = 0, []  # a bit for each character
    for span in spans:
        own = (1 << span[1]) - (1 << span[0])
        if not taken & own:
            taken |= own
            kept.append(span)
    kept.sort()
    return kept
