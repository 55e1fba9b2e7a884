"""BLEU as a training signal: quick for many candidates of one input, and smoothed."""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np

ORDERS = range(1, 5)
_TOKEN = re.compile(r"\w+|[^\w\s]")


class References:
    def __init__(self, texts: Iterable[str]) -> None:
        self._lengths = []
        self._ngrams: list[Counter] = [Counter() for _ in ORDERS]
        for text in texts:
            words = _TOKEN.findall(text.lower())
            self._lengths.append(len(words))
            for n, most in zip(ORDERS, self._ngrams, strict=True):
                most |= _ngrams(words, n)

    def count(self, text: str) -> list[int]:
        """The nearest reference length, then the matched and the written n-grams of each order."""
        words = _TOKEN.findall(text.lower())
        nearest = min(self._lengths, key=lambda length: (abs(length - len(words)), length))
        matched = [(_ngrams(words, n) & self._ngrams[n - 1]).total() for n in ORDERS]
        return [nearest, *matched, *(max(len(words) - n + 1, 0) for n in ORDERS)]

    def bleu(self, text: str) -> float:
        return float(bleu(np.array(self.count(text))))


def bleu(counts: np.ndarray) -> np.ndarray:
    """From 0 to 1, for counts [..., 9], with one added to each order's."""
    precisions = (counts[..., 1:5] + 1) / (counts[..., 5:] + 1)
    brevity = np.minimum(1 - (counts[..., 0] + 1) / (counts[..., 5] + 1), 0)
    return np.exp(np.log(precisions).mean(-1) + brevity)


def _ngrams(words: list[str], n: int) -> Counter:
    return Counter(zip(*(words[start:] for start in range(n)), strict=False))
