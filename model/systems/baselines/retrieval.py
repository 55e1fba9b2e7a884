"""The IR baseline (section 5.2): the summary of the nearest training input, by TF-IDF and LSA."""

import json
from collections import Counter
from collections.abc import Sequence
from random import Random
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from safetensors import safe_open
from safetensors.numpy import save
from scipy.sparse import csr_array, vstack

from model.inputs.streams import evenly_spread
from model.system import Outcome
from model.systems.baselines.random import RandomSummary
from pipeline.format.corpus import CorpusFolder
from pipeline.runtime.files import replacing

TERMS = "terms.json"
SPACE = "space.safetensors"
"""The projection, and the first training inputs' vectors. `space1` and so on hold the rest."""

DIMENSIONS = 256
FITTED_INPUTS = 250_000
"""The most that the terms, their weights and the projection are learnt from."""
VECTORS_IN_A_FILE = 100_000
INPUTS_AT_ONCE = 256
ROUNDING = 1e-4

_FIELDS = ("subject_token", "predicate", "object_token")
_COLUMNS = [f"triples.list.element.{field}" for field in _FIELDS]


class Retrieval(RandomSummary):
    """Keeps the same training summaries as `random`, and chooses among them by their triples."""

    def train(self, corpus: CorpusFolder) -> Outcome:
        self._fit(list(evenly_spread(corpus, "train", _COLUMNS, FITTED_INPUTS)))
        with replacing(self.folder / TERMS) as partial:
            partial.write_text(json.dumps(self.terms.to_pylist()), "utf-8")
        parts = (
            rows.slice(start, VECTORS_IN_A_FILE)
            for rows in evenly_spread(corpus, "train", _COLUMNS)
            for start in range(0, len(rows), VECTORS_IN_A_FILE)
        )
        for number, rows in enumerate(parts):
            arrays = {} if number else {"projection": self.projection}
            with replacing(self.folder / _space(number)) as partial:
                partial.write_bytes(save(arrays | {"vectors": self._embed(rows).astype(np.half)}))
        return super().train(corpus)

    def _fit(self, shards: list[pa.Table]) -> None:
        # Slow to import, and `summarise` does without it.
        from sklearn.feature_extraction.text import TfidfTransformer
        from sklearn.utils.extmath import randomized_svd

        seen: Counter[str] = Counter()
        for rows in shards:
            terms, times = _terms(rows)[1].value_counts().flatten()
            seen.update(dict(zip(terms.to_pylist(), times.to_pylist(), strict=True)))
        repeated = [term for term, times in seen.items() if times > 1]
        self.terms = pa.array(repeated or list(seen), pa.string())
        counts = vstack([self._counts(rows) for rows in shards])
        weights = TfidfTransformer().fit(counts)
        rank, seed = min(DIMENSIONS, *counts.shape), self.raw_settings["seed"]
        *_, topics = randomized_svd(weights.transform(counts), rank, n_iter=3, random_state=seed)
        self.projection = np.ascontiguousarray((topics * weights.idf_).T, np.float32)

    def load(self) -> None:
        super().load()
        self.terms = pa.array(json.loads((self.folder / TERMS).read_bytes()), pa.string())
        self.projection = self._array(0, "projection")

    def choose(self, rows: pa.Table, randoms: list[Random]) -> Sequence[int]:
        return self.nearest(rows)

    def nearest(self, rows: pa.Table) -> list[int]:
        """For each row, the first training row with the greatest cosine."""
        queries = self._embed(rows)
        nearest, best = np.zeros(len(rows), int), np.full(len(rows), -np.inf)
        file = searched = 0
        while searched < self.group_starts[-1]:
            vectors = self._array(file, "vectors").astype(np.float32)
            for first in range(0, len(queries), INPUTS_AT_ONCE):
                cosines = queries[first : first + INPUTS_AT_ONCE] @ vectors.T
                tops = cosines.max(1) - ROUNDING
                for n in np.flatnonzero(tops + 2 * ROUNDING >= best[first : first + len(tops)]):
                    # A matrix product's rounding varies with its shape, so it settles no tie.
                    close, row = np.flatnonzero(cosines[n] >= tops[n]), first + n
                    exact = (vectors[close] * queries[row]).sum(1)
                    if exact.max() > best[row]:
                        best[row], nearest[row] = exact.max(), searched + close[exact.argmax()]
            file, searched = file + 1, searched + len(vectors)
        return nearest.tolist()

    def _array(self, file: int, name: str) -> np.ndarray:
        with safe_open(self.folder / _space(file), "np") as arrays:
            return arrays.get_tensor(name)

    def _counts(self, rows: pa.Table) -> Any:
        """[rows, terms], sparse: 1 + log of how often a row holds a term."""
        row, terms = _terms(rows)
        column = pc.index_in(terms, self.terms).fill_null(-1).to_numpy()
        known = column >= 0
        cells = np.ones(known.sum(), np.float32), (row[known], column[known])
        counts = csr_array(cells, shape=(len(rows), len(self.terms)))
        counts.data = 1 + np.log(counts.data)
        return counts

    def _embed(self, rows: pa.Table) -> np.ndarray:
        vectors = self._counts(rows) @ self.projection
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)


def _space(file: int) -> str:
    return SPACE.replace(".", f"{file or ''}.")


def _terms(rows: pa.Table) -> tuple[np.ndarray, pa.ChunkedArray]:
    """The tokens that the triple encoder would read, each with the number of its row."""
    triples = pc.list_flatten(rows["triples"])
    chunks = [chunk for field in _FIELDS for chunk in pc.struct_field(triples, field).chunks]
    row = np.repeat(np.arange(len(rows)), pc.list_value_length(rows["triples"]).to_numpy())
    return np.tile(row, len(_FIELDS)), pa.chunked_array(chunks, pa.string())
