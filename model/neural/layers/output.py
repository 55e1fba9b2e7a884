"""The softmax over the target vocabulary, which at the paper's size is most of the arithmetic."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from model.inputs.vocabulary import SPECIALS, Vocabulary
from model.neural.settings import Architecture

CHUNK = 256
"""The tokens whose logits a CPU holds at once, so that the softmax finds them in its cache."""


class OutputLayer(nn.Module):
    """The projection to the vocabulary (W_y).

    Constant `offsets` [..., S] are added to the logits of the first S reserved tokens.

    In training on a CPU, the softmax's denominator is an unbiased estimate. It counts the batch's
    own tokens exactly, and each other token by chance, weighted by the inverse of that chance.
    """

    prior: Tensor
    chance: Tensor

    def __init__(
        self, size: int, vocabulary: Vocabulary, settings: Architecture, reserved: int = 0
    ) -> None:
        super().__init__()
        self.table = nn.Embedding(len(vocabulary), size)
        nn.init.normal_(self.table.weight, std=0.02)
        self.sampled = 0 < settings.samples < len(vocabulary) / 2
        counts = np.array(vocabulary.counts) + 1.0
        # A fixed bias, so that training starts from the tokens' frequencies.
        prior = np.log(counts / counts.sum()) if settings.frequency_bias else np.zeros_like(counts)
        chance = _chances(counts, settings.samples) if self.sampled else np.ones_like(counts)
        chance[: len(SPECIALS) + reserved] = 1
        self.register_buffer("prior", torch.tensor(prior, dtype=torch.float32), persistent=False)
        self.register_buffer("chance", torch.tensor(chance, dtype=torch.float32), persistent=False)

    def log_probabilities(self, hidden: Tensor, offsets: Tensor | None = None) -> Tensor:
        """The exact log-softmax [..., V], with no sampling."""
        return _logits(hidden, self.table.weight, self.prior, offsets).log_softmax(-1)

    def log_likelihood(
        self, hidden: Tensor, target: Tensor, offsets: Tensor | None = None
    ) -> Tensor:
        """The log-probability [N] of each target token [N]."""
        weight, bias = self.table.weight, self.prior
        if not (self.training and hidden.device.type == "cpu"):
            logits = _logits(hidden, weight, bias, offsets)
            return -functional.cross_entropy(logits, target, reduction="none")
        if self.sampled:
            chance = self.chance.index_fill(0, target, 1)
            drawn = (torch.rand_like(chance) < chance).nonzero()[:, 0]
            weight, bias = self.table(drawn), bias[drawn] - chance[drawn].log()
            target = torch.searchsorted(drawn, target)
        return _Likelihood.apply(hidden, weight, bias, target, offsets)


class _Likelihood(torch.autograd.Function):
    """The log-likelihood with its own backward pass, which reads the [N, V] logits fewer times."""

    @staticmethod
    def forward(
        ctx: Any,
        hidden: Tensor,
        weight: Tensor,
        bias: Tensor,
        target: Tensor,
        offsets: Tensor | None,
    ) -> Tensor:
        likelihood, errors = bias.new_empty(len(target)), []
        for start in range(0, len(target), CHUNK):
            part = slice(start, start + CHUNK)
            shift = offsets if offsets is None else offsets.expand(len(target), -1)[part]
            logits, wanted = _logits(hidden[part], weight, bias, shift), target[part, None]
            error = logits.softmax(1, dtype=bias.dtype)
            # The likeliest token gives the denominator: its probability cannot underflow.
            total = logits.amax(1) - error.amax(1).log()
            likelihood[part] = logits.gather(1, wanted)[:, 0] - total
            errors.append(error.scatter_(1, wanted, error.gather(1, wanted) - 1).to(logits.dtype))
        ctx.save_for_backward(hidden, weight, *errors)
        return likelihood

    @staticmethod
    def backward(ctx: Any, d_likelihood: Tensor) -> tuple[Tensor | None, ...]:
        hidden, weight, *errors = ctx.saved_tensors
        factor, dtype = -d_likelihood[:, None], errors[0].dtype
        # Transposed, the products that add up to it are a third quicker.
        d_weight, weight, d_hidden = weight.new_zeros(weight.T.shape), weight.to(dtype), []
        for error, scaled in zip(errors, (hidden * factor).to(dtype).split(CHUNK), strict=True):
            d_hidden.append(error @ weight)
            if dtype == d_weight.dtype:
                d_weight.addmm_(scaled.T, error)
            else:
                d_weight += scaled.T @ error
        return torch.cat(d_hidden) * factor, d_weight.T.contiguous(), None, None, None


def _logits(hidden: Tensor, weight: Tensor, bias: Tensor, offsets: Tensor | None) -> Tensor:
    logits = functional.linear(hidden, weight, bias)
    if offsets is not None:
        logits[..., len(SPECIALS) : len(SPECIALS) + offsets.shape[-1]] += offsets
    return logits


def _chances(counts: np.ndarray, samples: int) -> np.ndarray:
    """Each token's chance to be sampled. They grow with its count, and sum to about `samples`."""
    chances = (counts / counts.max()) ** 0.75
    for _ in range(20):
        chances *= samples / np.minimum(chances, 1).sum()
    return np.minimum(chances, 1)
