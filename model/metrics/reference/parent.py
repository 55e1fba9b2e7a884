"""PARENT (Dhingra et al. 2019): overlap with the reference, so far as the triples bear it out.

An n-gram counts as entailed by the share of its words that stand in a subject or an object: the
paper's word overlap model.
"""

from collections import Counter
from collections.abc import Sequence
from math import prod, sqrt

from rapidfuzz.distance.LCSseq import similarity as common_subsequence

ORDERS = (1, 2, 3, 4)
SMOOTHING = 1e-5
"""Stands in for a zero, which would make a geometric mean zero."""

Ngrams = Counter[tuple[str, ...]]


def count_parent(
    outputs: Sequence[str], references: Sequence[str], table: Sequence[str]
) -> list[tuple[float, float, float, int]]:
    """For each output of one input: F-score, precision and recall, and 1 to count the text.

    `table` has each triple's subject and object, as one text. Of several references, the one with
    the best F-score counts.
    """
    records = [words for record in table if (words := record.split())]
    known = {word for record in records for word in record}
    wanted = [_ngrams(reference.split()) for reference in references]
    counts = []
    for words in map(str.split, outputs):
        written = _ngrams(words)
        mentioned = [common_subsequence(record, words) / len(record) for record in records]
        table_recall = sum(mentioned) / max(len(records), 1) or SMOOTHING
        scores = []
        for reference in wanted:
            orders = list(zip(written, reference, strict=True))
            precision = _geometric_mean([_precision(*order, known) for order in orders])
            text_recall = _geometric_mean([_recall(*order, known) for order in orders])
            recall = sqrt((text_recall or SMOOTHING) * table_recall)
            scores.append((2 * precision * recall / (precision + recall), precision, recall, 1))
        counts.append(max(scores, key=lambda score: score[0]))
    return counts


def _ngrams(words: list[str]) -> list[Ngrams]:
    return [Counter(zip(*(words[i:] for i in range(n)), strict=False)) for n in ORDERS]


def _entailment(ngram: tuple[str, ...], known: set[str]) -> float:
    return sum(map(known.__contains__, ngram)) / len(ngram)


def _precision(written: Ngrams, wanted: Ngrams, known: set[str]) -> float:
    """An n-gram that the reference lacks is right as far as the table entails it."""
    beyond = (written - wanted).items()
    wrong = sum(count * (1 - _entailment(ngram, known)) for ngram, count in beyond)
    return 1 - wrong / written.total() if written else 0


def _recall(written: Ngrams, wanted: Ngrams, known: set[str]) -> float:
    """Recall of the reference's n-grams, each weighted by how far the table entails it."""
    owed = found = 0.0
    for ngram, count in wanted.items():
        weight = _entailment(ngram, known)
        owed += weight * count
        found += weight * min(count, written.get(ngram, 0))
    return found / owed if owed else 1


def _geometric_mean(values: list[float]) -> float:
    """Only the longer n-grams are smoothed: with no word right, the score is zero."""
    return (values[0] * prod(value or SMOOTHING for value in values[1:])) ** (1 / len(values))
