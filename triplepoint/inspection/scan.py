"""Finding and fetching a few rows of large Parquet files.

Handing Arrow a Python value makes it import pandas, which takes longer than a whole look-up.
So comparisons here go through regular expressions, and positions come back through DLPack.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate, groupby
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.format.corpus import open_parquet, reading


def read_column(path: Path, name: str) -> pa.ChunkedArray:
    with reading(path):
        return open_parquet(path).read([name], use_threads=False)[name]


def read_rows(paths: list[Path], positions: Iterable[int]) -> list[pa.Table]:
    """The rows at `positions`, counted through `paths`. Only their row groups are read."""
    groups, sizes = [], []
    for path in paths:
        with reading(path):
            metadata = open_parquet(path).metadata
        groups += [(path, metadata, number) for number in range(metadata.num_row_groups)]
        sizes += [metadata.row_group(n).num_rows for n in range(metadata.num_row_groups)]
    starts = [0, *accumulate(sizes)]
    wanted = [(bisect_right(starts, position) - 1, int(position)) for position in positions]
    rows = {}
    for group, members in groupby(sorted(wanted), key=lambda pair: pair[0]):
        path, metadata, number = groups[group]
        with reading(path):
            table = open_parquet(path, metadata=metadata).read_row_group(number, use_threads=False)
        for _, position in members:
            # Concatenating copies the row, which frees the rest of its group.
            row = table.slice(position - starts[group], 1).to_batches()
            rows[position] = pa.Table.from_batches([pa.concat_batches(row)])
    return [rows[position] for _, position in wanted]


def where(mask: pa.ChunkedArray) -> np.ndarray:
    """The positions that are true."""
    if not len(mask):
        return np.empty(0, np.int64)
    return np.from_dlpack(pc.indices_nonzero(mask)).astype(np.int64)


def matching(column: pa.ChunkedArray, pattern: str, ignore_case: bool = False) -> np.ndarray:
    return where(pc.match_substring_regex(column, pattern, ignore_case=ignore_case))


def equal(column: pa.ChunkedArray, text: str, ignore_case: bool = False) -> np.ndarray:
    return matching(column, f"^{quote(text)}$", ignore_case)


def quote(text: str) -> str:
    """The pattern, in RE2's syntax, for exactly `text`."""
    return re.sub(r"[^A-Za-z0-9]", lambda match: f"\\x{{{ord(match[0]):x}}}", text)
