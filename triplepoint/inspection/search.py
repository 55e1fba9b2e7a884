"""Matching what a user types as an entity's name against a column of labels."""

from collections import defaultdict
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.errors import printable
from pipeline.names import shorten
from pipeline.text.typed_names import iri_and_label
from triplepoint.inspection.scan import matching, quote

LONGEST_TITLE = 255
MOST_WORDS = 12
SUGGESTIONS = 5


def holding_words(labels: pa.ChunkedArray, text: str) -> np.ndarray:
    """The positions of the labels that hold every word of `text`, whatever the case and accents.

    Those that begin with the words come first, then those that have them in the same order.
    """
    words = iri_and_label(text)[1][:LONGEST_TITLE].replace(",", " ").split()[:MOST_WORDS]
    patterns = [_with_any_accents(word) for word in words] or [","]
    found = matching(labels, max(patterns, key=len), ignore_case=True)
    if not len(found):
        return found
    some, in_order = labels.take(found), ".*".join(patterns)

    def holds(pattern: str) -> np.ndarray:
        return np.isin(np.arange(len(found)), matching(some, pattern, ignore_case=True))

    order = np.lexsort([~holds(in_order), ~holds(f"^{in_order}")])
    return found[order[np.all([holds(pattern) for pattern in patterns], axis=0)[order]]]


def nearest(labels: pa.ChunkedArray, name: str) -> np.ndarray:
    """The positions of the labels that are spelt most like `name`, the nearest first."""
    from rapidfuzz import fuzz, process

    wanted, step = iri_and_label(name)[1].lower(), 1 << 16
    scores: dict[str, tuple[float, int]] = {}
    for start in range(0, len(labels), step):
        part = pc.utf8_lower(labels.slice(start, step)).to_pylist()
        found = process.extract(wanted, part, scorer=fuzz.ratio, score_cutoff=65, limit=None)
        for label, score, position in found:
            scores.setdefault(label, (-score, start + position))
    return np.array([position for _, position in sorted(scores.values())[:SUGGESTIONS]], int)


def suggest(iris: list[str]) -> str:
    return f"Did you mean {listed(iris)}?" if iris else "No name is close to it."


def listed(iris: list[str], last: str = "or") -> str:
    *names, final = (printable(shorten(iri)) for iri in iris[:SUGGESTIONS])
    return f"{', '.join(names)} {last} {final}" if names else final


def _with_any_accents(word: str) -> str:
    """A pattern by which `cizma` finds Čizma, `ádgate` Adgate, and `o’neill` O'Neill."""
    return "".join(f"[{quote(_lookalikes().get(letter.lower(), letter))}]" for letter in word)


@cache
def _lookalikes() -> dict[str, str]:
    """For each Latin letter, quotation mark and dash, all that share its ASCII form."""
    from anyascii import anyascii

    latin = *range(0x21, 0x7F), *range(0xC0, 0x250), *range(0x1E00, 0x1F00), *range(0x2010, 0x2020)
    groups: defaultdict[str, str] = defaultdict(str)
    for letter in map(chr, latin):
        groups[anyascii(letter).lower()] += letter
    return {letter: group for group in groups.values() for letter in group}
