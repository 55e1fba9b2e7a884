"""Weights, and all else that an exact resume needs, as safetensors with a checksum."""

import json
import zlib
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn

from model.training.optimiser import Optimiser
from pipeline.errors import TriplepointError
from pipeline.runtime.files import replacing

BEST = "best.safetensors"
_OPTIMISER = "adam."
"""The prefix on the names of the optimiser's tensors, whichever optimiser it is."""


class DamagedWeightsError(TriplepointError):
    def __init__(self, path: Path, cause: object) -> None:
        super().__init__(
            f"{path} is damaged ({cause}). Copy the run again, or train into a new folder."
        )


@dataclass
class Position:
    """How far training has come. The batches and all random numbers follow from seed and step."""

    step: int = 0
    seconds: float = 0.0
    losses: list[float] = field(default_factory=list)
    """The validation loss after each epoch."""
    epochs: int = 0
    """The number of epochs that the learning rate's schedule is laid out for."""
    schedule_start: int = 0
    """The step at which that schedule began. A run that is given more epochs begins a new one."""


def save_weights(
    path: Path, network: nn.Module, position: Position, optimiser: Optimiser | None = None
) -> None:
    state = optimiser.state_dict() if optimiser else {}
    tensors = _weights(network) | {_OPTIMISER + name: tensor for name, tensor in state.items()}
    copies = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    metadata = {"position": json.dumps(asdict(position)), "crc32": _crc32(copies)}
    with replacing(path) as partial:
        partial.write_bytes(save(copies, metadata))


def load_weights(path: Path, network: nn.Module, optimiser: Optimiser | None = None) -> Position:
    """Fill the network and the optimiser in place."""
    tensors, position = read_weights(path)
    try:
        for name, tensor in _weights(network).items():
            tensor.detach().copy_(tensors.pop(name))
        if optimiser:
            optimiser.load_state_dict({n.removeprefix(_OPTIMISER): t for n, t in tensors.items()})
    except (RuntimeError, KeyError) as error:
        raise DamagedWeightsError(path, f"it does not fit the network: {error}") from error
    return position


def read_weights(path: Path) -> tuple[dict[str, Tensor], Position]:
    try:
        with safe_open(path, "pt") as file:
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            metadata = file.metadata()
        position = Position(**json.loads(metadata["position"]))
    except (SafetensorError, ValueError, KeyError, TypeError) as error:
        raise DamagedWeightsError(path, error) from error
    if "crc32" not in metadata:  # format 1
        matrices = (t for n, t in tensors.items() if t.ndim == 2 and not n.startswith(_OPTIMISER))
        if not all(matrix.any() and matrix.isfinite().all() for matrix in matrices):
            raise DamagedWeightsError(path, "a matrix is all zeros, or not finite")
    elif metadata["crc32"] != _crc32(tensors):
        raise DamagedWeightsError(path, "its checksum does not match")
    return tensors, position


def _crc32(tensors: Mapping[str, Tensor]) -> str:
    checksum = 0
    for name in sorted(tensors):
        checksum = zlib.crc32(tensors[name].flatten().view(torch.uint8).numpy().data, checksum)
    return f"{checksum:08x}"


def _weights(network: nn.Module) -> dict[str, Tensor]:
    """Weights that are tied to each other stand once, under their first name."""
    first: dict[int, tuple[str, Tensor]] = {}
    for name, tensor in network.state_dict(keep_vars=True).items():
        first.setdefault(id(tensor), (name, tensor))
    return dict(first.values())
