"""The settings of the training loop and its optimiser."""

import math
from dataclasses import dataclass
from typing import Self

from model.settings import Settings, setting

MOST_EPOCHS = 100
"""The most epochs that `least_steps` can lead to."""


@dataclass(frozen=True)
class Training(Settings):
    batch_size: int = setting(80, positive=True)
    """The examples of one step, shared between all processes."""
    pool: int = setting(4, positive=True)
    """How many batches are sorted by length together. More means less padding and less mixing."""
    epochs: int = setting(10, positive=True)
    examples: int = 20_000_000
    """Unless the user sets `epochs`, a large corpus gets just enough to see this many. 0: all."""
    least_steps: int = setting(0, formerly=0)
    """Unless the user sets `epochs`, a small corpus gets enough for this many steps.

    Early stopping waits for them too.
    """
    training_rows: int = setting(0, formerly=0)
    """Of a larger corpus, use only this many examples, evenly spread. 0: all."""
    patience: int = setting(3, positive=True)
    """Stop after this many epochs without a better validation loss."""
    validation_rows: int = setting(10_000, positive=True)
    seed: int = 0
    uniform_init: float = 0.0
    """Draw all first weights between minus and plus this. 0 keeps each layer's own."""
    mixed_precision: bool = True
    """Multiply in bfloat16, where the hardware does."""

    learning_rate: float = setting(2e-3, positive=True)
    constant_rate: bool = False
    """Otherwise the rate warms up, and falls to zero by the last step."""
    clip: float = 1.0
    """The greatest norm of the gradient, for a target token (with `sgd`, a text). 0: any."""
    l2: float = 0.0
    beta2: float = setting(0.99, below=1)
    """The decay of Adam's mean square."""
    muon: bool = False
    """Give each matrix an orthogonal update (Muon) in place of Adam's. Tables keep Adam."""
    sgd: bool = False
    """OpenNMT's recipe in place of Adam: plain steps on the loss of a text, at a halving rate."""
    table_rate: float = 5.0
    """How many times faster the embedding tables learn, since a batch meets few of their rows."""
    lazy_updates: bool = True
    """In a single process on a CPU, update only those rows of a table that the batch used."""

    def within_budget(self, rows: int) -> Self:
        """With the epochs that `examples` and `least_steps` give a corpus of so many rows."""
        rows = min(rows, self.training_rows or rows)
        enough = max(1, round(self.examples / rows)) if self.examples else self.epochs
        needed = math.ceil(self.least_steps / math.ceil(rows / self.batch_size))
        return self.changed(epochs=max(min(self.epochs, enough), min(needed, MOST_EPOCHS)))
