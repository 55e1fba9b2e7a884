"""An n-gram language model with interpolated modified Kneser-Ney smoothing, as KenLM trains it.

Each order is one sorted array of keys, `row of the n-gram's prefix * words + last word`. So the
words that follow a context lie side by side, and counting takes one sort for each order.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

# KenLM's `--discount_fallback`, for a text too small to estimate the discounts from.
FALLBACK_DISCOUNTS = (0.5, 1.0, 1.5)


@dataclass(frozen=True)
class NgramModel:
    """Entry n of each list describes the (n + 1)-grams."""

    keys: list[np.ndarray]
    shares: list[np.ndarray]
    """For each n-gram, its discounted count over the total count of its context."""
    backoffs: list[np.ndarray]
    """For each context, the weight that is left for the order below."""
    start: int

    @classmethod
    def train(cls, tokens: np.ndarray, words: int, start: int, order: int = 5) -> "NgramModel":
        """`tokens` holds all texts end to end, as ids below `words`; each opens with `start`."""
        keys, counts = _count(tokens.astype(np.int64), words, start, order)
        shares, backoffs = [], []
        for n, (key, count) in enumerate(zip(keys, counts, strict=True)):
            contexts, size = key // words, len(keys[n - 1]) if n else 1
            taken = discounts(count)[np.minimum(count, 3)]
            totals = np.bincount(contexts, count, size)
            left = np.bincount(contexts, taken, size)
            shares.append(((count - taken) / totals[contexts]).astype(np.float32))
            backoff = np.divide(left, totals, out=np.ones(size), where=totals > 0)
            backoffs.append(backoff.astype(np.float32))
        return cls(keys, shares, backoffs, start)

    def distribution(self, history: Sequence[int]) -> np.ndarray:
        """The probability of each word after `history`, which opens with `start`."""
        words = len(self.keys[0])
        probabilities = np.full(words, 1 / (words - 1))
        probabilities[self.start] = 0
        for n, keys in enumerate(self.keys[: len(history) + 1]):
            context = self._row(history[len(history) - n :])
            if context is None:
                break
            rows = slice(*keys.searchsorted([context * words, (context + 1) * words]))
            probabilities *= self.backoffs[n][context]
            probabilities[keys[rows] % words] += self.shares[n][rows]
        return probabilities

    def _row(self, ngram: Sequence[int]) -> int | None:
        row = 0
        for keys, word in zip(self.keys, ngram, strict=False):
            key = row * len(self.keys[0]) + word
            row = int(keys.searchsorted(key))
            if row == len(keys) or keys[row] != key:
                return None
        return row


def discounts(counts: np.ndarray) -> np.ndarray:
    """What is taken from a count of 0, 1, 2, and 3 or more (Chen and Goodman's estimate)."""
    t = np.bincount(np.minimum(counts, 5), minlength=6)[1:5]
    if t[:3].all():
        k = np.arange(1, 4)
        estimate = k - (k + 1) * t[0] / (t[0] + 2 * t[1]) * t[1:] / t[:3]
        if (estimate > 0).all():
            return np.array([0, *estimate])
    return np.array([0, *FALLBACK_DISCOUNTS])


def _count(
    tokens: np.ndarray, words: int, start: int, order: int
) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """Each order's keys and adjusted counts.

    Below the top order, an n-gram counts the distinct words that precede it. One that opens a text
    has none and keeps its plain count.
    """
    positions = np.arange(len(tokens))
    depth = positions - np.maximum.accumulate(np.where(tokens == start, positions, 0))
    keys, counts = [np.arange(words)], [np.bincount(tokens[depth > 0], minlength=words)]
    rows = tokens  # at each position, the row of the n-gram that ends there
    for n in range(1, order):
        ends = np.flatnonzero(depth >= n)
        key, longer, count = np.unique(
            rows[ends - 1] * words + tokens[ends], return_inverse=True, return_counts=True
        )
        suffixes = np.empty(len(key), np.int64)
        suffixes[longer] = rows[ends]
        preceded = np.bincount(suffixes, minlength=len(keys[-1]))
        counts[-1] = np.where(preceded > 0, preceded, counts[-1])
        keys.append(key)
        counts.append(count)
        rows = np.zeros_like(tokens)
        rows[ends] = longer
    return keys, counts
