"""Finding phrases in many lists of tokens at once, and putting one token in the place of each."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.inputs.ragged import Ragged, each_distinct, filtered, relist


class Phrases(NamedTuple):
    """Texts to look for, each in one row, and the tokens that take their places."""

    rows: np.ndarray
    texts: pa.Array
    tokens: pa.Array


def replace_phrases(lists: pa.Array, wanted: Sequence[Phrases]) -> pa.Array:
    """Of occurrences that overlap, the longest is replaced, or else that of the first phrase."""
    tokens = lists.flatten()
    rows, texts, new = zip(*wanted, strict=True)
    phrase, starts, lengths = _occurrences(lists, np.concatenate(rows), pa.concat_arrays(texts))

    rank, covered = _runs(starts, lengths)
    winner = np.full(len(tokens), len(starts))
    np.minimum.at(winner, covered, rank)
    wins = np.bincount(rank, winner[covered] == rank, len(starts)) == lengths

    choice, kept = np.arange(len(tokens)), np.ones(len(tokens), bool)
    kept[covered[wins[rank]]] = False
    kept[starts[wins]], choice[starts[wins]] = True, len(tokens) + phrase[wins]
    return filtered(relist(lists, pa.concat_arrays([tokens, *new]).take(choice)), kept)


def _occurrences(lists: pa.Array, rows: np.ndarray, texts: pa.Array) -> np.ndarray:
    """[3, n]: which text stands in its row, from which token, and for how many. Longest first.

    Whole tokens must spell the text without its spaces, so it needs no tokeniser.
    """
    tokens, owner = lists.flatten(), np.asarray(pc.list_parent_indices(lists))
    wanted = pa.table({"row": rows, "start": _start(texts), "n": np.arange(len(rows))})
    written = pa.table({"row": owner, "start": _start(tokens), "at": np.arange(len(tokens))})
    written = written.filter(pc.is_in(written["start"], pc.unique(wanted["start"])))
    pairs = wanted.join(written, ["row", "start"], join_type="inner", use_threads=False)
    text, at = pairs["n"].to_numpy(), pairs["at"].to_numpy()

    given, sought = _bytes(tokens), _bytes(pc.replace_substring(texts, " ", ""))
    sizes = sought.lengths[text]
    stop = np.searchsorted(given.offsets, given.offsets[at] + sizes).clip(max=len(tokens))
    fits = (given.offsets[stop] - given.offsets[at] == sizes) & (owner[stop - 1] == owner[at])
    text, at, stop, sizes = (array[fits] for array in (text, at, stop, sizes))
    pair, here = _runs(given.offsets[at], sizes)
    differs = given.values[here] != sought.values[_runs(sought.offsets[text], sizes)[1]]
    order = np.lexsort((at, text, at - stop))
    return np.stack([text, at, stop - at])[:, order[~np.isin(order, pair[differs])]]


def _start(strings: pa.Array) -> pa.Array:
    """The letters and digits before the first mark or space, or else that mark."""
    pattern = r"^(?P<start>[\pL\pN]+|.)"
    return each_distinct(strings, lambda some: pc.struct_field(pc.extract_regex(some, pattern), 0))


def _bytes(strings: pa.Array) -> Ragged:
    [joined] = pc.binary_join(pa.ListArray.from_arrays([0, len(strings)], strings), "")
    return Ragged.of(
        np.frombuffer(joined.as_buffer(), np.uint8), np.asarray(pc.binary_length(strings))
    )


def _runs(starts: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each position that the runs cover: its run's number, and the position."""
    run = np.repeat(np.arange(len(starts)), lengths)
    return run, np.arange(len(run)) + (starts - lengths.cumsum() + lengths)[run]
