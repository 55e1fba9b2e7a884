"""From shards of token lists to flat arrays of numbers, reading each shard once."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

import numpy as np
import pyarrow as pa

from model.inputs.ragged import Ragged, split_lists
from model.inputs.vocabulary import StandIn, TokenCounts, Vocabulary
from pipeline.format.corpus import CorpusFolder
from pipeline.runtime.progress import Progress

TARGET = "target"
"""The name of the decoder's token lists. Lists under any other name are the encoder's."""


def evenly_spread(
    corpus: CorpusFolder, split: str, columns: Sequence[str], most: int = 0
) -> Iterator[pa.Table]:
    """A split's shards, with only `most` rows in all if that is not 0. It reports its progress."""
    rows = corpus.manifest.splits[split]
    progress = Progress(f"Reading {split}", rows, "examples")
    for table in corpus.tables(split, list(columns)):
        if 0 < most < rows:
            places = np.arange(progress.done, progress.done + len(table))
            if len(kept := np.flatnonzero(places * most % rows < most)):
                yield table.take(kept)
        else:
            yield table
        progress.advance(len(table))


class Streams:
    """Shards of named lists. Their tokens are first counted, and then numbered."""

    def __init__(self, shards: Iterable[Mapping[str, pa.Array]]) -> None:
        self.parts: dict[str, list[tuple[Ragged, pa.Array | None]]] = {}
        for shard in shards:
            for name, column in shard.items():
                self.parts.setdefault(name, []).append(split_lists(column))
        self.source = self._tally(lambda name: name != TARGET)
        self.target = self._tally(lambda name: name == TARGET)

    def _tally(self, wanted: Callable[[str], bool]) -> TokenCounts:
        parts = (part for name, parts in self.parts.items() if wanted(name) for part in parts)
        return TokenCounts((ragged, distinct) for ragged, distinct in parts if distinct is not None)

    def numbered(
        self, source: Vocabulary, target: Vocabulary, stand_in: StandIn | None = None
    ) -> dict[str, Ragged]:
        """Replace each token with its id. This frees the shards as it goes, so it works once."""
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
        return joined
