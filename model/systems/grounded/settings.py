"""The settings of `grounded`. docs/grounded.md lists them."""

from dataclasses import dataclass, fields, replace

from model.neural.settings import PRESETS, Settings


@dataclass(frozen=True)
class GroundedSettings(Settings):
    graph_layers: int = 1
    """Layers in which triples attend to each other."""
    coverage: bool = True
    """Tell the decoder which nodes it has named."""
    copy_predicates: bool = True
    forget: float = 0.05
    """The share of training inputs that are made to look new."""

    level: int = 0
    """Write like the training texts of this level. 0 is those that copy every name and number."""
    strict: bool = True
    """The beam writes no name or number that the input lacks."""
    omission: float = 0.0
    """What ending costs the beam, in nats, for each triple that it has not said."""


def _extended(settings: Settings) -> GroundedSettings:
    return GroundedSettings(**{f.name: getattr(settings, f.name) for f in fields(Settings)})


GROUNDED_PRESETS = {
    "default": replace(_extended(PRESETS["default"]), embedding_size=256, graph_layers=2),
    "small": _extended(PRESETS["small"]),
}
COMPLETE_TEXTS = {
    "graph_layers": 2,
    "dropout": 0.1,
    "forget": 0.3,
    "omission": 3.0,
    "repeat": 0,
    "length_penalty": 1.0,
}
"""Changes for a corpus such as WebNLG: small, and its texts say all their triples."""
