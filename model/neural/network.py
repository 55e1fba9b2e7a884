"""What the trainer and the beam search ask of a network.

Shapes: B inputs, K hypotheses for each, T time steps, N real tokens, V target tokens.
"""

from abc import ABC, abstractmethod
from typing import NamedTuple

from torch import Tensor, nn

from model.decoding.beam import State


class Batch(NamedTuple):
    """Token ids, padded with 0. In generation it holds only `sources` and `filled`."""

    sources: dict[str, Tensor]
    """[B, longest] for each of the system's sources. Never narrower than 1."""
    filled: dict[str, Tensor]
    """For each source, the positions in its flattened form that are not padding."""
    previous: Tensor
    """[B, T]: `<start>`, then the target."""
    real: Tensor
    """[N]: the positions in the flattened `previous` that are not padding."""
    target: Tensor
    """[N]: the token that follows each of these, and so `<end>` at the last."""


class Network(nn.Module, ABC):
    @abstractmethod
    def loss(self, batch: Batch) -> Tensor:
        """The negative log-likelihood, summed over the batch's real tokens."""

    @abstractmethod
    def start(self, batch: Batch) -> State:
        """Encode the inputs."""

    @abstractmethod
    def step(self, state: State, tokens: Tensor) -> tuple[Tensor, State]:
        """Read tokens [B, K]. Give the next token's log-probabilities [B, K, V], newly made."""

    def trace(self, batch: Batch) -> tuple[Tensor, Tensor] | None:
        """p_gen [B, T] and the attention over the triples [B, T, E], if the network has them."""
        return None

    def forward(self, batch: Batch) -> Tensor:
        return self.loss(batch)
