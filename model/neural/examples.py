"""A split as arrays of numbers, and batches cut from it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import torch

from model.inputs.ragged import Ragged, split_lists
from model.inputs.vocabulary import END, START, StandIn, Tally, Vocabulary
from model.neural.network import Batch

TARGET = "target"


@dataclass(frozen=True)
class Examples:
    sources: dict[str, Ragged]
    targets: Ragged

    def __len__(self) -> int:
        return len(self.targets.offsets) - 1

    def tokens(self, rows: np.ndarray) -> int:
        """How many these rows' targets hold, each with its `<end>`."""
        offsets = self.targets.offsets
        return int((offsets[rows + 1] - offsets[rows] + 1).sum())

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

    def shuffled(self, size: int, pool: int, random: np.random.Generator) -> list[np.ndarray]:
        """An epoch's batches of about `size` rows. The rows of `pool` batches sort by length."""
        order = random.permutation(len(self))
        if pool > 1:
            pools = np.arange(len(self)) // (size * pool)
            order = order[np.lexsort((self.targets.lengths[order], pools))]
        batches = np.array_split(order, -(-len(self) // size))
        return [batches[index] for index in random.permutation(len(batches))]

    def by_length(self, size: int) -> list[np.ndarray]:
        order = np.argsort(self.targets.lengths, kind="stable")
        return np.array_split(order, -(-len(self) // size))


class Streams:
    """Shards of named lists, read once: first to count their tokens, then to number them."""

    def __init__(self, shards: Iterable[Mapping[str, pa.Array]]) -> None:
        self.parts: dict[str, list[tuple[Ragged, pa.Array | None]]] = {}
        for shard in shards:
            for name, column in shard.items():
                self.parts.setdefault(name, []).append(split_lists(column))
        self.source = self._tally(lambda name: name != TARGET)
        self.target = self._tally(lambda name: name == TARGET)

    def _tally(self, wanted: Callable[[str], bool]) -> Tally:
        parts = (part for name, parts in self.parts.items() if wanted(name) for part in parts)
        return Tally((ragged, distinct) for ragged, distinct in parts if distinct is not None)

    def examples(
        self, source: Vocabulary, target: Vocabulary, stand_in: StandIn | None = None
    ) -> Examples:
        """Number the tokens. This gives up the shards' memory as it goes, so it works once."""
        sides = {
            False: (source.numbers(self.source.distinct), iter(self.source.indices)),
            True: (target.numbers(self.target.distinct, stand_in), iter(self.target.indices)),
        }
        joined = {}
        for name in list(self.parts):
            numbers, indices = sides[name == TARGET]
            joined[name] = Ragged.join(
                [
                    ragged
                    if distinct is None
                    else ragged._replace(values=numbers[next(indices)][ragged.values])
                    for ragged, distinct in self.parts.pop(name)
                ]
            )
        rows = len(next(iter(joined.values())).lengths)
        targets = joined.pop(TARGET, None) or Ragged.of(np.zeros(0, np.uint8), np.zeros(rows, int))
        return Examples(joined, targets)
