"""The settings of a neural system, and the presets. docs/training.md lists them."""

from dataclasses import dataclass, field

from model.decoding.settings import Decoding
from model.settings import Settings, setting
from model.training.settings import Training


@dataclass(frozen=True)
class Architecture(Settings):
    size: int = setting(500, positive=True)
    """The width of the hidden states: the paper's m."""
    embedding_size: int = setting(500, positive=True)
    dropout: float = setting(0.1, below=1)
    target_tokens: int = setting(17_000, positive=True)
    """The size of the decoder's vocabulary, without slots: the paper's |X|."""
    source_tokens: int = setting(50_000, formerly=0)
    """The most tokens that the encoder knows. 0: any number."""
    least_count: int = setting(2, positive=True)
    """A token seen less often in training is `<rare>`."""
    frequency_bias: bool = True
    """Add each token's log-frequency to its logit, so that training starts from the unigrams."""
    samples: int = 1024
    """Tokens drawn for the sampled softmax on a CPU. 0 computes the whole softmax."""


@dataclass(frozen=True)
class PaperArchitecture(Architecture):
    """Adds the choices that only the papers' networks have."""

    layers: int = setting(1, positive=True)
    """Recurrent layers, in the systems that stack them. The paper's decoder has one."""
    choose_form: bool = True
    """Add to Eq. 9's scores a learnt score for each of the Q ranks, read from Eq. 7."""
    batch_norm: bool = False
    """Use batch norm in the triple encoder (Eq. 4), as the paper does, in place of layer norm."""
    scaled: bool = True
    """Divide attention scores, and the widest layer's inputs, by the root of their width."""


@dataclass(frozen=True)
class NeuralSettings(Settings):
    architecture: Architecture = field(default_factory=Architecture)
    training: Training = field(default_factory=Training)
    decoding: Decoding = field(default_factory=Decoding)


@dataclass(frozen=True)
class PaperSettings(NeuralSettings):
    architecture: PaperArchitecture = field(default_factory=PaperArchitecture)


PAPER = {
    **{"choose_form": False, "batch_norm": True, "scaled": False, "frequency_bias": False},
    **{"dropout": 0.0, "least_count": 1, "source_tokens": 0, "samples": 0},
    **{"pool": 1, "epochs": 100, "examples": 0, "patience": 5, "uniform_init": 0.1},
    **{"learning_rate": 5e-5, "constant_rate": True, "clip": 0.0, "l2": 0.05, "beta2": 0.999},
    **{"table_rate": 1.0, "lazy_updates": False, "mixed_precision": False},
    **{"length_penalty": 0.0, "repeat": 0, "constrained": False},
}
SMALL = {
    **{"size": 256, "embedding_size": 128, "dropout": 0.0, "target_tokens": 10_000},
    **{"batch_size": 32, "learning_rate": 4e-3, "examples": 140_000, "validation_rows": 1000},
    **{"least_steps": 400, "training_rows": 500_000},
}
PRESETS = {
    "default": PaperSettings(),
    "paper": PaperSettings().changed(**PAPER),
    "small": PaperSettings().changed(**SMALL),
}
PAPER_CORPORA = {"biographies": {"target_tokens": 15_000}}
"""What the paper sets otherwise for one of its own corpora."""
