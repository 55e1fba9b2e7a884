"""The settings of `pretrained`. docs/pretrained.md lists them."""

from dataclasses import dataclass, field

from model.settings import Settings, setting
from model.training.settings import Training

UNUSED = ("pool", "uniform_init", "clip", "muon", "sgd", "table_rate", "lazy_updates")
"""The trainer's settings that fine-tuning has no use for."""


@dataclass(frozen=True)
class PretrainedSettings(Settings):
    backbone: str = "google-t5/t5-small"
    """An encoder-decoder's name on Hugging Face, its folder, or an earlier run of this system."""
    dropout: bool = False
    """The backbone's own. It slows a CPU down, and a few epochs do not overfit."""
    length_penalty: float = 1.0
    consensus: float = setting(0.3)
    """What a candidate's likeness to the others counts for, beside its own probability."""
    training: Training = field(default_factory=Training)


_SMALL = PretrainedSettings().changed(
    batch_size=22,
    learning_rate=0.004,
    epochs=3,
    examples=40_000,
    least_steps=100,
    training_rows=60_000,
    validation_rows=1000,
)
PRESETS = {
    "small": _SMALL,
    "default": _SMALL.changed(dropout=True, epochs=10, examples=1_000_000, training_rows=300_000),
}
