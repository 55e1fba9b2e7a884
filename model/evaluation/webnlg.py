"""The WebNLG challenge's tables: three scores on the paper's scales, for three sets of inputs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from model.metrics.bootstrap import rank_ranges, resample
from model.metrics.measures import MEASURES, Counts, available, value

COLUMNS = {"bleu": "bleu4", "meteor": "meteor", "ter": "ter"}
"""The measure behind each of the challenge's scores."""

Scores = dict[str, dict[str, float]]
"""By set of inputs (`all`, `seen`, `unseen`), then by column."""


@dataclass(frozen=True)
class Challenge:
    """Systems scored on the same inputs, of which `seen` marks those of training categories."""

    systems: dict[str, Counts]
    seen: Sequence[bool]

    @property
    def subsets(self) -> dict[str, np.ndarray]:
        seen = np.array(self.seen, bool)
        masks = {"all": np.ones_like(seen), "seen": seen, "unseen": ~seen}
        return {name: np.flatnonzero(mask) for name, mask in masks.items() if mask.any()}

    @property
    def columns(self) -> dict[str, str]:
        names = available(next(iter(self.systems.values())))
        return {column: name for column, name in COLUMNS.items() if name in names}

    def scores(self, system: str) -> Scores:
        """BLEU is on a scale of 100; METEOR and TER are on a scale of 1."""
        return {
            subset: {
                column: value(self.systems[system], name, rows) / (1 if column == "bleu" else 100)
                for column, name in self.columns.items()
            }
            for subset, rows in self.subsets.items()
        }

    def ranks(self, subset: str) -> dict[str, list[tuple[int, int]]]:
        """For each column, the range of ranks that the bootstrap allows each system."""
        systems, names = list(self.systems.values()), list(self.columns.values())
        values = resample(systems, names, self.subsets[subset])
        return {
            column: rank_ranges(values[name], MEASURES[name].lower_is_better)
            for column, name in self.columns.items()
        }
