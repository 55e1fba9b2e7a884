"""The decoder's GRU (Eq. 2).

A GPU runs cuDNN's. On a CPU, PyTorch's own is a loop that autograd differentiates step by step, so
we give it a backward pass that needs one product for the weights, and map each distinct token once.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from model.neural.settings import Architecture


class TokenGRU(nn.Module):
    def __init__(self, vocabulary_size: int, settings: Architecture) -> None:
        super().__init__()
        self.embedding = nn.Embedding(vocabulary_size, settings.embedding_size, padding_idx=0)
        nn.init.normal_(self.embedding.weight, std=0.3)
        self.gru = nn.GRU(settings.embedding_size, settings.size, batch_first=True)

    def forward(self, previous: Tensor, first: Tensor | None = None) -> Tensor:
        """The states [B, T, m] after each token [B, T], starting from `first` [B, m] or zeros."""
        if previous.device.type != "cpu":
            return run_gru(self.gru, self.embedding(previous), first)
        distinct, places = previous.T.unique(return_inverse=True)
        return _on_cpu(self.gru, self.embedding(distinct), places, first)

    def step(self, tokens: Tensor, hidden: Tensor) -> Tensor:
        """The states [B, K, m] after one more token [B, K]."""
        return self(tokens.reshape(-1, 1), hidden.flatten(0, 1)).view_as(hidden)


def run_gru(gru: nn.GRU, vectors: Tensor, first: Tensor | None) -> Tensor:
    """The states [B, T, m] after each of `vectors` [B, T, e]."""
    if vectors.device.type != "cpu":
        return gru(vectors, None if first is None else first[None].to(vectors.dtype))[0]
    places = torch.arange(vectors.shape[:2].numel()).view(vectors.shape[:2]).T
    return _on_cpu(gru, vectors.flatten(0, 1), places, first)


def _on_cpu(gru: nn.GRU, vectors: Tensor, places: Tensor, first: Tensor | None) -> Tensor:
    weight_ih, weight_hh, bias_ih, bias_hh = gru.parameters()
    gates = functional.linear(vectors, weight_ih, bias_ih)
    if first is None:
        first = gates.new_zeros(places.shape[1], gru.hidden_size)
    rest = (tensor.to(gates.dtype) for tensor in (weight_hh, bias_hh, first))
    return _Recurrence.apply(gates, places, *rest).transpose(0, 1).contiguous()


class _Recurrence(torch.autograd.Function):
    """`nn.GRU`, given each distinct token's share of the gates, and the tokens' places [T, B]."""

    @staticmethod
    def forward(
        ctx: Any, table: Tensor, places: Tensor, weight: Tensor, bias: Tensor, first: Tensor
    ) -> Tensor:
        (steps, inputs), m = places.shape, first.shape[1]
        states = first.new_empty(steps + 1, inputs, m)
        gates = first.new_empty(steps, inputs, 3 * m)  # reset, update, and the state's proposal
        candidates = first.new_empty(steps, inputs, m)
        states[0] = first
        transposed = weight.T.contiguous() if steps > 1 else weight.T
        for t, (gate, candidate) in enumerate(zip(gates, candidates, strict=True)):
            given, state = table.index_select(0, places[t]), states[t]
            torch.addmm(bias, state, transposed, out=gate)
            gate[:, : 2 * m].add_(given[:, : 2 * m]).sigmoid_()
            reset, update, proposal = gate.chunk(3, 1)
            torch.addcmul(given[:, 2 * m :], reset, proposal, out=candidate).tanh_()
            torch.lerp(candidate, state, update, out=states[t + 1])
        ctx.save_for_backward(places, weight, states, gates, candidates)
        ctx.distinct = len(table)
        return states[1:]

    @staticmethod
    def backward(ctx: Any, d_states: Tensor) -> tuple[Tensor | None, ...]:
        places, weight, states, gates, candidates = ctx.saved_tensors
        m = weight.shape[1]
        tanh_slope, sigmoid_slope = torch.ops.aten.tanh_backward, torch.ops.aten.sigmoid_backward
        d_gates = torch.empty_like(gates)
        precise = torch.promote_types(gates.dtype, torch.float32)
        d_table = gates.new_zeros(ctx.distinct, 3 * m, dtype=precise)
        d_state = torch.zeros_like(states[0])
        for t in reversed(range(len(gates))):
            reset, update, proposal = gates[t].chunk(3, 1)
            candidate = candidates[t]
            d_state = d_state + d_states[t]
            carried = d_state * update
            d_candidate = tanh_slope(d_state - carried, candidate)
            d_reset = sigmoid_slope(d_candidate * proposal, reset)
            d_update = sigmoid_slope(d_state * (states[t] - candidate), update)
            d_given = torch.cat([d_reset, d_update, d_candidate], 1)
            d_table.index_add_(0, places[t], d_given.to(d_table.dtype))
            d_gate = torch.cat([d_reset, d_update, d_candidate * reset], 1, out=d_gates[t])
            d_state = carried.addmm_(d_gate, weight)
        d_gates = d_gates.flatten(0, 1)
        return d_table, None, d_gates.T @ states[:-1].flatten(0, 1), d_gates.sum(0), d_state
