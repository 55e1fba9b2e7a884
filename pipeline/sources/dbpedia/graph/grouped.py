"""Tables sorted by an entity's number, from which a worker maps only the rows that it needs."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

if TYPE_CHECKING:
    from duckdb import DuckDBPyRelation

_BATCH_ROWS = 1 << 19


def write_grouped(relation: "DuckDBPyRelation", keys: int, path: Path) -> None:
    """Store rows sorted by their column `id`, a number below `keys`."""
    reader = relation.to_arrow_reader(_BATCH_ROWS)
    starts = np.zeros(keys + 1, np.int64)
    with pa.ipc.new_file(str(path.with_suffix(".arrow")), reader.schema) as writer:
        for batch in reader:
            writer.write_batch(batch)
            ids, counts = np.unique(batch["id"].to_numpy(), return_counts=True)
            starts[ids + 1] += counts
    np.save(path.with_suffix(".npy"), starts.cumsum())


class Grouped:
    def __init__(self, path: Path) -> None:
        self._starts = np.load(path.with_suffix(".npy"), mmap_mode="r")
        file = pa.ipc.open_file(pa.memory_map(str(path.with_suffix(".arrow"))))
        self._schema = file.schema
        self._batches = [file.get_batch(index) for index in range(file.num_record_batches)]
        self._first_rows = np.cumsum([0, *map(len, self._batches)])

    def sizes(self, ids: np.ndarray) -> np.ndarray:
        return self._starts[ids + 1] - self._starts[ids]

    def take(self, ids: np.ndarray, columns: list[str] | None = None) -> pa.Table:
        """All the rows of `ids`, which are distinct and ascending."""
        sizes = self.sizes(ids)
        rows = np.arange(sizes.sum()) + np.repeat(self._starts[ids] - sizes.cumsum() + sizes, sizes)
        parts = np.split(rows, np.searchsorted(rows, self._first_rows[1:-1]))
        names = columns or self._schema.names
        batches = [
            batch.select(names).take(part - first)
            for batch, part, first in zip(self._batches, parts, self._first_rows, strict=False)
        ]
        return pa.Table.from_batches(batches, pa.schema(map(self._schema.field, names)))

    def table(self) -> pa.Table:
        return pa.Table.from_batches(self._batches, self._schema)
