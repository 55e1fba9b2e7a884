"""Optimisers, and the schedule of their learning rate."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping

import torch
from torch import Tensor, nn
from torch.optim.adam import adam

from model.training.hardware import processes
from model.training.settings import Training

WARM_UP, COOL_DOWN = 0.02, 0.5
"""The shares of the steps over which the rate rises from zero, and falls back to it."""
MOMENTUM = 0.9
NARROWEST_MATRIX = 32
"""A narrower weight is a list of vectors, and Muon leaves it to Adam."""
SGD_STEADY = 8
"""The epochs before SGD starts to halve its rate, unless validation gets worse sooner."""


class Optimiser(ABC):
    """What the trainer asks of an optimiser."""

    def __init__(self, network: nn.Module, settings: Training) -> None:
        self.settings = settings
        self.parameters = {n: p for n, p in network.named_parameters() if p.requires_grad}

    def rate(self, step: int, steps: int, losses: list[float]) -> float:
        """The learning rate at `step`, from 0, of `steps`, after these validation losses."""
        peak = self.settings.learning_rate
        if self.settings.sgd:
            worse = [n + 1 for n in range(1, len(losses)) if losses[n] > losses[n - 1]]
            return peak / 2 ** max(0, len(losses) + 1 - min([SGD_STEADY, *worse]))
        if self.settings.constant_rate:
            return peak
        rising, falling = (step + 1) / (WARM_UP * steps), (steps - step) / (COOL_DOWN * steps)
        return peak * min(rising, 1, falling)

    @abstractmethod
    def step(self, rate: float, count: int) -> None:
        """Follow and clear the gradient of a loss summed over `count` tokens (for SGD, texts)."""

    @abstractmethod
    def state_dict(self) -> dict[str, Tensor]:
        """All that a resumed training needs."""

    @abstractmethod
    def load_state_dict(self, state: Mapping[str, Tensor]) -> None: ...


class TorchOptimiser(Optimiser):
    """One of `torch.optim`, on the mean loss: `TorchOptimiser(network, settings, Adadelta)`."""

    def __init__(
        self, network: nn.Module, settings: Training, make: Callable[..., torch.optim.Optimizer]
    ) -> None:
        super().__init__(network, settings)
        self.optimiser = make(list(self.parameters.values()))

    def step(self, rate: float, count: int) -> None:
        weights = [weight for weight in self.parameters.values() if weight.grad is not None]
        torch._foreach_div_([w.grad for w in weights if w.grad is not None], count)
        if self.settings.clip:
            nn.utils.clip_grad_norm_(weights, self.settings.clip)
        for group in self.optimiser.param_groups:
            group["lr"] = rate
        self.optimiser.step()
        self.optimiser.zero_grad()

    def state_dict(self) -> dict[str, Tensor]:
        by_weight = self.optimiser.state_dict()["state"].items()
        return {f"{n}.{kind}": tensor for n, own in by_weight for kind, tensor in own.items()}

    def load_state_dict(self, state: Mapping[str, Tensor]) -> None:
        by_weight: dict[int, dict[str, Tensor]] = {}
        for name, tensor in state.items():
            number, _, kind = name.partition(".")
            by_weight.setdefault(int(number), {})[kind] = tensor
        self.optimiser.load_state_dict(self.optimiser.state_dict() | {"state": by_weight})


class TunedOptimiser(Optimiser):
    """Fused Adam, Muon or SGD, with a rate and lazy updates of their own for embedding tables."""

    def __init__(self, network: nn.Module, settings: Training) -> None:
        super().__init__(network, settings)
        on_cpu = all(weight.is_cpu for weight in self.parameters.values())
        lazy = settings.lazy_updates and on_cpu and processes()[1] == 1
        self.tables = set()
        for name, module in network.named_modules():
            if isinstance(module, nn.Embedding):
                module.sparse = lazy and not settings.sgd
                self.tables.add(f"{name}.weight")
        self.matrices = {
            name
            for name, weight in self.parameters.items()
            if settings.muon and weight.ndim == 2 and min(weight.shape) >= NARROWEST_MATRIX
        } - self.tables
        self.state: dict[str, Tensor] = {}
        for name, parameter in () if settings.sgd else self.parameters.items():
            self.state[f"mean.{name}"] = torch.zeros_like(parameter)
            self.state[f"square.{name}"] = torch.zeros_like(parameter)
            self.state[f"steps.{name}"] = torch.zeros((), device=parameter.device)
            if name in self.tables:
                self.state[f"idle.{name}"] = parameter.new_zeros(len(parameter), 1)

    @torch.no_grad()
    def step(self, rate: float, count: int) -> None:
        gradients, rows = {}, {}
        for name, parameter in self.parameters.items():
            if (gradient := parameter.grad) is not None:
                if gradient.is_sparse:
                    gradient = gradient.coalesce()
                    rows[name], gradient = gradient.indices()[0], gradient.values()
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
        for name in self.matrices & gradients.keys():
            self._muon(name, gradients.pop(name), rate, scale)
        table_rate = rate * self.settings.table_rate
        for name in rows:
            self._update_rows(name, rows[name], gradients.pop(name), table_rate, scale)
        for tables, speed in ((False, rate), (True, table_rate)):
            group = [
                (self.parameters[name], gradient, *self._moments(name))
                for name, gradient in gradients.items()
                if (name in self.tables) == tables
            ]
            self._adam(group, speed, MOMENTUM, scale)

    def state_dict(self) -> dict[str, Tensor]:
        return self.state

    def load_state_dict(self, state: Mapping[str, Tensor]) -> None:
        for name, tensor in self.state.items():
            tensor.copy_(state[name])

    def _muon(self, name: str, gradient: Tensor, rate: float, scale: Tensor | None) -> None:
        """Nesterov's momentum, made orthogonal, and scaled to the size of a step of Adam."""
        gradient = gradient if scale is None else gradient / scale
        mean = self.state[f"mean.{name}"].lerp_(gradient, 1 - MOMENTUM)
        update = _orthogonal(gradient.lerp_(mean, MOMENTUM))
        self.parameters[name].sub_(update, alpha=rate * 0.2 * max(update.shape) ** 0.5)

    def _update_rows(
        self, name: str, rows: Tensor, gradient: Tensor, rate: float, scale: Tensor | None
    ) -> None:
        """Move these rows as far as dense Adam would, over this step and the idle ones after it.

        Momentum only spreads a gradient over later steps, so it is left out. The mean square
        catches up on the decay of the steps that the row has missed.
        """
        table, idle = self.parameters[name], self.state[f"idle.{name}"]
        _, squares, steps = self._moments(name)
        part = table.index_select(0, rows)
        square = squares.index_select(0, rows).mul_(self.settings.beta2 ** idle[rows])
        self._adam([(part, gradient, torch.zeros_like(part), square, steps)], rate, 0.0, scale)
        idle.add_(1).index_fill_(0, rows, 0)
        table.index_copy_(0, rows, part)
        squares.index_copy_(0, rows, square)

    def _moments(self, name: str) -> tuple[Tensor, ...]:
        return tuple(self.state[f"{kind}.{name}"] for kind in ("mean", "square", "steps"))

    def _adam(
        self, group: list[tuple[Tensor, ...]], rate: float, momentum: float, scale: Tensor | None
    ) -> None:
        weights, gradients, means, squares, steps = ([t[i] for t in group] for i in range(5))
        adam(
            *(weights, gradients, means, squares, [], steps),
            fused=True,
            grad_scale=scale,
            amsgrad=False,
            beta1=momentum,
            beta2=self.settings.beta2,
            lr=rate,
            weight_decay=self.settings.l2,
            eps=1e-8,
            maximize=False,
        )


def _orthogonal(matrix: Tensor) -> Tensor:
    """The matrix with its singular values near 1, by Newton-Schulz steps.

    `torch.optim.Muon` takes the same steps in bfloat16, which most CPUs only emulate.
    """
    if len(matrix) > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(4):
        gram = matrix @ matrix.T
        polynomial = torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
        matrix = torch.addmm(matrix, polynomial, matrix, beta=3.4445)
    return matrix
