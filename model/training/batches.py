"""What the trainer asks of a split, and how an epoch is cut into batches."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
import torch


class Batches(ABC):
    """Examples, numbered from 0, of which any few can be made into a batch."""

    @property
    @abstractmethod
    def lengths(self) -> np.ndarray:
        """For each example, the target tokens that its loss is summed over. Cache it."""

    @abstractmethod
    def batch(self, rows: np.ndarray, device: torch.device) -> Any:
        """These examples, as the network's `forward` takes them."""

    def __len__(self) -> int:
        return len(self.lengths)

    def tokens(self, rows: np.ndarray) -> int:
        return int(self.lengths[rows].sum())

    def shuffled(self, size: int, pool: int, random: np.random.Generator) -> list[np.ndarray]:
        """An epoch's batches of about `size` rows. The rows of `pool` batches sort by length."""
        order = random.permutation(len(self))
        if pool > 1:
            pools = np.arange(len(self)) // (size * pool)
            order = order[np.lexsort((self.lengths[order], pools))]
        batches = np.array_split(order, -(-len(self) // size))
        return [batches[index] for index in random.permutation(len(batches))]

    def by_length(self, size: int) -> list[np.ndarray]:
        order = np.argsort(self.lengths, kind="stable")
        return np.array_split(order, -(-len(self) // size))
