"""ROUGE-L as the COCO caption scorer defines it: an F-measure for each text, then their mean."""

from collections.abc import Sequence

BETA = 1.2


def count_rouge(output: str, references: Sequence[str]) -> tuple[float, float]:
    """The text's F-measure, from its best precision and best recall, and 1 to count the text."""
    words = output.split()
    precision = recall = 0.0
    for reference in references:
        wanted = reference.split()
        if common := longest_common_subsequence(words, wanted):
            precision = max(precision, common / len(words))
            recall = max(recall, common / len(wanted))
    if not recall:
        return 0, 1
    return (1 + BETA**2) * precision * recall / (recall + BETA**2 * precision), 1


def longest_common_subsequence(first: Sequence[str], second: Sequence[str]) -> int:
    """Its length. One integer's bits hold a whole row of the usual table (Hyyrö 2004)."""
    places: dict[str, int] = {}
    for place, word in enumerate(first):
        places[word] = places.get(word, 0) | 1 << place
    row = full = (1 << len(first)) - 1
    for word in second:
        if matches := row & places.get(word, 0):
            row = (row + matches | row - matches) & full
    return len(first) - row.bit_count()
