"""The settings of `grounded`. docs/grounded.md lists them."""

from dataclasses import dataclass, field
from typing import Any

from model.decoding.settings import Decoding
from model.neural.settings import SMALL, Architecture, NeuralSettings
from model.settings import setting


@dataclass(frozen=True)
class GroundedArchitecture(Architecture):
    graph_layers: int = 1
    """Layers in which triples attend to each other."""
    coverage: bool = True
    """Tell the decoder which nodes it has named."""
    copy_predicates: bool = True
    copy_label: bool = True
    cut_asides: bool = True
    """Train without the brackets that an input could never give."""
    forget: float = setting(0.05, at_most=1)
    """The share of training inputs that are made to look new."""


@dataclass(frozen=True)
class GroundedDecoding(Decoding):
    certainty: float = setting(0.5, at_most=1)
    """A name or number that the input lacks needs a probability above this. 1 allows none."""
    least_copy: float = setting(0.1, at_most=1)
    """The beam copies nothing where 1 - p_gen is below this. Such a copy is mostly a wrong one."""
    reward: float = 1.3
    """What each token earns in the beam, in nats, up to about a training text's usual length."""
    omission: float = 0.7
    """What ending costs the beam, in nats, for each triple that it has not said."""


@dataclass(frozen=True)
class GroundedSettings(NeuralSettings):
    architecture: GroundedArchitecture = field(default_factory=GroundedArchitecture)
    decoding: GroundedDecoding = field(default_factory=GroundedDecoding)


_RECIPE: dict[str, Any] = {"muon": True, "pool": 12, "table_rate": 8.0, "length_penalty": 0.0}
_SIZES: dict[str, dict[str, Any]] = {
    "default": {"embedding_size": 256, "batch_size": 128, "learning_rate": 1.5e-3},
    "small": SMALL | {"batch_size": 64, "learning_rate": 3e-3},
}
GROUNDED_PRESETS = {
    name: GroundedSettings().changed(**_RECIPE | own) for name, own in _SIZES.items()
}
COMPLETE_TEXTS = {
    "graph_layers": 2,
    "copy_label": False,
    "cut_asides": False,
    "dropout": 0.1,
    "forget": 0.3,
    "pool": 4,
    "certainty": 1.0,
    "least_copy": 0.0,
    "reward": 0.0,
    "omission": 8.0,
    "repeat": 0,
    "length_penalty": 0.5,
}
"""Changes for a corpus such as WebNLG: small, and its texts say all their triples."""
