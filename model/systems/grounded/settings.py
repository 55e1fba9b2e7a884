"""The settings of `grounded`. docs/grounded.md lists them."""

from dataclasses import dataclass, field
from typing import Any

from model.decoding.settings import Decoding
from model.neural.settings import SMALL, Architecture, NeuralSettings
from model.settings import setting


@dataclass(frozen=True)
class GroundedArchitecture(Architecture):
    frames: bool = setting(True, formerly=False)
    """Choose a frame for each fact, and not one word after another. Only for English summaries."""
    graph_layers: int = 0
    """Layers in which triples attend to each other."""
    coverage: bool = True
    """Tell the decoder which nodes it has named."""
    copy_predicates: bool = False
    """Give each triple one more slot, with the words of its predicate."""
    forget: float = setting(0.05, at_most=1)
    """The share of training inputs that are made to look new."""


@dataclass(frozen=True)
class GroundedDecoding(Decoding):
    omission: float = 8.0
    """What ending costs the beam, in nats, for each triple that it has not said."""


@dataclass(frozen=True)
class GroundedSettings(NeuralSettings):
    architecture: GroundedArchitecture = field(default_factory=GroundedArchitecture)
    decoding: GroundedDecoding = field(default_factory=GroundedDecoding)


_RECIPE: dict[str, Any] = {"muon": True, "table_rate": 8.0, "repeat": 0, "length_penalty": 0.5}
_SIZES: dict[str, dict[str, Any]] = {
    "default": {"embedding_size": 256, "batch_size": 128, "learning_rate": 1.5e-3},
    "small": SMALL | {"batch_size": 64, "learning_rate": 3e-3},
}
GROUNDED_PRESETS = {
    name: GroundedSettings().changed(**_RECIPE | own) for name, own in _SIZES.items()
}
FRAMES = {
    **{"size": 128, "embedding_size": 64, "dropout": 0.0, "samples": 0},
    **{"batch_size": 128, "learning_rate": 3e-3, "examples": 140_000, "length_penalty": 0.0},
}
"""Changes for English summaries. Choosing among frames is a small task at any size of corpus."""
WORDS = {"frames": False, "copy_predicates": True, "dropout": 0.1, "forget": 0.3}
"""Changes for every other corpus, such as WebNLG, whose own words the network learns."""
