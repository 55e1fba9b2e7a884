"""Finding an input's terms in a crowd worker's text, where names come reworded and misspelt."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import accumulate

from anyascii import anyascii
from rapidfuzz import fuzz, process

from pipeline.text.phrases import FUNCTION_WORDS, is_boundary, without_overlaps

LEAST_LIKENESS = 84

_WORD = re.compile(r"\w+")
_ORDINAL = re.compile(r"(?<=\d)(?:st|nd|rd|th)\b(?: of\b)?")
_DIGITS = re.compile(r"\d+")


def find_mentions(text: str, terms: Mapping[str, Sequence[str]]) -> list[tuple[int, int, str]]:
    """Start, end and term of each phrase that is close to one of a term's forms."""
    words = [word.span() for word in _WORD.finditer(text)]
    folded = [_fold(text[start:end]) for start, end in words]
    forms = {(term, _fold(form)): form for term in terms for form in terms[term]}
    longest = max((key.count(" ") for _, key in forms), default=0) + 3
    phrases, spans = _phrases(text, words, folded, longest)
    ranked = []
    for (term, key), form in forms.items():
        key = _ORDINAL.sub("", key)
        least = LEAST_LIKENESS if len(key) > 4 else 100
        for phrase, likeness, index in process.extract(
            key, phrases, scorer=fuzz.ratio, score_cutoff=least, limit=None
        ):
            first, last = spans[index]
            loose_end = folded[first] in FUNCTION_WORDS or folded[last] in FUNCTION_WORDS
            is_close = not loose_end and _DIGITS.findall(phrase) == _DIGITS.findall(key)
            if key and (phrase == key or is_close):
                start, end = _with_marks(text, words[first][0], words[last][1], form)
                # Each wrong letter costs as much as three right ones gain.
                ranked.append((len(key) * (4 * likeness - 300), -start, end, term))
    ranked.sort(reverse=True)
    return without_overlaps([(-start, end, term) for _, start, end, term in ranked])


def _phrases(
    text: str, words: list[tuple[int, int]], folded: list[str], longest: int
) -> tuple[list[str], list[tuple[int, int]]]:
    """Each run of up to `longest` words, folded; and the numbers of its first and last word."""
    line = " ".join(folded)
    edges = [0, *accumulate(len(word) + 1 for word in folded)]
    may_end = [is_boundary(text, end) for _, end in words]
    spans = [
        (first, last)
        for first, (start, _) in enumerate(words)
        if is_boundary(text, start)
        for last in range(first, min(first + longest, len(words)))
        if may_end[last]
    ]
    phrases = [line[edges[first] : edges[last + 1] - 1] for first, last in spans]
    return [_ORDINAL.sub("", p) for p in phrases] if _ORDINAL.search(line) else phrases, spans


@lru_cache(maxsize=1 << 16)
def _fold(text: str) -> str:
    return " ".join(_WORD.findall(anyascii(text).lower()))


def _with_marks(text: str, start: int, end: int, form: str) -> tuple[int, int]:
    """Widen a span over the punctuation that belongs to its form, as in "F.C." or "-3"."""
    if not form[0].isalnum() and text[:start].endswith(form[0]):
        start -= 1
    unclosed = text.count("(", start, end) > text.count(")", start, end)
    if text.startswith(")" if unclosed else form[-1], end) and not text[end].isalnum():
        end += 1
    return start, end
