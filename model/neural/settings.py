"""The settings of a neural system, and the presets. docs/training.md lists them."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

from pipeline.errors import TriplepointError


@dataclass(frozen=True)
class Settings:
    size: int = 500
    """The paper's m."""
    embedding_size: int = 500
    layers: int = 1
    """For the systems that stack them. The paper's decoder has one."""
    dropout: float = 0.1
    target_tokens: int = 17_000
    """The paper's |X|."""
    choose_form: bool = True
    """Add to Eq. 9's scores a learnt score for each of the Q ranks, read from Eq. 7."""
    least_count: int = 2
    """A token seen less often in training is `<rare>`."""

    batch_size: int = 80
    """Over all processes."""
    pool: int = 4
    """Batches whose examples are sorted by length together: less padding, and less mixing."""
    learning_rate: float = 2e-3
    muon: bool = False
    """Give each matrix an orthogonal update (Muon) in place of Adam's. Tables keep Adam."""
    sgd: bool = False
    """OpenNMT's recipe in place of Adam: plain steps on the loss of a text, at a halving rate."""
    table_rate: float = 5.0
    """How many times faster the embedding tables learn, since a batch meets few of their rows."""
    l2: float = 0.0
    clip: float = 1.0
    """The greatest norm of the gradient, for a target token (with `sgd`, a text). 0: any."""
    samples: int = 1024
    """Tokens drawn for the sampled softmax on a CPU. 0 computes the whole softmax."""
    epochs: int = 10
    examples: int = 20_000_000
    """Unless the user sets `epochs`, a large corpus gets just enough to see this many. 0: all."""
    patience: int = 3
    """Stop after this many epochs without a better validation loss."""
    validation_rows: int = 10_000
    seed: int = 0

    length_penalty: float = 1.15
    """The beam ranks finished summaries by log-probability over length to this power."""
    repeat: int = 3
    """The beam writes no run of this many tokens twice. 0 allows any."""

    paper: bool = False
    """Batch norm, uniform first weights, a constant rate, and no banned token."""


PRESETS = {
    "default": Settings(),
    "paper": Settings(
        paper=True,
        choose_form=False,
        dropout=0.0,
        least_count=1,
        pool=1,
        learning_rate=5e-5,
        table_rate=1.0,
        l2=0.05,
        clip=0.0,
        samples=0,
        epochs=100,
        examples=0,
        patience=5,
        length_penalty=0.0,
        repeat=0,
    ),
    "small": Settings(
        size=256,
        embedding_size=128,
        dropout=0.0,
        target_tokens=10_000,
        batch_size=32,
        learning_rate=4e-3,
        epochs=10,
        examples=140_000,
        validation_rows=1000,
    ),
}
PAPER_BIOGRAPHIES_TOKENS = 15_000

_POSITIVE = {
    *("size", "embedding_size", "layers", "target_tokens", "least_count", "batch_size", "pool"),
    *("learning_rate", "epochs", "patience", "validation_rows"),
}


def changed(settings: Settings, changes: Mapping[str, Any]) -> Settings:
    """The settings with the user's own in place, each checked."""
    known = asdict(settings)
    for name, value in changes.items():
        if name not in known:
            raise TriplepointError(f"There is no setting {name!r}. Choose from {', '.join(known)}.")
        if wanted := _objection(name, value, known[name]):
            raise TriplepointError(f"The setting {name} must be {wanted}, not {value!r}.")
    return replace(settings, **changes)


def _objection(name: str, value: object, usual: object) -> str | None:
    if isinstance(usual, bool):
        return None if isinstance(value, bool) else "true or false"
    if not isinstance(usual, int | float):
        return None
    kind = "whole number" if isinstance(usual, int) else "number"
    fits = isinstance(value, int) or isinstance(usual, float)
    if isinstance(value, bool) or not (
        fits and isinstance(value, int | float) and 0 <= value < 2**32
    ):
        return f"a {kind} that is not negative"
    if name in _POSITIVE and not value:
        return f"a {kind} above 0"
    if name in ("certainty", "least_copy", "forget") and value > 1:
        return "at most 1"
    return "below 1" if name == "dropout" and value >= 1 else None
