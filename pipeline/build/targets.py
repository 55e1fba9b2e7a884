"""The decoder's two targets, with and without surface form tuples, for many articles at once."""

import numpy as np
import pyarrow as pa

from pipeline.format.tokens import mask_number
from pipeline.text.words import regroup, tokenise


class Targets:
    """Gathers each target as pieces: text to be tokenised, or one whole token."""

    def __init__(self) -> None:
        self._texts: list[str] = []
        self._tokens: list[str] = []
        # Each piece is an index into `_texts`, or minus a token's place in `_tokens`, from 1.
        self._plain: list[int] = []
        self._with_tuples: list[int] = []
        self._ends = [0]

    def add(self, text: str, tuple_token: str | None = None) -> None:
        """Add words. In `target_with_tuples`, a `tuple_token` takes their place."""
        number = len(self._texts)
        self._texts.append(text)
        self._plain.append(number)
        self._with_tuples.append(self._token(tuple_token) if tuple_token else number)

    def add_token(self, token: str) -> None:
        self._plain.append(self._token(token))
        self._with_tuples.append(self._plain[-1])

    def end_article(self) -> None:
        self._ends.append(len(self._plain))

    def columns(self, paper: bool, language: str) -> dict[str, pa.Array]:
        words = tokenise(pa.array(self._texts, pa.string()), language)
        if paper:
            distinct = words.values.dictionary_encode()
            masked = pa.array(map(mask_number, distinct.dictionary.to_pylist()), pa.string())
            words = pa.ListArray.from_arrays(words.offsets, masked.take(distinct.indices))
        one_each = np.arange(len(self._tokens) + 1, dtype=np.int32)
        tokens = pa.ListArray.from_arrays(one_each, pa.array(self._tokens[::-1], pa.string()))
        pieces, ends = pa.concat_arrays([words, tokens]), pa.array(self._ends)
        return {
            name: regroup(pieces.take(np.array(chosen, np.int64) % max(len(pieces), 1)), ends)
            for name, chosen in (("target", self._plain), ("target_with_tuples", self._with_tuples))
        }

    def _token(self, token: str) -> int:
        self._tokens.append(token)
        return -len(self._tokens)
