"""A pointer-generator that knows what it has copied so far.

What has been copied follows from the tokens alone. So coverage is a running sum over the target,
and training still needs no loop over time steps.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from model.decoding.beam import State
from model.inputs.vocabulary import FIRST_SLOT, START, Vocabulary
from model.neural.layers.copying import NEVER, mix
from model.neural.layers.gru import run_gru
from model.neural.layers.output import OutputLayer
from model.neural.layers.triples import pad_triples
from model.neural.network import Batch, Network
from model.systems.grounded.encoder import GraphEncoder, feed_forward
from model.systems.grounded.label import PARTS
from model.systems.grounded.settings import GroundedSettings
from pipeline.format.tokens import ITEM

TIED_SCALE = 4.0
"""Brings the output table's rows to the size that the GRU's inputs need."""
FIRST_SWITCH = 4.0
"""Outweighs the slots at the start of training."""


class Memory(NamedTuple):
    keys: Tensor
    """[B, E, m], as are `values`."""
    values: Tensor
    pending: Tensor
    """[B, E, e]: what a triple adds to the GRU's input until it has been said."""
    slot_keys: Tensor
    """[B, S, e], as are `slot_inputs`, which the GRU reads after a copy."""
    slot_inputs: Tensor
    item: Tensor
    """[B, 1, e]"""
    padding: Tensor
    """[B, 1, E]: NEVER where there is no triple."""
    closed: Tensor
    """[B, 1, S]: NEVER at a null slot, and at one whose text an earlier slot holds."""
    twin: Tensor
    """[B, S]: the first slot with the same text."""
    node: Tensor
    """[B, S]: the node that the slot names, or 0."""


class Decoded(NamedTuple):
    """Each [B, T, ...]."""

    word: Tensor
    """The vector from which a word is chosen."""
    switch: Tensor
    copies: Tensor
    """The log-probability of each slot, given a copy."""


