"""Triples2GRU and Triples2LSTM (section 5.2): all triples in one vector, and no attention."""

from functools import cached_property
from typing import Any, ClassVar

import pyarrow as pa
import torch
from torch import Tensor, nn
from torch.nn import functional

from model.decoding.beam import State
from model.inputs.placeholders import (
    PLACEHOLDER_COLUMNS,
    Placeholder,
    draws,
    fill,
    offers,
    templates,
)
from model.inputs.vocabulary import StandIn, Vocabulary
from model.neural.layers.gru import TokenGRU
from model.neural.layers.lstm import DecoderLSTM
from model.neural.layers.output import OutputLayer
from model.neural.layers.triples import TripleEncoder, triple_sources
from model.neural.network import Batch, Network
from model.neural.settings import PRESETS, PaperArchitecture, PaperSettings
from model.neural.system import NeuralSystem
from model.system import Word
from pipeline.format.corpus import CorpusFolder
from pipeline.format.input import Input
from pipeline.format.tokens import UNKNOWN_TYPE


class TokenLSTM(nn.Module):
    """`TokenGRU`'s counterpart. Its state holds the output, then the cell."""

    def __init__(self, vocabulary_size: int, settings: PaperArchitecture) -> None:
        super().__init__()
        self.embedding = nn.Embedding(vocabulary_size, settings.embedding_size, padding_idx=0)
        nn.init.normal_(self.embedding.weight, std=0.3)
        self.lstm = DecoderLSTM(settings.embedding_size, settings.size)

    def forward(self, previous: Tensor, first: Tensor) -> Tensor:
        return self.lstm(self.embedding(previous[:, None]), first[:, None])[0][:, 0]

    def step(self, tokens: Tensor, hidden: Tensor) -> Tensor:
        return self.lstm(self.embedding(tokens[..., None]), hidden)[1]


class EncoderDecoder(Network):
    def __init__(
        self, sources: int, targets: Vocabulary, e_max: int, lstm: bool, settings: PaperArchitecture
    ) -> None:
        super().__init__()
        self.size, self.lstm = settings.size, lstm
        self.encoder = TripleEncoder(sources, settings)
        self.bridge = nn.Linear(e_max * settings.size, settings.size)
        # The bridge has E_max times the inputs of any other layer, so Adam would move it too fast.
        self.scale = e_max**-0.5 if settings.scaled else 1.0
        self.decoder = (TokenLSTM if lstm else TokenGRU)(len(targets), settings)
        self.output = OutputLayer(settings.size, targets, settings)
        self.dropout = nn.Dropout(settings.dropout)

    def first(self, batch: Batch) -> Tensor:
        """The decoder's first state. Padding is zero, so the weights past it can be left out."""
        triples = self.encoder(batch)[0].flatten(1) * self.scale
        weight = self.bridge.weight[:, : triples.shape[1]]
        hidden = functional.linear(triples, weight, self.bridge.bias)
        return torch.cat([hidden, hidden], 1) if self.lstm else hidden

    def loss(self, batch: Batch) -> Tensor:
        hidden = self.decoder(batch.previous, self.first(batch))
        hidden = self.dropout(hidden.flatten(0, 1).index_select(0, batch.real))
        return -self.output.log_likelihood(hidden, batch.target).sum()

    def start(self, batch: Batch) -> State:
        return State((), (self.first(batch)[:, None],))

    def step(self, state: State, tokens: Tensor) -> tuple[Tensor, State]:
        hidden = self.decoder.step(tokens, state.hidden[0])
        return self.output.log_probabilities(hidden[..., : self.size]), State((), (hidden,))


class Triples2GRU(NeuralSystem):
    # A list of stars repeats one placeholder, so only longer runs count as repeats.
    presets: ClassVar = {
        name: s.changed(repeat=2 * s.decoding.repeat) for name, s in PRESETS.items()
    }
    columns = PLACEHOLDER_COLUMNS
    lstm: ClassVar[bool] = False

    settings: PaperSettings

    def sources(self, rows: pa.Table) -> dict[str, pa.Array]:
        return triple_sources(rows)

    def targets(self, rows: pa.Table) -> pa.Array:
        return templates(rows, self.lexicon.q)

    def stand_in(self, corpus: CorpusFolder) -> StandIn:
        """A rare placeholder keeps its predicate and side, and gives up its class and form."""
        usual = super().stand_in(corpus)

        def back_off(token: str) -> str:
            placeholder = Placeholder.parse(token)
            general = placeholder and placeholder._replace(type=UNKNOWN_TYPE, form=1).token
            return general if general and general != token else usual(token)

        return back_off

    def build_network(self) -> Network:
        sources, targets = len(self.source_vocabulary), self.target_vocabulary
        architecture = self.settings.architecture
        return EncoderDecoder(sources, targets, self.lexicon.e_max, self.lstm, architecture)

    def forbidden(self, rows: pa.Table) -> Tensor | None:
        """The placeholders that each row cannot fill."""
        if not self.settings.decoding.constrained:
            return None
        mask = torch.zeros(len(rows), len(self.target_vocabulary), dtype=torch.bool)
        mask[:, [number for numbers in self._roles.values() for number in numbers]] = True
        for index, source in enumerate(Input.all_of(rows)):
            roles = {offer.role for offer in offers(source).values()}
            mask[index, [number for role in roles for number in self._roles.get(role, ())]] = False
        return mask

    def realise(self, row: dict[str, Any], tokens: list[str], seed: int) -> list[Word]:
        return fill(tokens, row, self.lexicon, draws(row, seed))

    @cached_property
    def _roles(self) -> dict[tuple[str, str], list[int]]:
        """The numbers of the placeholders, by predicate and side."""
        roles: dict[tuple[str, str], list[int]] = {}
        for number, token in enumerate(self.target_vocabulary.tokens):
            if placeholder := Placeholder.parse(token):
                roles.setdefault(placeholder.role, []).append(number)
        return roles


class Triples2LSTM(Triples2GRU):
    lstm = True
