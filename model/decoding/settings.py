"""The settings of the beam search that a run records. The beam's width is chosen at each call."""

from dataclasses import dataclass

from model.settings import Settings


@dataclass(frozen=True)
class Decoding(Settings):
    length_penalty: float = 1.15
    """The beam ranks finished summaries by log-probability over length to this power."""
    repeat: int = 3
    """The beam writes no run of this many tokens twice. 0 allows any."""
    constrained: bool = True
    """The beam writes no token that would read as no text, such as `<rare>` or a placeholder
    that the input cannot fill."""
