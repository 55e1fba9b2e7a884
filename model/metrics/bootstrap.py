"""The paired bootstrap (Koehn 2004): all systems are scored on the same resampled inputs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from model.metrics.measures import ALL, MEASURES, Counts, Rows

RESAMPLES = 1000
_AT_ONCE = 50


class Interval(NamedTuple):
    """A confidence interval: the middle 95% of the resampled values."""

    low: float
    high: float

    @classmethod
    def of(cls, values: np.ndarray) -> "Interval":
        return cls(*np.percentile(values, [2.5, 97.5]).tolist())

    @property
    def excludes_zero(self) -> bool:
        return self.low > 0 or self.high < 0


def resample(
    systems: Sequence[Counts], names: Sequence[str], rows: Rows = ALL
) -> dict[str, np.ndarray]:
    """Each measure's values [systems, RESAMPLES]. The resamples depend on the row count alone."""
    size = systems[0][MEASURES[names[0]].kind][:, rows].shape[1]
    kinds = {MEASURES[name].kind for name in names}
    chosen = [{kind: counts[kind][:, rows] for kind in kinds} for counts in systems]
    values = {name: np.empty((len(systems), RESAMPLES)) for name in names}
    random = np.random.default_rng(0)
    for start in range(0, RESAMPLES, _AT_ONCE):
        picks = random.integers(size, size=(_AT_ONCE, size))
        weights = np.array([np.bincount(pick, minlength=size) for pick in picks], float)
        for system, counts in enumerate(chosen):
            totals = {kind: weights @ counts[kind] for kind in kinds}
            for name in names:
                draws = MEASURES[name].formula(totals[MEASURES[name].kind])
                values[name][system, start : start + _AT_ONCE] = draws.mean(0)
    return values


def rank_ranges(values: np.ndarray, lower_is_better: bool) -> list[tuple[int, int]]:
    """Each system's best and worst possible rank, from its values [systems, RESAMPLES].

    One system is ahead of another if the 95% interval of their difference excludes zero.
    """
    gains = -values if lower_is_better else values
    ahead = (gains[:, None] > gains[None, :]).mean(-1) >= 0.975
    return list(
        zip((1 + ahead.sum(0)).tolist(), (len(values) - ahead.sum(1)).tolist(), strict=True)
    )
