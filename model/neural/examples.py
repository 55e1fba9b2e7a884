"""A split as arrays of numbers, and batches cut from it."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import torch

from model.inputs.ragged import Ragged
from model.inputs.streams import TARGET
from model.inputs.vocabulary import END, START
from model.neural.network import Batch
from model.training.batches import Batches


@dataclass(frozen=True)
class Examples(Batches):
    sources: dict[str, Ragged]
    targets: Ragged

    @classmethod
    def of(cls, lists: dict[str, Ragged]) -> "Examples":
        """From `Streams.numbered`. In generation there are no targets, so each is left empty."""
        rows = len(next(iter(lists.values())).lengths)
        empty = Ragged.of(np.zeros(0, np.uint8), np.zeros(rows, int))
        return cls(
            {name: lists[name] for name in lists if name != TARGET}, lists.get(TARGET, empty)
        )

    def save(self, folder: Path) -> None:
        for name, ragged in (self.sources | {TARGET: self.targets}).items():
            (folder / name).mkdir(parents=True)
            for part, array in ragged._asdict().items():
                np.save(folder / name / part, array)

    @classmethod
    def mapped(cls, folder: Path) -> "Examples":
        """What `save` wrote, in memory that the processes of one host share."""
        return cls.of(
            {
                own.name: Ragged(*(np.load(own / f"{part}.npy", "r") for part in Ragged._fields))
                for own in sorted(folder.iterdir())
            }
        )

    @cached_property
    def lengths(self) -> np.ndarray:
        """The number of tokens in each target, counting its `<end>`."""
        return self.targets.lengths + 1

    def batch(self, rows: np.ndarray, device: torch.device) -> Batch:
        def send(array: np.ndarray) -> torch.Tensor:
            tensor = torch.from_numpy(array)
            if device.type == "cuda":
                return tensor.pin_memory().to(device, non_blocking=True)
            return tensor.to(device)

        sources, filled = {}, {}
        for name, ragged in self.sources.items():
            matrix, mask = ragged.pad(rows)
            sources[name], filled[name] = send(matrix), send(np.flatnonzero(mask))
        tokens, mask = self.targets.pad(rows)
        previous = np.insert(tokens, 0, START, axis=1)
        following = np.insert(np.where(mask, tokens, END), tokens.shape[1], END, axis=1)
        real = np.flatnonzero(np.insert(mask, 0, True, axis=1))
        return Batch(sources, filled, send(previous), send(real), send(following.ravel()[real]))
