"""The WebNLG 2017 challenge's baseline: delexicalise, translate with attention, relexicalise."""

from collections import Counter
from difflib import get_close_matches
from functools import cache
from typing import Any, ClassVar

import pyarrow as pa
import torch
from torch import Tensor

from model.inputs.delexicalisation import Delexicaliser, is_placeholder, placeholder
from model.inputs.vocabulary import SPECIALS
from model.neural.examples import Examples
from model.neural.network import Network
from model.neural.settings import PRESETS, PaperSettings
from model.neural.system import NeuralSystem
from model.system import Generation, Word
from model.systems.webnlg.translator import Translator
from pipeline.format.corpus import CorpusFolder
from pipeline.names import expand, shorten

MISSES = 3
"""A name stays in the source if exact match fails on it in this many training texts."""

_RECIPE: dict[str, Any] = {"layers": 2, "dropout": 0.3, "batch_size": 64, "epochs": 13}
_SEARCH: dict[str, Any] = {"length_penalty": 1.0, "repeat": 0}


class WebNLGBaseline(NeuralSystem):
    presets: ClassVar = {
        "default": PRESETS["default"].changed(**_RECIPE, **_SEARCH),
        "paper": PRESETS["paper"].changed(
            **_RECIPE, sgd=True, learning_rate=1.0, clip=5.0, l2=0.0, patience=13
        ),
        "small": PRESETS["small"].changed(
            size=192,
            embedding_size=96,
            layers=2,
            dropout=0.15,
            learning_rate=3e-3,
            table_rate=3.0,
            **_SEARCH,
        ),
    }
    columns = ("item", "label", "triples", "slots", "labels", "summary")
    shares_examples = False

    settings: PaperSettings

    def prepare(self, corpus: CorpusFolder) -> tuple[Examples, Examples]:
        misses: Counter[str] = Counter()
        for rows in corpus.tables("train", list(self.columns)):
            for row in rows.to_pylist():
                graph = Delexicaliser.of(row)
                written = graph.delexicalise(row["summary"])
                misses.update(n.quoted for n in graph.nodes if n.placeholder not in written)
        self.kept = {name for name, count in misses.items() if count >= MISSES}
        return super().prepare(corpus)

    def load(self) -> None:
        super().load()
        self.kept = set(self.source_vocabulary.tokens)

    def sources(self, rows: pa.Table) -> dict[str, pa.Array]:
        lines = [Delexicaliser.of(row).source(self.kept) for row in rows.to_pylist()]
        return {"source": pa.array(lines, pa.list_(pa.string()))}

    def targets(self, rows: pa.Table) -> pa.Array:
        texts = [Delexicaliser.of(row).delexicalise(row["summary"]) for row in rows.to_pylist()]
        return pa.array(texts, pa.list_(pa.string()))

    def build_network(self) -> Network:
        sources, targets = len(self.source_vocabulary), self.target_vocabulary
        return Translator(sources, targets, self.settings.architecture)

    def generate(self, rows: pa.Table, beam: int, seed: int, trace: bool) -> list[Generation]:
        inputs = rows.to_pylist()
        if self.settings.decoding.constrained:
            known = cache(self._nearest_property)
            for triple in (triple for row in inputs for triple in row["triples"]):
                triple["predicate"] = expand(known(shorten(triple["predicate"])))
        return super().generate(pa.Table.from_pylist(inputs, rows.schema), beam, seed, trace)

    def forbidden(self, rows: pa.Table) -> Tensor | None:
        """The placeholders that each row lacks."""
        if not self.settings.decoding.constrained:
            return None
        tokens, index = self.target_vocabulary.tokens, self.target_vocabulary.index
        placeholders = [is_placeholder(token) and token not in SPECIALS for token in tokens]
        mask = torch.tensor(placeholders).repeat(len(rows), 1)
        for number, row in enumerate(rows.to_pylist()):
            own = (node.placeholder for node in Delexicaliser.of(row).nodes)
            mask[number, [index[token] for token in own if token in index]] = False
        return mask

    def realise(self, row: dict[str, Any], tokens: list[str], seed: int) -> list[Word]:
        return Delexicaliser.of(row).relexicalise(tokens)

    def _nearest_property(self, predicate: str) -> str:
        """For an unknown property, the closest in spelling whose object can be written."""
        if predicate in self.source_vocabulary.index:
            return predicate
        written = [
            token
            for token in self.source_vocabulary.tokens
            if token[0] not in '<"' and placeholder(token) in self.target_vocabulary.index
        ]
        return next(iter(get_close_matches(predicate, written, n=1, cutoff=0)), predicate)
