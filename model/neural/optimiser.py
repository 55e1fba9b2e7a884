"""Fused Adam, or SGD. A table with a sparse gradient is updated only in the batch's rows."""

import torch
from torch import Tensor, nn
from torch.optim.adam import adam

from model.neural.settings import Settings

WARM_UP, COOL_DOWN = 0.02, 0.5
"""The shares of the steps over which the rate rises from zero, and falls back to it."""
SGD_STEADY = 8
"""The epochs before SGD starts to halve its rate, unless validation gets worse sooner."""


def rate(settings: Settings, step: int, steps: int, losses: list[float]) -> float:
    """The learning rate at `step`, counted from 0, of `steps`, after these validation losses."""
    if settings.sgd:
        worse = [epoch + 1 for epoch in range(1, len(losses)) if losses[epoch] > losses[epoch - 1]]
        return settings.learning_rate / 2 ** max(0, len(losses) + 1 - min([SGD_STEADY, *worse]))
    if settings.paper:
        return settings.learning_rate
    rising, falling = (step + 1) / (WARM_UP * steps), (steps - step) / (COOL_DOWN * steps)
    return settings.learning_rate * min(rising, 1, falling)


class Optimiser:
    def __init__(self, network: nn.Module, settings: Settings, lazy: bool) -> None:
        self.settings = settings
        self.parameters = dict(network.named_parameters())
        self.tables = set()
        for name, module in network.named_modules():
            if isinstance(module, nn.Embedding):
                module.sparse = lazy and not settings.sgd
                self.tables.add(f"{name}.weight")
        self.state: dict[str, Tensor] = {}
        for name, parameter in () if settings.sgd else self.parameters.items():
            self.state[f"mean.{name}"] = torch.zeros_like(parameter)
            self.state[f"square.{name}"] = torch.zeros_like(parameter)
            self.state[f"steps.{name}"] = torch.zeros((), device=parameter.device)

    @torch.no_grad()
    def step(self, rate: float, count: int) -> None:
        """Follow and clear the gradient of a loss summed over `count` tokens (for SGD, texts)."""
        gradients, rows = {}, {}
        for name, parameter in self.parameters.items():
            if (gradient := parameter.grad) is not None:
                if gradient.is_sparse:
                    rows[name], gradient = _by_row(gradient)
                gradients[name], parameter.grad = gradient.contiguous(), None
        # The fused kernel divides the gradients by this as it reads them.
        scale = None
        if self.settings.clip:
            norm = nn.utils.get_total_norm(list(gradients.values()))
            scale = (norm / (self.settings.clip * count)).clamp(min=1).float()
        if self.settings.sgd:
            for name, gradient in gradients.items():
                factor = rate / count / (1 if scale is None else scale)
                self.parameters[name].sub_(gradient * factor)
            return
        for tables, times in ((False, 1), (True, self.settings.table_rate)):
            group = {name: g for name, g in gradients.items() if (name in self.tables) == tables}
            self._adam(group, rows, rate * times, scale)

    def _adam(
        self,
        gradients: dict[str, Tensor],
        rows: dict[str, Tensor],
        rate: float,
        scale: Tensor | None,
    ) -> None:
        wholes = {
            name: (self.parameters[name], self.state[f"mean.{name}"], self.state[f"square.{name}"])
            for name in gradients
        }
        parts = {
            name: [t.index_select(0, rows[name]) for t in tensors] if name in rows else tensors
            for name, tensors in wholes.items()
        }
        parameters, means, squares = ([part[i] for part in parts.values()] for i in range(3))
        steps = [self.state[f"steps.{name}"] for name in gradients]
        adam(
            parameters,
            list(gradients.values()),
            means,
            squares,
            [],
            steps,
            fused=True,
            grad_scale=scale,
            amsgrad=False,
            beta1=0.9,
            beta2=0.999 if self.settings.paper else 0.99,
            lr=rate,
            weight_decay=self.settings.l2,
            eps=1e-8,
            maximize=False,
        )
        for name in rows.keys() & gradients.keys():
            for whole, part in zip(wholes[name], parts[name], strict=True):
                whole.index_copy_(0, rows[name], part)


def _by_row(gradient: Tensor) -> tuple[Tensor, Tensor]:
    """The distinct rows of a sparse gradient, and the sum for each."""
    gradient = gradient.coalesce()
    return gradient.indices()[0], gradient.values()
