"""Counts that add up across shards."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq


def write_tally(counter: Counter, keys: Mapping[str, pa.DataType], path: Path) -> None:
    """Store a counter whose keys are tuples of these columns, or plain values for one column."""
    rows = pa.array(counter, pa.struct(keys) if len(keys) > 1 else next(iter(keys.values())))
    columns = rows.flatten() if len(keys) > 1 else [rows]
    counts = pa.array(counter.values(), pa.int64())
    pq.write_table(pa.table([*columns, counts], [*keys, "count"]), path.with_suffix(".parquet"))


def tallies(folders: list[Path], *names: str) -> dict[str, list[Path]]:
    """Each named tally's file in each of the shards' folders."""
    return {name: [folder / f"{name}.parquet" for folder in folders] for name in names}
