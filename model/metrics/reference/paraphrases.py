"""The part of METEOR's paraphrase table that can match in some texts."""

import gzip
import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

_PLAIN_WORD = re.compile("[a-z]+")


def write_possible_paraphrases(table: Path, texts: Iterable[str], out: Path) -> None:
    """Copy the entries of `table` of which both phrases may occur in the lowercased `texts`."""
    sieve = _Sieve(texts)
    blocks = pyarrow.csv.open_csv(
        table,
        pyarrow.csv.ReadOptions(column_names=["line"], block_size=1 << 24, use_threads=False),
        pyarrow.csv.ParseOptions(delimiter="\t", quote_char=False, ignore_empty_lines=False),
        pyarrow.csv.ConvertOptions(column_types={"line": pa.string()}, check_utf8=False),
    )
    lines = pa.array([], pa.string())
    with gzip.open(out, "wt", 0, "utf-8", newline="\n") as file:
        for block in blocks:
            # An entry is three lines: a probability and two phrases.
            lines = pa.concat_arrays([lines, block.column(0)])
            whole = len(lines) // 3 * 3
            starts = np.arange(0, whole, 3)
            for phrase in (1, 2):
                starts = starts[sieve.passes(lines.take(starts + phrase))]
            kept = lines.take((starts[:, None] + np.arange(3)).ravel())
            file.write("\n".join([*kept.to_pylist(), ""]))
            lines = lines[whole:]


class _Sieve:
    """Filters out a phrase with a word, or two words in a row, that no text has.

    It judges only words of plain letters, since METEOR's normaliser may respell the others.
    """

    def __init__(self, texts: Iterable[str]) -> None:
        words = pa.array(_PLAIN_WORD.findall(" ".join(texts)), pa.string()).dictionary_encode()
        self.words = words.dictionary
        self.pairs = pa.array(np.unique(self._pairs(words.indices.to_numpy())))

    def passes(self, phrases: pa.Array) -> np.ndarray:
        distinct = phrases.dictionary_encode()
        split = pc.split_pattern(distinct.dictionary, " ")
        words, owners = split.flatten(), split.value_parent_indices().to_numpy()
        plain = np.asarray(pc.ascii_is_alpha(words))
        numbers = pc.index_in(words, self.words).fill_null(-1).to_numpy()
        known = np.asarray(pc.is_in(self._pairs(numbers), self.pairs))
        passing = np.ones(len(split), bool)
        passing[owners[plain & (numbers < 0)]] = False
        passing[owners[1:][plain[1:] & plain[:-1] & (owners[1:] == owners[:-1]) & ~known]] = False
        return passing[distinct.indices.to_numpy()]

    def _pairs(self, numbers: np.ndarray) -> np.ndarray:
        return numbers[:-1].astype(np.int64) * len(self.words) + numbers[1:]
