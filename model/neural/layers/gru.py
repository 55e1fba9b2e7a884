"""The decoder's GRU (Eq. 2).

A GPU runs cuDNN's. On a CPU, PyTorch's own is a loop that autograd differentiates step by step, so
we give it a backward pass that needs one product for the weights, map each distinct token once, and
spend nothing on padding.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from model.inputs.vocabulary import PAD
from model.neural.settings import Architecture


class TokenGRU(nn.Module):
    def __init__(self, vocabulary_size: int, settings: Architecture) -> None:
        super().__init__()
        self.embedding = nn.Embedding(vocabulary_size, settings.embedding_size, padding_idx=0)
        nn.init.normal_(self.embedding.weight, std=0.3)
        self.gru = nn.GRU(settings.embedding_size, settings.size, batch_first=True)

    def forward(self, previous: Tensor, first: Tensor | None = None) -> Tensor:
        """The states [B, T, m] after each token [B, T], starting from `first` [B, m] or zeros.

        Those at the padding that ends a row mean nothing.
        """
        if previous.device.type != "cpu":
            return run_gru(self.gru, self.embedding(previous), first)
        distinct, places = previous.unique(return_inverse=True)
        lengths = ((previous != PAD) * torch.arange(previous.shape[1])).amax(1) + 1
        return _on_cpu(self.gru, self.embedding(distinct), places, lengths, first)

    def step(self, tokens: Tensor, hidden: Tensor) -> Tensor:
        """The states [B, K, m] after one more token [B, K]."""
        return self(tokens.reshape(-1, 1), hidden.flatten(0, 1)).view_as(hidden)


def run_gru(gru: nn.GRU, vectors: Tensor, first: Tensor | None) -> Tensor:
    """The states [B, T, m] after each of `vectors` [B, T, e]."""
    if vectors.device.type != "cpu":
        return gru(vectors, None if first is None else first[None].to(vectors.dtype))[0]
    inputs, steps, _ = vectors.shape
    places = torch.arange(inputs * steps).view(inputs, steps)
    return _on_cpu(gru, vectors.flatten(0, 1), places, torch.full([inputs], steps), first)


def _on_cpu(
    gru: nn.GRU, vectors: Tensor, places: Tensor, lengths: Tensor, first: Tensor | None
) -> Tensor:
    """Row b reads `vectors[places[b, : lengths[b]]]`. Its later states are zero."""
    weight_ih, weight_hh, bias_ih, bias_hh = gru.parameters()
    gates, (inputs, steps) = functional.linear(vectors, weight_ih, bias_ih), places.shape
    if first is None:
        first = gates.new_zeros(inputs, gru.hidden_size)
    # As in a PackedSequence: step by step, and the longest rows first.
    lengths, order = lengths.sort(descending=True, stable=True)
    is_real = torch.arange(steps)[:, None] < lengths
    packed = (order * steps + torch.arange(steps)[:, None])[is_real]
    rest = (tensor.to(gates.dtype) for tensor in (weight_hh, bias_hh, first[order]))
    states = _Recurrence.apply(gates, places.flatten()[packed], is_real.sum(1).tolist(), *rest)
    padded = states.new_zeros(inputs * steps, gru.hidden_size)
    return padded.index_copy_(0, packed, states).view(inputs, steps, -1)


class _Recurrence(torch.autograd.Function):
    """`nn.GRU` on packed rows, of which step t has the first `sizes[t]`.

    `table` holds each distinct token's share of the gates, and `places` [N] each token's row in it.
    """

    @staticmethod
    def forward(
        ctx: Any,
        table: Tensor,
        places: Tensor,
        sizes: list[int],
        weight: Tensor,
        bias: Tensor,
        first: Tensor,
    ) -> Tensor:
        m = first.shape[1]
        states, candidates = first.new_empty(len(places), m), first.new_empty(len(places), m)
        gates = first.new_empty(len(places), 3 * m)  # reset, update, and the state's proposal
        transposed = weight.T.contiguous() if len(sizes) > 1 else weight.T
        state = first
        for place, gate, candidate, after in _steps(sizes, places, gates, candidates, states):
            given, state = table.index_select(0, place), state[: len(place)]
            torch.addmm(bias, state, transposed, out=gate)
            gate[:, : 2 * m].add_(given[:, : 2 * m]).sigmoid_()
            reset, update, proposal = gate.chunk(3, 1)
            torch.addcmul(given[:, 2 * m :], reset, proposal, out=candidate).tanh_()
            state = torch.lerp(candidate, state, update, out=after)
        ctx.save_for_backward(places, weight, first, states, gates, candidates)
        ctx.distinct, ctx.sizes = len(table), sizes
        return states

    @staticmethod
    def backward(ctx: Any, d_states: Tensor) -> tuple[Tensor | None, ...]:
        places, weight, first, states, gates, candidates = ctx.saved_tensors
        m, sizes = weight.shape[1], ctx.sizes
        earlier = zip((first, *states.split(sizes)), sizes, strict=False)
        befores = torch.cat([state[:size] for state, size in earlier])
        tanh_slope, sigmoid_slope = torch.ops.aten.tanh_backward, torch.ops.aten.sigmoid_backward
        d_gates, d_first = torch.empty_like(gates), torch.zeros_like(first)
        precise = torch.promote_types(gates.dtype, torch.float32)
        d_table = gates.new_zeros(ctx.distinct, 3 * m, dtype=precise)
        steps = _steps(sizes, places, gates, candidates, befores, d_states, d_gates)
        for place, gate, candidate, before, d_after, d_gate in reversed(steps):
            reset, update, proposal = gate.chunk(3, 1)
            d_state = d_first[: len(place)] + d_after
            carried = d_state * update
            d_candidate = tanh_slope(d_state - carried, candidate)
            d_reset = sigmoid_slope(d_candidate * proposal, reset)
            d_update = sigmoid_slope(d_state * (before - candidate), update)
            d_given = torch.cat([d_reset, d_update, d_candidate], 1)
            d_table.index_add_(0, place, d_given.to(d_table.dtype))
            torch.cat([d_reset, d_update, d_candidate * reset], 1, out=d_gate)
            torch.addmm(carried, d_gate, weight, out=d_first[: len(place)])
        return d_table, None, None, d_gates.T @ befores, d_gates.sum(0), d_first


def _steps(sizes: list[int], *packed: Tensor) -> list[tuple[Tensor, ...]]:
    """For each step, its rows of each packed tensor."""
    return list(zip(*(tensor.split(sizes) for tensor in packed), strict=True))
