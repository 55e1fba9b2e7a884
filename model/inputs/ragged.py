"""Lists of numbers of unequal length, held flat, so that no step costs Python work per token."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa


class Ragged(NamedTuple):
    values: np.ndarray
    offsets: np.ndarray
    """Row i is `values[offsets[i] : offsets[i + 1]]`."""

    @classmethod
    def of(cls, values: np.ndarray, lengths: Sequence[int] | np.ndarray) -> "Ragged":
        return cls(values, np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)]))

    @classmethod
    def join(cls, parts: Sequence["Ragged"]) -> "Ragged":
        values = np.concatenate([part.values for part in parts])
        return cls.of(values, np.concatenate([part.lengths for part in parts]))

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.offsets)

    def pad(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """These rows as a matrix padded with 0, and a mask of its real entries."""
        starts = self.offsets[rows, None]
        lengths = self.offsets[rows + 1, None] - starts
        columns = np.arange(lengths.max(initial=1))
        filled = columns < lengths
        matrix = np.zeros(filled.shape, np.int64)
        matrix[filled] = self.values[(starts + columns)[filled]]
        return matrix, filled


def combine_chunks(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    if not isinstance(column, pa.ChunkedArray):
        return column
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def each_distinct(strings: pa.Array, change: Callable[[pa.Array], pa.Array]) -> pa.Array:
    encoded = strings.dictionary_encode()
    return change(encoded.dictionary).take(encoded.indices)


def relist(lists: pa.ListArray, values: pa.Array) -> pa.ListArray:
    """Lists as long as `lists`, with `values` in the place of `lists.flatten()`."""
    offsets = lists.offsets.to_numpy()
    return pa.ListArray.from_arrays(offsets - offsets[0], values)


def filtered(lists: pa.ListArray, kept: np.ndarray) -> pa.ListArray:
    """The lists with only those values that `kept` marks in `lists.flatten()`."""
    offsets, before = lists.offsets.to_numpy(), np.r_[0, kept.cumsum()].astype(np.int32)
    return pa.ListArray.from_arrays(before[offsets - offsets[0]], lists.flatten().filter(kept))


def split_lists(column: pa.Array | pa.ChunkedArray) -> tuple[Ragged, pa.Array | None]:
    """Lists of numbers as they are, or lists of strings as indices into their distinct strings."""
    lists = combine_chunks(column)
    values, distinct = lists.flatten(), None
    if pa.types.is_string(values.type) or pa.types.is_large_string(values.type):
        encoded = values.dictionary_encode()
        values, distinct = encoded.indices, encoded.dictionary.cast(pa.large_string())
    numbers = values.to_numpy()
    if distinct is not None:
        numbers = numbers.astype(np.min_scalar_type(len(distinct)))
    return Ragged.of(numbers, np.diff(lists.offsets.to_numpy())), distinct
