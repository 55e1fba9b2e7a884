"""What the networks that copy from their input share."""

import torch
from torch import Tensor
from torch.nn.functional import logsigmoid

NEVER = -1e9
"""A logit whose probability is exactly zero. Unlike -inf, it gives no NaN when all are masked."""


def mix(switch: Tensor, generated: Tensor, copied: Tensor) -> Tensor:
    """Mix generating and copying (Eq. 12), in logarithms. `switch` is the logit of p_gen."""
    return torch.logaddexp(logsigmoid(switch) + generated, logsigmoid(-switch) + copied)
