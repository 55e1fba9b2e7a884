"""The softmax over the target vocabulary, which at the paper's size is most of the arithmetic."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from model.neural.settings import Settings
from model.neural.vocabulary import SPECIALS, Vocabulary


class OutputLayer(nn.Module):
    """W_y. `offsets` [..., S] are added to the logits of the first S = `reserved` reserved tokens.

    In training on a CPU, the softmax's denominator is an unbiased estimate. It counts the batch's
    own tokens exactly, and each other token by chance, weighted by the inverse of that chance.
    """

    prior: Tensor
    chance: Tensor

    def __init__(
        self, size: int, vocabulary: Vocabulary, settings: Settings, reserved: int = 0
    ) -> None:
        super().__init__()
        self.table = nn.Embedding(len(vocabulary), size)
        nn.init.normal_(self.table.weight, std=0.02)
        self.reserved = slice(len(SPECIALS), len(SPECIALS) + reserved)
        self.sampled = 0 < settings.samples < len(vocabulary) / 2
        counts = np.array(vocabulary.counts) + 1.0
        # A fixed bias, so that training starts from the tokens' frequencies.
        prior = np.zeros_like(counts) if settings.paper else np.log(counts / counts.sum())
        chance = _chances(counts, settings.samples) if self.sampled else np.ones_like(counts)
        chance[: self.reserved.stop] = 1
        self.register_buffer("prior", torch.tensor(prior, dtype=torch.float32), persistent=False)
        self.register_buffer("chance", torch.tensor(chance, dtype=torch.float32), persistent=False)

    def log_probabilities(self, hidden: Tensor, offsets: Tensor | None = None) -> Tensor:
        """[..., V], exactly."""
        return self._logits(hidden, self.table.weight, self.prior, offsets).log_softmax(-1)

    def log_likelihood(
        self, hidden: Tensor, target: Tensor, offsets: Tensor | None = None
    ) -> Tensor:
        """The log-probability [N] of each target token [N]."""
        weight, bias = self.table.weight, self.prior
        if self.training and self.sampled and hidden.device.type == "cpu":
            chance = self.chance.index_fill(0, target, 1)
            drawn = (torch.rand_like(chance) < chance).nonzero()[:, 0]
            weight, bias = self.table(drawn), bias[drawn] - chance[drawn].log()
            target = torch.searchsorted(drawn, target)
        logits = self._logits(hidden, weight, bias, offsets)
        return -functional.cross_entropy(logits, target, reduction="none")

    def _logits(
        self, hidden: Tensor, weight: Tensor, bias: Tensor, offsets: Tensor | None
    ) -> Tensor:
        logits = functional.linear(hidden, weight, bias)
        if offsets is not None:
            logits[..., self.reserved] += offsets
        return logits


def _chances(counts: np.ndarray, samples: int) -> np.ndarray:
    """Chances that grow with the count, are at most 1, and add up to about `samples`."""
    chances = (counts / counts.max()) ** 0.75
    for _ in range(20):
        chances *= samples / np.minimum(chances, 1).sum()
    return np.minimum(chances, 1)
