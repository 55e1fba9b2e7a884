"""A phrase-based stack decoder with a log-linear model, as in Moses."""

import heapq
import math
import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import count
from typing import NamedTuple

import numpy as np

from model.systems.webnlg.language import END, Context, LanguageModel

DISTORTION_LIMIT = 6
MONOTONE, SWAP, DISCONTINUOUS = range(3)
TRIED = 4
"""For each place in a stack, how many extensions are scored by the language model."""

# The features: the phrase table's ten, and then these.
BEFORE, AFTER = 4, 7
WORDS, PHRASES, UNKNOWN, DISTORTION, LANGUAGE = range(10, 15)
FIRST_WEIGHTS = (*[0.1] * 2, *[0.2] * 2, *[0.3] * 6, 1.0, 0.0, -10.0, -0.3, 0.5)


class Option(NamedTuple):
    """A translation of the source tokens from `start` up to `end`."""

    estimate: float
    """`score`, and the language model's score out of context."""
    score: float
    start: int
    end: int
    words: Sequence[str]
    numbers: tuple[int, ...]
    features: list[float]


class Arc(NamedTuple):
    score: float
    before: "Hypothesis"
    option: Option
    language: float


@dataclass(slots=True)
class Hypothesis:
    score: float
    covered: int
    """A bit for each source token."""
    last: Option
    context: Context
    arcs: list[Arc] = field(default_factory=list)
    """All the ways to reach it, which have been recombined."""


_NOTHING = Option(0, 0, -1, 0, (), (), [0] * len(FIRST_WEIGHTS))


def orientation(start: int, end: int, next_start: int, next_end: int) -> int:
    return MONOTONE if next_start == end else SWAP if next_end == start else DISCONTINUOUS


@dataclass
class Decoder:
    table: Mapping[str, list]
    language: LanguageModel
    weights: Sequence[float]

    def search(self, source: Sequence[str], spelt: Mapping[str, list[str]], size: int) -> list[Arc]:
        """The last arcs of the translations. A token that the table lacks passes as `spelt`.

        A stack holds the extensions that cover so many tokens, and scores only the most promising.
        """
        options, length = self._options(source, spelt), len(source)
        future = _future_scores(options)
        stacks: list[list] = [[] for _ in range(length + 1)]
        hypotheses, ticket = [Hypothesis(0, 0, _NOTHING, self.language.start)], count()

        def push(stack: list, base: float, hypothesis: Hypothesis, some: list, rank: int) -> None:
            if rank < len(some):
                promise = -base - some[rank].estimate
                heapq.heappush(stack, (promise, next(ticket), base, hypothesis, some, rank))

        for done in range(1, length + 1):
            for hypothesis in hypotheses:
                for covered, some in _extensions(hypothesis, options):
                    base = hypothesis.score + future(covered)
                    base += self.weights[DISTORTION] * abs(some[0].start - hypothesis.last.end)
                    push(stacks[covered.bit_count()], base, hypothesis, some, 0)
            merged: dict[tuple, Hypothesis] = {}
            for _ in range(size * TRIED):
                if stacks[done]:
                    *_, base, hypothesis, some, rank = heapq.heappop(stacks[done])
                    push(stacks[done], base, hypothesis, some, rank + 1)
                    self._extend(hypothesis, some[rank], done == length, merged)
            ranked = sorted(merged.values(), key=lambda h: -h.score - future(h.covered))
            hypotheses = ranked if done == length else ranked[:size]
        return [arc for hypothesis in hypotheses for arc in hypothesis.arcs]

    def _extend(self, old: Hypothesis, option: Option, ends: bool, merged: dict) -> None:
        numbers = (*option.numbers, END) if ends else option.numbers
        language, context = self.language.score(old.context, numbers)
        score = old.score + option.score + self.weights[LANGUAGE] * language
        score += sum(self.weights[n] * value for n, value in _reordering(old.last, option))
        covered = old.covered | (1 << option.end) - (1 << option.start)
        new = merged.setdefault(
            (covered, option.end, context), Hypothesis(score, covered, option, context)
        )
        new.arcs.append(Arc(score, old, option, language))
        if score > new.score:
            new.score, new.last = score, option

    def _options(self, source: Sequence[str], spelt: Mapping[str, list[str]]) -> list[list[list]]:
        """For each start, the translations of each span that has any, the best first."""
        options: list[list[list]] = []
        for start, token in enumerate(source):
            options.append([])
            for end in range(start + 1, len(source) + 1):
                found = self.table.get("\t".join(source[start:end]), [])
                unknown = end == start + 1 and not found
                some = [
                    self._option(start, end, words, [*scores, len(words), 1, unknown, 0, 0])
                    for words, scores in ([(spelt[token], [0] * WORDS)] if unknown else found)
                ]
                options[-1] += [sorted(some, reverse=True)] if some else []
        return options

    def _option(self, start: int, end: int, words: list[str], features: list[float]) -> Option:
        score = sum(
            self.weights[n] * features[n] for n in (*range(BEFORE), WORDS, PHRASES, UNKNOWN)
        )
        numbers = self.language.numbers(words)
        estimate = score + self.weights[LANGUAGE] * self.language.score((), numbers)[0]
        return Option(estimate, score, start, end, words, numbers, features)


def translation(arcs: list[Arc], draws: random.Random | None = None) -> list[Arc]:
    """The best path that ends in one of these arcs, or with `draws`, a likely one."""
    path = []
    while arcs:
        arc = max(arcs, key=lambda arc: arc.score)
        if draws:
            [arc] = draws.choices(arcs, [math.exp(other.score - arc.score) for other in arcs])
        path.append(arc)
        arcs = arc.before.arcs
    return path[::-1]


def features_of(path: list[Arc]) -> np.ndarray:
    total = np.sum([arc.option.features for arc in path], 0, float)
    total[BEFORE:WORDS], last = 0, _NOTHING
    for arc in path:
        for number, value in [*_reordering(last, arc.option), (LANGUAGE, arc.language)]:
            total[number] += value
        last = arc.option
    return total


def _reordering(last: Option, option: Option) -> list[tuple[int, float]]:
    kind = orientation(last.start, last.end, option.start, option.end)
    return [
        (BEFORE + kind, option.features[BEFORE + kind]),
        (AFTER + kind, last.features[AFTER + kind]),
        (DISTORTION, abs(option.start - last.end)),
    ]


def _extensions(old: Hypothesis, options: list[list[list]]) -> Iterator[tuple[int, list[Option]]]:
    """The spans that are free, and from which the first gap stays within the distortion limit."""
    gap = (~old.covered & old.covered + 1).bit_length() - 1
    for start in range(gap, min(gap + DISTORTION_LIMIT, len(options))):
        for some in options[start]:
            span = (1 << some[0].end) - (1 << start)
            if span & old.covered or (start > gap and some[0].end - gap > DISTORTION_LIMIT):
                break
            yield old.covered | span, some


def _future_scores(options: list[list[list]]) -> Callable[[int], float]:
    """Gives the best estimate for the tokens that are not yet covered, whatever their order."""

    @cache
    def future(covered: int) -> float:
        gap = (~covered & covered + 1).bit_length() - 1
        if gap == len(options):
            return 0
        spans = (((1 << some[0].end) - (1 << gap), some[0].estimate) for some in options[gap])
        return max(score + future(covered | span) for span, score in spans if not span & covered)

    for done in reversed(range(len(options))):  # so that a long input needs no deep recursion
        future((1 << done) - 1)
    return future
