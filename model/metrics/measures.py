"""Every measure by name: which counts it reads, and its formula over their sums."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from model.metrics.reference import meteor, ngrams

Counts = dict[str, np.ndarray]
"""One system's counts by kind, each [draws, texts, columns]. Most systems have one draw."""

Rows = np.ndarray | slice
ALL = slice(None)


@dataclass(frozen=True)
class Measure:
    title: str
    kind: str
    formula: Callable[[np.ndarray], np.ndarray]
    """From sums [..., columns] to values [...], on a scale of 100."""
    lower_is_better: bool = False


def _share(totals: np.ndarray, column: int = 0) -> np.ndarray:
    """A column as a percentage of the last one."""
    return 100 * ngrams.ratio(totals[..., column], totals[..., -1])


OVERLAP = {
    **{f"bleu{n}": Measure(f"BLEU-{n}", "bleu", partial(ngrams.bleu, order=n)) for n in (2, 3, 4)},
    "rouge_l": Measure("ROUGE-L", "rouge", _share),
    "meteor": Measure("METEOR", "meteor", meteor.meteor),
    "chrf": Measure("chrF", "chrf", ngrams.chrf),
    "chrf++": Measure("chrF++", "chrf++", ngrams.chrf),
    "parent": Measure("PARENT", "parent", _share),
    "parent_precision": Measure("PARENT-P", "parent", partial(_share, column=1)),
    "parent_recall": Measure("PARENT-R", "parent", partial(_share, column=2)),
    "ter": Measure("TER", "ter", _share, lower_is_better=True),
}
AUTOMATIC = {
    "triples_expressed": Measure("Triples expressed", "expressed", _share),
    "entity_missing": Measure("Entity missing", "missing", _share, lower_is_better=True),
    "unsupported": Measure("Unsupported", "unsupported", _share, lower_is_better=True),
    "placeholder": Measure("Placeholder", "placeholder", _share, lower_is_better=True),
    "repetition": Measure("Repetition", "repetition", _share, lower_is_better=True),
}
CHECKED = {
    "check_score": Measure("Check score", "check", _share),
    "check_coverage": Measure("Check coverage", "check", partial(_share, column=1)),
    "check_support": Measure("Check support", "check", partial(_share, column=2)),
}
AUTOMATIC |= CHECKED
MEASURES = OVERLAP | AUTOMATIC


def available(counts: Counts) -> list[str]:
    return [name for name, measure in MEASURES.items() if measure.kind in counts]


def draw_values(counts: Counts, name: str, rows: Rows = ALL) -> np.ndarray:
    """The measure over `rows`, for each draw."""
    measure = MEASURES[name]
    return measure.formula(counts[measure.kind][:, rows].sum(1))


def value(counts: Counts, name: str, rows: Rows = ALL) -> float:
    return float(draw_values(counts, name, rows).mean())