class GroundedNetwork(Network):
    opens: Tensor
    before_openers: Tensor

    def __init__(
        self, sources: int, targets: Vocabulary, q: int, e_max: int, settings: GroundedSettings
    ) -> None:
        super().__init__()
        self.architecture, self.decoding = settings.architecture, settings.decoding
        m, e = self.architecture.size, self.architecture.embedding_size
        self.per_triple, self.slots = q + 1, PARTS + (q + 1) * e_max
        self.item_token = targets.index[ITEM]
        self.encoder = GraphEncoder(sources, q, self.architecture)
        self.of_triple, self.of_slot = nn.Linear(m, 2 * m + e), nn.Linear(e, 2 * e)
        self.first = nn.Linear(m, m)
        self.gru = nn.GRU(e, m, batch_first=True)
        self.state = nn.Linear(m, m + 1)
        self.feed = feed_forward(self.architecture)
        self.heads = nn.Sequential(nn.LayerNorm(m), nn.Linear(m, 2 * e + 2))
        self.output = OutputLayer(e, targets, self.architecture, reserved=self.slots)
        self.dropout = nn.Dropout(self.architecture.dropout)
        # The tokens that have their capital from opening a sentence.
        self.register_buffer("opens", torch.zeros(len(targets), dtype=torch.bool))
        before = [START, *(targets.index[mark] for mark in '."' if mark in targets.index)]
        self.register_buffer("before_openers", torch.tensor(before), persistent=False)

    def encode(self, batch: Batch) -> tuple[Memory, Tensor]:
        """The inputs as the decoder reads them, and its first state [B, m]."""
        m, e = self.architecture.size, self.architecture.embedding_size
        item, triples, slots, parts = self.encoder(batch)
        keys, values, pending = pad_triples(self.of_triple(triples), batch).split([m, m, e], 2)
        slots = pad_triples(self.of_slot(slots).flatten(1), batch).view(len(item), -1, 2 * e)
        slots = torch.cat([self.of_slot(parts), slots], 1)
        is_real, twin = batch.sources["predicate"] != 0, batch.sources["twin"]
        own = torch.arange(1, PARTS + 1, device=twin.device) * batch.sources["part_open"]
        twin = torch.cat([own, twin + PARTS * (twin > 0)], 1) - 1
        mean = pad_triples(triples, batch).sum(1) / is_real.sum(1, keepdim=True).clamp(min=1)
        closed = twin != torch.arange(twin.shape[1], device=twin.device)
        memory = Memory(
            *(keys * m**-0.5, values, pending, slots[..., :e] * e**-0.5, slots[..., e:]),
            *(item[:, None], NEVER * ~is_real[:, None], NEVER * closed[:, None]),
            *(twin.clamp(min=0), nn.functional.pad(batch.sources["node"], (PARTS, 0))),
        )
        return memory, self.first(mean).tanh()

    def place(self, memory: Memory, tokens: Tensor) -> tuple[Tensor, Tensor]:
        """Whether each token [B, T] is a copy, and if so of which slot."""
        slot = tokens - FIRST_SLOT
        is_copy = (slot >= 0) & (slot < memory.twin.shape[1])
        return is_copy, memory.twin.gather(1, slot * is_copy)

    def read(self, memory: Memory, tokens: Tensor) -> tuple[Tensor, Tensor]:
        """The vector [B, T, e] of each token, and the slots [B, T, S] of the node that it names."""
        is_copy, slot = self.place(memory, tokens)
        words = self.output.table(tokens) * TIED_SCALE
        copies = memory.slot_inputs.gather(1, slot[..., None].expand_as(words))
        node = memory.node.gather(1, slot) * is_copy
        named = (node[..., None] == memory.node[:, None]) & (node[..., None] > 0)
        return torch.where(is_copy[..., None], copies, words) + memory.item, named

    def unsaid(self, memory: Memory, said: Tensor) -> Tensor:
        """[B, T, E]: 1 for each triple that has a node which the text has not yet named."""
        waiting = (memory.node[:, None] > 0) & ~said
        return waiting[..., PARTS:].unflatten(2, (-1, self.per_triple)).any(3).to(memory.keys.dtype)

    def gru_input(self, memory: Memory, vectors: Tensor, said: Tensor) -> Tensor:
        unsaid = self.unsaid(memory, said & self.architecture.coverage)
        share = unsaid * (unsaid.sum(2, keepdim=True) + 1).rsqrt()
        return self.dropout(vectors + share @ memory.pending)

    def decode(self, memory: Memory, hidden: Tensor, said: Tensor) -> Decoded:
        e, said = self.architecture.embedding_size, said & self.architecture.coverage
        own, eagerness = self.state(self.dropout(hidden)).split([self.architecture.size, 1], 2)
        scores = hidden @ memory.keys.mT + eagerness * self.unsaid(memory, said) + memory.padding
        mixed = own + scores.softmax(2) @ memory.values
        word, query, switch, repeat = self.heads(mixed + self.feed(mixed)).split([e, e, 1, 1], 2)
        by_triple = nn.functional.pad(scores.repeat_interleave(self.per_triple, 2), (PARTS, 0))
        copies = query @ memory.slot_keys.mT + by_triple + repeat * said + memory.closed
        # Where no slot suits the query, or there is none, the switch turns from copying.
        switch = switch[..., 0] + FIRST_SWITCH - copies.float().logsumexp(2)
        return Decoded(word, switch, copies.float().log_softmax(2))

    def teacher_force(self, batch: Batch) -> tuple[Memory, Decoded]:
        memory, first = self.encode(batch)
        vectors, named = self.read(memory, batch.previous)
        said = named.cummax(1).values
        hidden = run_gru(self.gru, self.gru_input(memory, vectors, said), first)
        return memory, self.decode(memory, hidden, said)

    def loss(self, batch: Batch) -> Tensor:
        memory, decoded = self.teacher_force(batch)
        word, switch, copies = (t.flatten(0, 1).index_select(0, batch.real) for t in decoded)
        following = torch.zeros_like(batch.previous).put_(batch.real, batch.target)
        is_copy, slot = (t.flatten()[batch.real] for t in self.place(memory, following))
        generated = self.output.log_likelihood(word, batch.target, self._no_slots(word))
        copied = copies.gather(1, slot[:, None])[:, 0].where(is_copy, NEVER)
        return -mix(switch, generated, copied).sum()

    def start(self, batch: Batch) -> State:
        memory, first = self.encode(batch)
        said = torch.zeros_like(memory.closed, dtype=torch.bool)
        return State(memory, (first[:, None], said, said[..., 0]))

    def step(self, state: State, tokens: Tensor) -> tuple[Tensor, State]:
        memory, (hidden, said, has_item) = Memory(*state.memory), state.hidden
        vectors, named = self.read(memory, tokens)
        said = said | named
        # The first slot holds the item's name without what follows its comma.
        has_item = has_item | (tokens == self.item_token) | (tokens == FIRST_SLOT)
        vectors = self.gru_input(memory, vectors, said).flatten(0, 1)[:, None]
        hidden = run_gru(self.gru, vectors, hidden.flatten(0, 1)).view_as(hidden)
        word, switch, copies = self.decode(memory, hidden, said)
        result = self.output.log_probabilities(word, self._no_slots(word))
        result += nn.functional.logsigmoid(switch)[..., None]
        copies += nn.functional.logsigmoid(-switch)[..., None] + memory.closed
        result[..., FIRST_SLOT : FIRST_SLOT + copies.shape[2]] = copies
        # Within a sentence, a capital makes a name.
        within = ~torch.isin(tokens, self.before_openers)
        result[..., self.opens] += NEVER * within[..., None]
        return result, State(memory, (hidden, said, has_item))

    def end_penalty(self, state: State) -> Tensor:
        """What ending costs: `omission` for each triple that is unsaid, and for the item."""
        _, said, has_item = state.hidden
        missing = self.unsaid(Memory(*state.memory), said).sum(2)
        missing += ~has_item & (not self.architecture.frames)
        return self.decoding.omission * missing

    def trace(self, batch: Batch) -> tuple[Tensor, Tensor]:
        _, (_, switch, copies) = self.teacher_force(batch)
        by_slot = copies[..., PARTS:].softmax(2)
        return switch.sigmoid(), by_slot.unflatten(2, (-1, self.per_triple)).sum(3)

    def _no_slots(self, like: Tensor) -> Tensor:
        """Offsets that keep the softmax over words from choosing a slot by its position."""
        return like.new_full((self.slots,), NEVER)
