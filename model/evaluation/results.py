"""From counts to figures: scores with intervals, differences between systems, and break-downs."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from model.evaluation.split import Split
from model.evaluation.webnlg import Challenge
from model.metrics.bootstrap import Interval, resample
from model.metrics.measures import ALL, Counts, Rows, available, draw_values, value
from model.metrics.overlap import signature

UNCASED = "the texts are in lower case, and names are found by their capitals"


@dataclass(frozen=True)
class Results:
    split: Split
    systems: dict[str, Counts]
    absent: dict[str, str]
    """The measures that could not be computed, each with the reason."""

    @cached_property
    def references(self) -> Counts:
        return self.split.count_references()

    @cached_property
    def challenge(self) -> Challenge:
        return Challenge(self.systems, self.split.groups["subset"], self.split.recipe)

    def values(self, system: str, rows: Rows = ALL) -> dict[str, float]:
        return _values(self.systems[system], rows)

    def reference_values(self, rows: Rows = ALL) -> dict[str, float]:
        return _values(self.references, rows)

    def interval(self, system: str, name: str) -> Interval:
        return Interval.of(self._resampled[system][name])

    def deviation(self, system: str, name: str) -> float | None:
        """The standard deviation between draws, for a system that has several."""
        values = draw_values(self.systems[system], name)
        return float(values.std(ddof=1)) if len(values) > 1 else None

    def differences(self, system: str, other: str) -> dict[str, tuple[float, Interval]]:
        """`system` minus `other` in each measure, with the paired interval."""
        ours, theirs = self.values(system), self.values(other)
        first, second = self._resampled[system], self._resampled[other]
        return {
            name: (ours[name] - theirs[name], Interval.of(first[name] - second[name]))
            for name in ours
            if name in theirs
        }

    def absent_for(self, system: str) -> dict[str, str]:
        uncased = "unsupported" not in self.systems[system]
        return self.absent | ({"unsupported": UNCASED} if uncased else {})

    def as_dict(self, system: str) -> dict[str, Any]:
        """All of one system's figures. docs/evaluation.md describes the keys."""
        split, values = self.split, self.values(system)
        deviations = {name: self.deviation(system, name) for name in values}
        figures: dict[str, Any] = {"system": system, "split": split.name, "texts": len(split)}
        figures |= values
        figures["intervals"] = {name: self.interval(system, name) for name in values}
        if None not in deviations.values():
            figures["deviations"] = deviations
        figures["references"] = self.reference_values()
        figures["signatures"] = {
            name: signature(name, split.recipe) for name in split.recipe.measures if name in values
        }
        figures["absent"] = self.absent_for(system)
        if split.recipe.challenge:
            figures["webnlg"] = self.challenge.scores(system)
        figures["slot_ranks"] = slot_ranks(self.systems[system])
        figures["references"]["slot_ranks"] = slot_ranks(self.references)
        for kind, groups in split.groups.items():
            figures[f"by_{kind}"] = {
                name: {"texts": len(rows), **self.values(system, rows)}
                for name, rows in groups.items()
            }
        return figures

    def comparison_dict(self, system: str, other: str) -> dict[str, Any]:
        return {
            name: {"difference": gap, "interval": interval, "significant": interval.excludes_zero}
            for name, (gap, interval) in self.differences(system, other).items()
        }

    @cached_property
    def _resampled(self) -> dict[str, dict[str, np.ndarray]]:
        return {
            system: {name: row[0] for name, row in resample([counts], available(counts)).items()}
            for system, counts in self.systems.items()
        }


def slot_ranks(counts: Counts) -> list[float] | None:
    """The percentage of entity mentions at each rank, if the texts have any."""
    totals = counts["slot_ranks"].sum((0, 1)) if "slot_ranks" in counts else np.zeros(1)
    return (100 * totals / totals.sum()).tolist() if totals.any() else None


def _values(counts: Counts, rows: Rows) -> dict[str, float]:
    return {name: value(counts, name, rows) for name in available(counts)}
