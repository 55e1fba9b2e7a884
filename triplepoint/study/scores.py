"""From the raters' answers to a score for each system and input, and the statistics over them."""

import math
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any, Literal

import numpy as np
from nltk.metrics import AnnotationTask, binary_distance, interval_distance
from scipy import stats

from triplepoint.study.design import Answer, Study, Task
from triplepoint.study.store import Store

MOST_ORDINAL_VALUES = 11
MOST_VALUES = 1001
"""Krippendorff's alpha takes time by the square of a scale's distinct values."""

Scores = dict[int | str, float]
"""A system's score for each input that has been judged."""


@dataclass(frozen=True)
class Criterion:
    """What raters judged in one task, or on one scale."""

    level: Literal["nominal", "ordinal", "interval"]
    scores: dict[str, Scores] = field(default_factory=lambda: defaultdict(dict))
    """By system."""
    units: list[Sequence[float]] = field(default_factory=list)
    """For each text, fact or word, the values that its raters gave it."""

    def figures(self) -> dict[str, Any]:
        pairs = list(combinations(self.scores.items(), 2))
        return {
            "systems": {system: _mean([*own.values()]) for system, own in self.scores.items()},
            "anova": [{"systems": [a, b], **_anova(x, y)} for (a, x), (b, y) in pairs],
            "paired": [{"systems": [a, b], **_paired_t_test(x, y)} for (a, x), (b, y) in pairs],
            "alpha": self._alpha(),
            "level": self.level,
        }

    def _alpha(self) -> float | None:
        """None where it is undefined: no unit has two raters, or all values are the same."""
        places = [
            (rater, number)
            for number, unit in enumerate(self.units)
            for rater in range(len(unit))
            if len(unit) > 1
        ]
        values = [self.units[number][rater] for rater, number in places]
        if not 2 <= len(set(values)) <= MOST_VALUES:
            return None
        if self.level == "ordinal":  # Krippendorff's ordinal distance is that of the mid-ranks.
            values = stats.rankdata(values).tolist()
        judgements = [(*place, value) for place, value in zip(places, values, strict=True)]
        distance = binary_distance if self.level == "nominal" else interval_distance
        return float(AnnotationTask(judgements, distance).alpha())


def judge_task(study: Study, task: Task, answers: Mapping[str, list[Answer]]) -> Criterion:
    """A mean rank, or the percentage of facts or words that more than half of the raters marked."""
    criterion = Criterion("ordinal" if task == Task.FLUENCY else "nominal")
    has_begun = any(study.questions[id_].task == task for id_ in answers)
    for number, input_ in enumerate(study.inputs):
        asked = dict(study.questions_on(task, number))
        for id_ in {question.id for question in asked.values()}:
            criterion.units.extend(zip(*answers.get(id_, ()), strict=True))
        if task == Task.FLUENCY:
            question = asked[study.systems[0]]
            places = [question.texts.index(input_.texts[system]) for system in study.systems]
            given = answers.get(question.id)
            if question.size == 1 and has_begun:  # All wrote the same text, so nobody was asked.
                given = [[1]]
            if given:
                ranks = stats.rankdata(np.array(given)[:, places], axis=1).mean(0)
                for system, rank in zip(study.systems, ranks.tolist(), strict=True):
                    criterion.scores[system][number] = rank
        else:
            for system, question in asked.items():
                if given := answers.get(question.id):
                    marked = np.mean(given, 0) > 0.5
                    criterion.scores[system][number] = 100 * float(marked.mean())
    return criterion


def judge_scales(store: Store) -> Iterator[tuple[str, Criterion]]:
    """Imported ratings. A text's score is the mean of its ratings."""
    texts: dict[str, dict[tuple[str, str], list[float]]] = defaultdict(lambda: defaultdict(list))
    with store.transaction() as db:
        for row in db.execute("SELECT * FROM ratings ORDER BY rowid"):
            texts[row["scale"]][row["system"], row["input"]].append(row["rating"])
    for scale, ratings in texts.items():
        values = {value for some in ratings.values() for value in some}
        criterion = Criterion("ordinal" if len(values) <= MOST_ORDINAL_VALUES else "interval")
        for (system, input_), some in sorted(ratings.items()):
            criterion.scores[system][input_] = sum(some) / len(some)
            criterion.units.append(some)
        yield scale, criterion


def _mean(scores: list[float]) -> dict[str, Any]:
    """The mean over the inputs, with Student's 95% interval."""
    mean, interval = float(np.mean(scores)), None
    if len(scores) > 1:
        half = float(stats.sem(scores) * stats.t.ppf(0.975, len(scores) - 1))
        interval = [mean - half, mean + half]
    return {"mean": mean, "interval": interval, "inputs": len(scores)}


def _anova(first: Scores, second: Scores) -> dict[str, float | None]:
    """The paper's test. It ignores that both systems wrote about the same inputs."""
    f, p = _test(stats.f_oneway, [*first.values()], [*second.values()])
    return {"f": f, "p": p}


def _paired_t_test(first: Scores, second: Scores) -> dict[str, float | None]:
    shared = [input_ for input_ in first if input_ in second]
    t, p = _test(stats.ttest_rel, [first[i] for i in shared], [second[i] for i in shared])
    return {"t": t, "p": p}


def _test(test: Callable, first: list[float], second: list[float]) -> list[float | None]:
    """Its statistic and p. Without variance they are infinite or undefined, and JSON has None."""
    if min(len(first), len(second)) < 2:
        return [None, None]
    with warnings.catch_warnings(action="ignore"):
        return [float(value) if math.isfinite(value) else None for value in test(first, second)]
