"""The WebNLG challenges' tables: their scores on their scales, for their subsets of the inputs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from model.metrics.bootstrap import rank_ranges, resample
from model.metrics.measures import MEASURES, Counts, available, value
from model.metrics.recipes import Recipe

COLUMNS = {"bleu": "bleu4", "chrf++": "chrf++", "meteor": "meteor", "ter": "ter"}
"""The measure behind each of the challenges' scores."""

Scores = dict[str, dict[str, float]]
"""By subset of the inputs, then by column."""

_SUBSETS = {
    "seen": (True, "seen_categories"),
    "unseen_entities": ("unseen_entities",),
    "unseen": (False, "unseen_categories"),
}


def group_subsets(marks: Sequence[bool | str | None]) -> dict[str, np.ndarray]:
    """The rows of each subset. A mark is an input's `subset` if it has one, and else its `seen`."""
    masks = {name: [mark in values for mark in marks] for name, values in _SUBSETS.items()}
    return {name: np.flatnonzero(mask) for name, mask in masks.items() if any(mask)}


@dataclass(frozen=True)
class Challenge:
    """Systems scored on the same inputs."""

    systems: dict[str, Counts]
    groups: dict[str, np.ndarray]
    """As `group_subsets` gives them."""
    recipe: Recipe

    @property
    def subsets(self) -> dict[str, np.ndarray]:
        return {"all": np.arange(sum(map(len, self.groups.values())))} | self.groups

    @property
    def columns(self) -> dict[str, str]:
        names = set(available(next(iter(self.systems.values())))) & set(self.recipe.challenge)
        return {column: name for column, name in COLUMNS.items() if name in names}

    def scores(self, system: str) -> Scores:
        """As the challenges print them: BLEU on a scale of 100, the others on a scale of 1."""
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
