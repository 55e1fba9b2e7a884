"""ROUGE-L as the COCO caption scorer defines it: an F-measure for each text, then their mean."""

from collections.abc import Sequence

from rapidfuzz.distance.LCSseq import similarity as common_subsequence

BETA = 1.2


def count_rouge(output: str, references: Sequence[str]) -> tuple[float, float]:
    """The text's F-measure, from its best precision and best recall, and 1 to count the text."""
    words = output.split()
    precision = recall = 0.0
    for reference in references:
        wanted = reference.split()
        if common := common_subsequence(words, wanted):
            precision = max(precision, common / len(words))
            recall = max(recall, common / len(wanted))
    if not recall:
        return 0, 1
    return (1 + BETA**2) * precision * recall / (recall + BETA**2 * precision), 1
