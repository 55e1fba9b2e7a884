"""The paper's equations, one step at a time, as anyone would first write them in PyTorch.

The tests hold the fast model to this one, and the benchmarks time the two side by side.
"""

import copy
import math
from typing import NamedTuple

import torch
from torch import Tensor, nn

from model.decoding.beam import Search
from model.inputs.vocabulary import END, FIRST_SLOT, PAD, START
from model.neural.network import Batch
from model.systems.pointer import PointerNetwork


class Input(NamedTuple):
    triples: Tensor
    """[B, E, m]"""
    real: Tensor
    """[B, E]"""
    null: Tensor
    """[B, Q * E_max]"""


class PlainPointer(nn.Module):
    """Starts as a copy of `fast`, with its scale of W_a folded in."""

    @torch.no_grad()
    def __init__(self, fast: PointerNetwork) -> None:
        super().__init__()
        self.q, self.e_max = fast.q, fast.e_max
        self.slots = slice(FIRST_SLOT, FIRST_SLOT + fast.q * fast.e_max)
        encoder, gru = fast.encoder, fast.decoder.gru
        self.sources = nn.Embedding.from_pretrained(encoder.embedding.weight.clone(), freeze=False)
        self.w_f, self.norm = _linear(encoder.linear.weight), copy.deepcopy(encoder.norm)
        self.words = nn.Embedding.from_pretrained(fast.decoder.embedding.weight.clone(), False)
        self.gru = nn.GRUCell(gru.input_size, gru.hidden_size)
        self.gru.load_state_dict({k.removesuffix("_l0"): v for k, v in gru.state_dict().items()})
        self.w_a = _linear(fast.w_a.weight * fast.key_scale)
        self.w_c, self.w_h = _linear(fast.w_c.weight), _linear(fast.w_h.weight)
        self.switch_c = _linear(fast.switch_c.weight)
        self.switch_h = _linear(fast.switch_h.weight, fast.switch_h.bias)
        self.w_y = _linear(fast.output.table.weight, fast.output.prior)
        self.ranks = None if fast.ranks is None else _linear(fast.ranks.weight)
        self.to(fast.w_a.weight.device).train(fast.training)

    def encode(self, batch: Batch) -> Input:
        s, p, o = (batch.sources[name] for name in ("subject", "predicate", "object"))
        joined = torch.cat([self.sources(s), self.sources(p), self.sources(o)], 2)  # Eq. 3
        mapped, real = self.w_f(joined), p != PAD
        triples = torch.zeros_like(mapped)
        triples[real] = self.norm(mapped[real]).relu()  # Eq. 4
        null = torch.ones(len(p), self.q * self.e_max, dtype=torch.bool, device=p.device)
        null[:, : batch.sources["slots"].shape[1]] = batch.sources["slots"] == 0
        return Input(triples, real, null)

    def step(self, given: Input, token: Tensor, hidden: Tensor | None) -> tuple[Tensor, Tensor]:
        """Eq. 12 [B, V] after one more token [B], and the new state."""
        triples, real, null = given
        hidden = self.gru(self.words(token), hidden)  # Eq. 2
        scores = (triples @ (hidden @ self.w_a.weight)[:, :, None])[:, :, 0]
        attention = scores.masked_fill(~real, -1e9).softmax(1)  # Eq. 5
        context = (attention[:, None] @ triples)[:, 0]  # Eq. 6
        mixed = torch.tanh(self.w_c(context) + self.w_h(hidden))  # Eq. 7
        spread = nn.functional.pad(scores, (0, self.e_max - scores.shape[1]))
        spread = spread.repeat_interleave(self.q, 1)
        if self.ranks is not None:  # not in the paper
            spread = spread + self.ranks(mixed).repeat(1, self.e_max)
        copied = spread.masked_fill(null, -1e9).softmax(1)  # Eq. 9 and 10
        p_gen = torch.sigmoid(self.switch_c(context) + self.switch_h(hidden))  # Eq. 11
        p_gen = p_gen.masked_fill(null.all(1, keepdim=True), 1)
        logits = self.w_y(mixed)
        logits[:, self.slots].masked_fill_(null, -math.inf)
        probabilities = p_gen * logits.softmax(1)  # Eq. 12
        probabilities[:, self.slots] += (1 - p_gen) * copied
        return probabilities, hidden

    def loss(self, batch: Batch) -> Tensor:
        """The negative logarithm of Eq. 1, summed over the batch."""
        given, hidden, total = self.encode(batch), None, 0
        targets = torch.full_like(batch.previous, PAD)
        targets.view(-1)[batch.real] = batch.target
        for token, target in zip(batch.previous.T, targets.T, strict=True):
            probabilities, hidden = self.step(given, token, hidden)
            total -= probabilities.gather(1, target[:, None])[target != PAD].log().sum()
        return total

    @torch.inference_mode()
    def beam_search(self, batch: Batch, search: Search) -> list[int]:
        """The best summary of a batch of one input. Its hypotheses share each step."""
        given, hidden = self.encode(batch), None
        beams, scores = [[START]], given.triples.new_zeros(1)
        best, best_rank = [], -math.inf
        for length in range(search.longest + 1):
            repeated = Input(*(t.expand(len(beams), *t.shape[1:]) for t in given))
            last = torch.tensor([tokens[-1] for tokens in beams], device=scores.device)
            probabilities, hidden = self.step(repeated, last, hidden)
            totals = scores[:, None] + probabilities.log()
            ended = totals[:, END].tolist()
            totals[:, [PAD, START, END, *search.banned]] = -math.inf
            for k, tokens in enumerate(beams):
                spent = [token for token in tokens if token in search.once]
                totals[k, spent + _repeats(tokens, search.repeat)] = -math.inf
            scores, places = totals.flatten().topk(search.beam)
            for tokens, score in zip(beams, ended, strict=True):
                may_end = length > 0 and (score >= scores[-1] or length == search.longest)
                if may_end and search.rank(score, length) > best_rank:
                    best, best_rank = tokens[1:], search.rank(score, length)
            if search.rank(scores[0], length + 1) <= best_rank:
                break
            parents, words = (places // totals.shape[1]).tolist(), places % totals.shape[1]
            beams = [[*beams[k], word] for k, word in zip(parents, words.tolist(), strict=True)]
            hidden = hidden[parents]
        return best


def _repeats(tokens: list[int], size: int) -> list[int]:
    """The tokens that would complete a run of `size` for the second time."""
    if not size:
        return []
    runs = [tokens[i : i + size] for i in range(len(tokens) - size + 1)]
    return [run[-1] for run in runs if run[:-1] == tokens[len(tokens) - size + 1 :]]


def _linear(weight: Tensor, bias: Tensor | None = None) -> nn.Linear:
    layer = nn.Linear(*weight.shape[::-1], bias=bias is not None)
    layer.load_state_dict({"weight": weight} | ({} if bias is None else {"bias": bias}))
    return layer
