"""Tilburg's 6-gram language model, scored a word at a time as a decoder needs it."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from model.systems.baselines.ngram import NgramModel

ORDER = 6
START, END, UNKNOWN = range(3)

Context = tuple[int, ...]
"""The rows of the last word, the last two words and so on, as far as the model knows them."""


class LanguageModel:
    """Modified Kneser-Ney, blind to case. It trains in a second, so a run stores only the texts."""

    start: Context = (START,)

    def __init__(self, texts: Iterable[Sequence[str]]) -> None:
        self._numbers: dict[str, int] = {}
        tokens = []
        for text in texts:
            words = [self._numbers.setdefault(w.lower(), len(self._numbers) + 3) for w in text]
            tokens += [START, *words, END]
        self._size = len(self._numbers) + 3
        model = NgramModel.train(np.array(tokens), self._size, START, ORDER)
        self._rows = [{key: row for row, key in enumerate(keys.tolist())} for keys in model.keys]
        self._shares = [shares.tolist() for shares in model.shares]
        self._backoffs = [backoffs.tolist() for backoffs in model.backoffs]

    def numbers(self, words: Iterable[str]) -> tuple[int, ...]:
        return tuple(self._numbers.get(word.lower(), UNKNOWN) for word in words)

    def score(self, context: Context, numbers: Iterable[int]) -> tuple[float, Context]:
        """The log-probability of these words after `context`, and the context after them."""
        total, size = 0.0, self._size
        for word in numbers:
            probability = self._backoffs[0][0] / (size - 1) + self._shares[0][word]
            after = [word]
            for n, before in enumerate(context, 1):
                probability *= self._backoffs[n][before]
                if len(after) == n and (row := self._rows[n].get(before * size + word)) is not None:
                    probability += self._shares[n][row]
                    after.append(row)
            total += math.log(probability)
            context = tuple(after[: ORDER - 1])
        return total, context

    def mean(self, words: Iterable[str]) -> float:
        """A whole text's log-probability for each word."""
        numbers = (*self.numbers(words), END)
        return self.score(self.start, numbers)[0] / len(numbers)
