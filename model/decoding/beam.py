"""Beam search over a whole batch. An input leaves the batch as soon as its search is over."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import torch
from torch import Tensor

from model.inputs.vocabulary import END, PAD, START


class State(NamedTuple):
    """A decoder between two steps. The beam search drops inputs and reorders hypotheses."""

    memory: tuple[Tensor, ...]
    """Each [B, ...]: what an input's hypotheses share."""
    hidden: tuple[Tensor, ...]
    """Each [B, K, ...]. `start` gives K = 1."""


Step = Callable[[State, Tensor], tuple[Tensor, State]]
"""Reads tokens [B, K], and gives the next token's log-probabilities [B, K, V] and the new state."""
Score = TypeVar("Score", float, Tensor)


@dataclass(frozen=True)
class Search:
    beam: int
    longest: int
    """Tokens, without `<end>`."""
    length_penalty: float = 0.0
    repeat: int = 0
    """No run of this many tokens occurs twice. 0 allows any."""
    banned: tuple[int, ...] = ()
    once: Sequence[int] = ()
    """Tokens that a summary holds at most once."""
    end_penalty: Callable[[State], Tensor] | None = None
    """What each hypothesis [B, K] pays for ending in this state, in nats."""

    def rank(self, log_probability: Score, length: int) -> Score:
        return log_probability / (length + 1) ** self.length_penalty


class Hypothesis(NamedTuple):
    tokens: list[int]
    """Without `<start>` and `<end>`."""
    log_probability: float
    """Of the tokens and `<end>`, minus the penalty for ending there."""


@torch.inference_mode()
def beam_search(
    step: Step, state: State, search: Search, forbidden: Tensor | None = None
) -> list[list[Hypothesis]]:
    """Each input's finished hypotheses, the best first. `forbidden` [B, V] rules tokens out.

    A hypothesis is finished if, with `<end>`, it scores as well as the last one that goes on. An
    input is done when no hypothesis could rank first by ending at the next step.
    """
    count, device = len(state.hidden[0]), state.hidden[0].device
    banned = torch.tensor([PAD, START, END, *search.banned], device=device)
    once = torch.tensor(search.once, dtype=torch.long, device=device)
    inputs = torch.arange(count, device=device)
    history = torch.full((count, 1, 1), START, device=device)
    scores = torch.zeros(count, 1, device=device)
    best = torch.full((count,), -math.inf, device=device)
    finished: list[list[Hypothesis]] = [[] for _ in range(count)]
    for length in range(search.longest + 1):
        totals, state = step(state, history[:, :, -1])
        if forbidden is not None:
            totals.masked_fill_(forbidden[inputs, None], -math.inf)
        totals += scores[:, :, None]
        ended = totals[:, :, END].clone()
        totals.index_fill_(2, banned, -math.inf)
        _block_repeats(totals, history, search.repeat)
        spent = torch.isin(history, once)
        totals.scatter_(2, history.where(spent, PAD), -math.inf)
        scores, parents, tokens = _top(totals, search.beam)

        ends = ((ended >= scores[:, -1:]) | (length == search.longest)) & (length > 0)
        if search.end_penalty:
            ended -= search.end_penalty(state)
        found = inputs[ends.nonzero()[:, 0]], history[ends][:, 1:], ended[ends]
        for index, *hypothesis in zip(*(tensor.tolist() for tensor in found), strict=True):
            finished[index].append(Hypothesis(*hypothesis))
        best = best.maximum(search.rank(ended.where(ends, -math.inf).amax(1), length))

        going = (search.rank(scores[:, 0], length + 1) > best).nonzero()[:, 0]
        if not len(going):
            break
        memory = state.memory
        if len(going) < len(inputs):
            memory = tuple(tensor[going] for tensor in memory)
            inputs, best, scores = inputs[going], best[going], scores[going]
        chosen = going[:, None], parents[going]
        history = torch.cat([history[chosen], tokens[going, :, None]], 2)
        state = State(memory, tuple(tensor[chosen] for tensor in state.hidden))
    return [
        sorted(hypotheses, key=lambda h: -search.rank(h.log_probability, len(h.tokens)))
        for hypotheses in finished
    ]


def _top(totals: Tensor, beam: int) -> tuple[Tensor, Tensor, Tensor]:
    """The best scores [B, beam] of `totals` [B, K, V], with their hypotheses and tokens.

    They lie in the columns with the best maxima, and `amax` is far quicker than `topk`.
    """
    width = min(beam, totals.shape[2])
    columns = totals.amax(1).topk(width).indices
    few = totals.gather(2, columns[:, None].expand(-1, totals.shape[1], -1)).flatten(1)
    scores, places = few.topk(min(beam, few.shape[1]))
    return scores, places // width, columns.gather(1, places % width)


def _block_repeats(totals: Tensor, history: Tensor, size: int) -> None:
    """Rule out each token that would complete a run of `size` tokens for the second time."""
    if not 0 < size < history.shape[2]:
        return
    runs = history.unfold(2, size, 1)
    same = (runs[..., :-1] == runs[:, :, -1:, 1:]).all(3)
    totals.scatter_(2, torch.where(same, runs[..., -1], PAD), -math.inf)
