import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from model.systems.baselines.ngram import FALLBACK_DISCOUNTS, NgramModel, discounts

START, END, WORDS = 0, 1, 7


def train(texts, order, words=WORDS):
    tokens = np.array([token for text in texts for token in (START, *text, END)])
    return NgramModel.train(tokens, words, START, order)


class Formulas:
    """Modified Kneser-Ney, one n-gram at a time."""

    def __init__(self, texts, order, words=WORDS):
        self.order, self.words = order, words
        plain = Counter(
            (START, *text, END)[i : i + n]
            for text in texts
            for n in range(1, order + 1)
            for i in range(len(text) + 3 - n)
        )
        del plain[START,]
        preceded = Counter(gram[1:] for gram in plain)
        self.counts = {
            gram: count if len(gram) == order or gram[0] == START else preceded[gram]
            for gram, count in plain.items()
        }
        self.discounts = {n: self.estimate(n) for n in range(1, order + 1)}

    def estimate(self, n):
        t = Counter(count for gram, count in self.counts.items() if len(gram) == n)
        if not (t[1] and t[2] and t[3]):
            return FALLBACK_DISCOUNTS
        y = t[1] / (t[1] + 2 * t[2])
        found = 1 - 2 * y * t[2] / t[1], 2 - 3 * y * t[3] / t[2], 3 - 4 * y * t[4] / t[3]
        return found if min(found) > 0 else FALLBACK_DISCOUNTS

    def probability(self, word, history):
        context = tuple(history[max(len(history) - self.order + 1, 0) :])
        lower = self.probability(word, context[1:]) if context else 1 / (self.words - 1)
        counts = [self.counts.get((*context, w), 0) for w in range(self.words)]
        if not sum(counts):
            return lower
        taken = [(0, *self.discounts[len(context) + 1])[min(count, 3)] for count in counts]
        return (counts[word] - taken[word] + sum(taken) * lower) / sum(counts)


def check(model, formulas, history):
    found = model.distribution(history)
    expected = [formulas.probability(word, history) for word in range(1, formulas.words)]
    assert found[START] == 0
    assert found[1:] == pytest.approx(expected, rel=1e-5)
    assert found.sum() == pytest.approx(1)


text = st.lists(st.integers(2, WORDS - 1), max_size=8)


@given(st.lists(text, min_size=1, max_size=20), st.integers(1, 5), text)
def test_any_text_gives_the_formulas_distribution(texts, order, unseen):
    model, formulas = train(texts, order), Formulas(texts, order)
    for history in (unseen, [*unseen, END], *(texts[0][:n] for n in range(6))):
        check(model, formulas, [START, *history])


def test_estimated_discounts_give_the_formulas_distribution():
    draw = random.Random(0)
    weights = [1 / rank**1.5 for rank in range(1, 199)]
    texts = [draw.choices(range(2, 200), weights, k=draw.randint(1, 9)) for _ in range(1500)]
    model, formulas = train(texts, 5, 200), Formulas(texts, 5, 200)
    assert FALLBACK_DISCOUNTS not in formulas.discounts.values()
    for n in range(6):
        check(model, formulas, [START, *max(texts, key=len)[:n]])


def test_discounts_follow_the_counts_of_counts():
    counts = np.repeat([0, 1, 2, 3, 4, 9], [5, 8, 4, 2, 1, 3])
    assert discounts(counts) == pytest.approx([0, 0.5, 1.25, 2])
