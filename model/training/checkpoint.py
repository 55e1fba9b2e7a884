"""Weights, and all else that an exact resume needs, as safetensors."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn

from model.training.optimiser import Optimiser
from pipeline.errors import TriplepointError
from pipeline.runtime.files import replacing

BEST = "best.safetensors"
LATEST = "latest.safetensors"
_OPTIMISER = "adam."
"""Opens the names of the optimiser's tensors, whichever optimiser it is."""


@dataclass
class Position:
    """How far training has come. The batches and all random numbers follow from seed and step."""

    step: int = 0
    seconds: float = 0.0
    losses: list[float] = field(default_factory=list)
    """The validation loss after each epoch."""


def save_weights(
    path: Path, network: nn.Module, position: Position, optimiser: Optimiser | None = None
) -> None:
    state = optimiser.state_dict() if optimiser else {}
    tensors = _weights(network) | {_OPTIMISER + name: tensor for name, tensor in state.items()}
    copies = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    with replacing(path) as partial:
        partial.write_bytes(save(copies, {"position": json.dumps(asdict(position))}))


def load_weights(path: Path, network: nn.Module, optimiser: Optimiser | None = None) -> Position:
    """Fill the network and the optimiser in place."""
    try:
        with safe_open(path, "pt") as file:
            for name, tensor in _weights(network).items():
                tensor.detach().copy_(file.get_tensor(name))
            if optimiser:
                names = [name for name in file.keys() if name.startswith(_OPTIMISER)]  # noqa: SIM118
                state = {name.removeprefix(_OPTIMISER): file.get_tensor(name) for name in names}
                optimiser.load_state_dict(state)
            return Position(**json.loads(file.metadata()["position"]))
    except (SafetensorError, RuntimeError, KeyError) as error:
        raise TriplepointError(
            f"{path} is damaged ({error}). Copy the run again, or train into a new folder."
        ) from error


def _weights(network: nn.Module) -> dict[str, Tensor]:
    """Weights that are tied to each other stand once, under their first name."""
    first: dict[int, tuple[str, Tensor]] = {}
    for name, tensor in network.state_dict(keep_vars=True).items():
        first.setdefault(id(tensor), (name, tensor))
    return dict(first.values())
