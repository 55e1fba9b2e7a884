"""Weights, and all else that an exact resume needs, as safetensors."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from pipeline.errors import TriplepointError
from pipeline.runtime.files import replacing

BEST = "best.safetensors"
LATEST = "latest.safetensors"


@dataclass
class Position:
    """How far training has come. The batches and all random numbers follow from seed and step."""

    step: int = 0
    seconds: float = 0.0
    losses: list[float] = field(default_factory=list)
    """The validation loss after each epoch."""


def save_tensors(path: Path, tensors: Mapping[str, Tensor], position: Position) -> None:
    copies = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    with replacing(path) as partial:
        partial.write_bytes(save(copies, {"position": json.dumps(asdict(position))}))


def load_tensors(path: Path, tensors: Mapping[str, Tensor]) -> Position:
    """Fill `tensors` in place."""
    try:
        with safe_open(path, "pt") as file:
            for name, tensor in tensors.items():
                tensor.detach().copy_(file.get_tensor(name))
            return Position(**json.loads(file.metadata()["position"]))
    except (SafetensorError, RuntimeError) as error:
        raise TriplepointError(
            f"{path} is damaged ({error}). Copy the run again, or train into a new folder."
        ) from error
