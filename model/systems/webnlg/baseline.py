"""The WebNLG 2017 challenge's baseline: delexicalise, translate with attention, relexicalise."""

from collections import Counter
from difflib import get_close_matches
from functools import cache
from typing import Any, ClassVar, cast

import pyarrow as pa
import torch
from torch import Tensor, nn

from model.decoding.beam import State
from model.inputs.delexicalisation import Delexicaliser, is_placeholder, placeholder
from model.inputs.vocabulary import SPECIALS, Vocabulary
from model.neural.examples import Examples
from model.neural.layers.lstm import BidirectionalLSTM, DecoderLSTM
from model.neural.layers.output import OutputLayer
from model.neural.network import Batch, Network
from model.neural.settings import PRESETS, PaperArchitecture, PaperSettings
from model.neural.system import NeuralSystem
from model.system import Generation, Word
from pipeline.format.corpus import CorpusFolder
from pipeline.names import expand, shorten

MISSES = 3
"""A name stays in the source if exact match fails on it in this many training texts."""

_RECIPE: dict[str, Any] = {"layers": 2, "dropout": 0.3, "batch_size": 64, "epochs": 13}
_SEARCH: dict[str, Any] = {"length_penalty": 1.0, "repeat": 0}


class Attention(nn.Module):
    """Luong's global attention with the general score."""

    def __init__(self, source_size: int, size: int, scale: float) -> None:
        super().__init__()
        self.w_a = nn.Linear(source_size, size, bias=False)
        self.w_c = nn.Linear(source_size, size, bias=False)
        self.w_h = nn.Linear(size, size, bias=False)
        self.scale = scale

    def remember(self, source: Tensor) -> Tensor:
        """The keys and the values [B, 2, S, m], which do not change from step to step."""
        return torch.stack([self.w_a(source) * self.scale, self.w_c(source)], 1)

    def forward(self, hidden: Tensor, memory: Tensor, padding: Tensor) -> Tensor:
        """The attentional states for the decoder's states [B, K, T, m]."""
        keys, values = memory.unbind(1)
        queries = hidden.flatten(1, 2)
        weights = (queries @ keys.mT).masked_fill(padding[:, None], -torch.inf).softmax(2)
        return torch.tanh(weights @ values + self.w_h(queries)).view_as(hidden)


class Translator(Network):
    """Each decoder layer attends to the source, and hands the result to the layer above.

    The upper layer thus knows which triples have been told. OpenNMT's input feeding does the same
    job, but needs a loop over time steps.
    """

    def __init__(self, sources: int, targets: Vocabulary, settings: PaperArchitecture) -> None:
        super().__init__()
        m, n, layers = settings.size, settings.embedding_size, range(settings.layers)
        encoded, scale = m // 2 * 2, m**-0.5 if settings.scaled else 1.0
        self.source_embedding = nn.Embedding(sources, n, padding_idx=0)
        self.target_embedding = nn.Embedding(len(targets), n, padding_idx=0)
        self.encoder = BidirectionalLSTM(settings)
        self.bridge = nn.Linear(encoded, 2 * m * len(layers))
        self.decoder = nn.ModuleList(DecoderLSTM(m if depth else n, m) for depth in layers)
        self.attention = nn.ModuleList(Attention(encoded, m, scale) for _ in layers)
        self.output = OutputLayer(m, targets, settings)
        self.dropout = nn.Dropout(settings.dropout)

    def start(self, batch: Batch) -> State:
        tokens = batch.sources["source"]
        lengths = (tokens != 0).sum(1)
        source = self.encoder(self.source_embedding(tokens), lengths)
        half = source.shape[2] // 2
        inputs = torch.arange(len(tokens), device=tokens.device)
        ends = source[inputs, lengths - 1, :half], source[:, 0, half:]
        hidden = self.bridge(torch.cat(ends, 1))[:, None].chunk(len(self.decoder), 2)
        memories = (cast(Attention, layer).remember(source) for layer in self.attention)
        return State((tokens == 0, *memories), hidden)

    def decode(self, state: State, tokens: Tensor) -> tuple[Tensor, State]:
        """The top layer's attentional states [B, K, T, m] after each token [B, K, T]."""
        padding, *memories = state.memory
        vectors, after = self.target_embedding(tokens), []
        for depth, (lstm, attention) in enumerate(zip(self.decoder, self.attention, strict=True)):
            hidden, last = lstm(vectors, state.hidden[depth])
            attended = self.dropout(attention(hidden, memories[depth], padding))
            vectors = vectors + attended if depth else attended
            after.append(last)
        return vectors, State(state.memory, tuple(after))

    def loss(self, batch: Batch) -> Tensor:
        vectors, _ = self.decode(self.start(batch), batch.previous[:, None])
        real = vectors.flatten(0, 2).index_select(0, batch.real)
        return -self.output.log_likelihood(real, batch.target).sum()

    def step(self, state: State, tokens: Tensor) -> tuple[Tensor, State]:
        vectors, state = self.decode(state, tokens[..., None])
        return self.output.log_probabilities(vectors[:, :, 0]), state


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
