"""From the raters' answers to a score for each system and input, and the statistics over them."""

import math
import warnings
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any, Literal

import krippendorff
import numpy as np
from scipy import stats

from triplepoint.study.design import Answer, Study, Task
from triplepoint.study.store import Store

MOST_ORDINAL_VALUES = 11
MOST_VALUES = 101
"""Krippendorff's alpha takes memory by the square of a scale's distinct values."""


@dataclass(frozen=True)
class Criterion:
    """What raters judged in one task, or on one scale."""

    level: Literal["nominal", "ordinal", "interval"]
    scores: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    """For each system, a score for each input that has been judged."""
    units: list[Sequence[float]] = field(default_factory=list)
    """For each text, fact or word, the values that its raters gave it."""

    def figures(self) -> dict[str, Any]:
        pairs = combinations(self.scores.items(), 2)
        return {
            "systems": {system: _mean(scores) for system, scores in self.scores.items()},
            "anova": [{"systems": [a, b], **_anova(x, y)} for (a, x), (b, y) in pairs],
            "alpha": self._alpha(),
            "level": self.level,
        }

    def _alpha(self) -> float | None:
        """None where it is undefined: no unit has two raters, or all values are the same."""
        units = [unit for unit in self.units if len(unit) > 1]
        values = sorted({value for unit in units for value in unit})
        if not 2 <= len(values) <= MOST_VALUES:
            return None
        counts = np.array([[list(unit).count(value) for value in values] for unit in units])
        options = {"value_domain": values, "level_of_measurement": self.level}
        return float(krippendorff.alpha(value_counts=counts, **options))  # type: ignore[arg-type]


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
            # Systems with the same text tie. If all do, nobody was asked.
            if given := [[1]] if question.size == 1 and has_begun else answers.get(question.id):
                ranks = stats.rankdata(np.array(given)[:, places], axis=1).mean(0)
                for system, rank in zip(study.systems, ranks.tolist(), strict=True):
                    criterion.scores[system].append(rank)
        else:
            for system, question in asked.items():
                if given := answers.get(question.id):
                    marked = np.mean(given, 0) > 0.5
                    criterion.scores[system].append(100 * float(marked.mean()))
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
        for (system, _), some in sorted(ratings.items()):
            criterion.scores[system].append(sum(some) / len(some))
            criterion.units.append(some)
        yield scale, criterion


def _mean(scores: list[float]) -> dict[str, Any]:
    """The mean over the inputs, with Student's 95% interval."""
    mean, interval = float(np.mean(scores)), None
    if len(scores) > 1:
        half = float(stats.sem(scores) * stats.t.ppf(0.975, len(scores) - 1))
        interval = [mean - half, mean + half]
    return {"mean": mean, "interval": interval, "inputs": len(scores)}


def _anova(first: list[float], second: list[float]) -> dict[str, float | None]:
    """One-way ANOVA. Without variance, F is infinite or undefined, which JSON cannot hold."""
    if min(len(first), len(second)) < 2:
        return {"f": None, "p": None}
    with warnings.catch_warnings(action="ignore"):
        f, p = map(float, stats.f_oneway(first, second))
    return {"f": f if math.isfinite(f) else None, "p": p if math.isfinite(p) else None}
