"""The attention encoder-decoder of the challenge's baseline and its neural participants."""

from typing import cast

import torch
from torch import Tensor, nn

from model.decoding.beam import State
from model.inputs.vocabulary import Vocabulary
from model.neural.layers.lstm import BidirectionalLSTM, DecoderLSTM
from model.neural.layers.output import OutputLayer
from model.neural.network import Batch, Network
from model.neural.settings import PaperArchitecture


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
        self.source_embedding: nn.Module = nn.Embedding(sources, n, padding_idx=0)
        self.target_embedding: nn.Module = nn.Embedding(len(targets), n, padding_idx=0)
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
