"""The IR baseline (section 5.2): the summary of the nearest training input, by TF-IDF and LSA."""

import json
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from safetensors.numpy import load_file, save_file
from scipy.sparse import csr_array

from model.inputs.placeholders import draws, fill
from model.system import Generation, Outcome
from model.systems.baselines.random import RandomSummary
from pipeline.format.corpus import CorpusFolder

TERMS = "terms.json"
SPACE = "space.safetensors"

DIMENSIONS = 256
INPUTS_AT_ONCE = 256
ROUNDING = 1e-4


class Retrieval(RandomSummary):
    """Keeps the same training summaries as `random`, and chooses among them by their triples."""

    def train(self, corpus: CorpusFolder) -> Outcome:
        # Slow to import, and `summarise` does without it.
        from sklearn.feature_extraction.text import TfidfTransformer
        from sklearn.utils.extmath import randomized_svd

        inputs = corpus.read("train", ["triples"])
        found = _terms(inputs)[1].value_counts()
        self.terms = found.field("values").filter(pc.greater(found.field("counts"), 1))
        counts = self._counts(inputs)
        weights = TfidfTransformer().fit(counts)
        rank = min(DIMENSIONS, *counts.shape)
        *_, topics = randomized_svd(
            weights.transform(counts), rank, n_iter=3, random_state=self.raw_settings["seed"]
        )
        self.projection = np.ascontiguousarray((topics * weights.idf_).T, np.float32)
        vectors = self._embed(counts).astype(np.float16)
        save_file({"projection": self.projection, "vectors": vectors}, self.folder / SPACE)
        (self.folder / TERMS).write_text(json.dumps(self.terms.to_pylist()), "utf-8")
        return super().train(corpus)

    def load(self) -> None:
        super().load()
        self.terms = pa.array(json.loads((self.folder / TERMS).read_bytes()), pa.string())
        space = load_file(self.folder / SPACE)
        self.projection, self.vectors = space["projection"], space["vectors"].astype(np.float32)

    def generate(self, rows: pa.Table, beam: int, seed: int, trace: bool) -> list[Generation]:
        return [
            Generation.of(fill(self.templates[index].as_py(), row, self.lexicon, draws(row, seed)))
            for row, index in zip(rows.to_pylist(), self.nearest(rows), strict=True)
        ]

    def nearest(self, rows: pa.Table) -> list[int]:
        """For each row, the first training row with the greatest cosine."""
        queries = self._embed(self._counts(rows))
        nearest = []
        for first in range(0, len(queries), INPUTS_AT_ONCE):
            block = queries[first : first + INPUTS_AT_ONCE]
            for query, cosines in zip(block, block @ self.vectors.T, strict=True):
                # A matrix product's rounding varies with its shape, so it does not settle ties.
                close = np.flatnonzero(cosines >= cosines.max() - ROUNDING)
                nearest.append(int(close[(self.vectors[close] * query).sum(1).argmax()]))
        return nearest

    def _counts(self, rows: pa.Table) -> Any:
        """[rows, terms], sparse: 1 + log of how often a row holds a term."""
        row, terms = _terms(rows)
        column = pc.index_in(terms, self.terms).fill_null(-1).to_numpy()
        known = column >= 0
        cells = np.ones(known.sum(), np.float32), (row[known], column[known])
        counts = csr_array(cells, shape=(len(rows), len(self.terms)))
        counts.data = 1 + np.log(counts.data)
        return counts

    def _embed(self, counts: Any) -> np.ndarray:
        vectors = counts @ self.projection
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)


def _terms(rows: pa.Table) -> tuple[np.ndarray, pa.ChunkedArray]:
    """The tokens that the triple encoder would read, each with the number of its row."""
    triples = pc.list_flatten(rows["triples"])
    fields = "subject_token", "predicate", "object_token"
    chunks = [chunk for field in fields for chunk in pc.struct_field(triples, field).chunks]
    row = np.repeat(np.arange(len(rows)), pc.list_value_length(rows["triples"]).to_numpy())
    return np.tile(row, len(fields)), pa.chunked_array(chunks, pa.string())
