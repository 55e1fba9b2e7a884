"""The paper's pointer-generator (section 3). docs/model.md maps its equations to this file."""

from dataclasses import replace
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import torch
from torch import Tensor, nn
from torch.nn import functional

from model.decoding.beam import Search, State
from model.inputs.ragged import combine_chunks, relist
from model.inputs.vocabulary import FIRST_SLOT, Vocabulary
from model.neural.layers.copying import NEVER, mix
from model.neural.layers.gru import TokenGRU
from model.neural.layers.output import OutputLayer
from model.neural.layers.triples import TRIPLE_COLUMNS, TripleEncoder, pad_triples, triple_sources
from model.neural.network import Batch, Network
from model.neural.settings import PRESETS, PaperArchitecture, PaperSettings
from model.neural.system import NeuralSystem
from model.system import Word
from pipeline.format.input import Input
from pipeline.format.tokens import slot_of, slot_token, token_text


class Memory(NamedTuple):
    """An input as the decoder reads it. Eq. 6 is linear, so the triples are mapped beforehand."""

    keys: Tensor
    """[B, E, m]: W_a h_f."""
    values: Tensor
    """[B, E, m]: W_c h_f."""
    switches: Tensor
    """[B, E, 1]: each triple's term in Eq. 11."""
    padding: Tensor
    """[B, 1, E]: NEVER where there is no triple, else 0."""
    null: Tensor
    """[B, Q * E_max]: NEVER at a null slot, else 0."""


class Attended(NamedTuple):
    attention: Tensor
    """[B, T, E]: Eq. 5."""
    mixed: Tensor
    """[B, T, m]: Eq. 7."""
    switch: Tensor
    """[B, T]: the logit of p_gen."""
    log_q: Tensor
    """[B, T, Q * E]: the logarithm of Eq. 10."""


class PointerNetwork(Network):
    def __init__(
        self, sources: int, targets: Vocabulary, q: int, e_max: int, settings: PaperArchitecture
    ) -> None:
        super().__init__()
        m, self.q, self.e_max = settings.size, q, e_max
        self.encoder = TripleEncoder(sources, settings)
        self.decoder = TokenGRU(len(targets), settings)
        self.w_a, self.w_c, self.w_h = (nn.Linear(m, m, bias=False) for _ in range(3))
        self.switch_c, self.switch_h = nn.Linear(m, 1, bias=False), nn.Linear(m, 1)
        self.output = OutputLayer(m, targets, settings, reserved=q * e_max)
        self.ranks = nn.Linear(m, q, bias=False) if settings.choose_form else None
        self.key_scale = m**-0.5 if settings.scaled else 1.0
        self.dropout = nn.Dropout(settings.dropout)

    def encode(self, batch: Batch) -> Memory:
        triples = self.encoder.encode(batch)
        mapped = self.w_a(triples) * self.key_scale, self.w_c(triples), self.switch_c(triples)
        keys, values, switches = (pad_triples(tensor, batch) for tensor in mapped)
        slots = batch.sources["slots"]
        null = NEVER * (functional.pad(slots, (0, self.q * self.e_max - slots.shape[1])) == 0)
        padding = NEVER * (batch.sources["predicate"][:, None] == 0)
        return Memory(keys, values, switches, padding, null)

    def attend(self, memory: Memory, hidden: Tensor) -> Attended:
        """Eq. 5 to 7 and 9 to 11 for any number of decoder states [B, T, m] at once."""
        scores = hidden @ memory.keys.mT + memory.padding
        attention = scores.softmax(2)
        mixed = torch.tanh(attention @ memory.values + self.w_h(hidden))
        switch = (attention @ memory.switches + self.switch_h(hidden))[..., 0].to(scores.dtype)
        null = memory.null[:, None, : scores.shape[2] * self.q]
        pointed = scores.repeat_interleave(self.q, 2)
        if self.ranks is not None:
            pointed = pointed + self.ranks(mixed).tile(scores.shape[2])
        # With nothing to copy, p_gen is 1.
        switch = switch.where((null == 0).any(2), -NEVER)
        return Attended(attention, mixed, switch, (pointed + null).log_softmax(2))

    def loss(self, batch: Batch) -> Tensor:
        """Eq. 1, with Eq. 12 worked out for the target tokens alone."""
        memory = self.encode(batch)
        attended = self.attend(memory, self.decoder(batch.previous))
        mixed, switch, log_q = (t.flatten(0, 1).index_select(0, batch.real) for t in attended[1:])
        null = memory.null[batch.real // batch.previous.shape[1]]
        generated = self.output.log_likelihood(self.dropout(mixed), batch.target, null)
        slot = batch.target - FIRST_SLOT
        is_slot = (slot >= 0) & (slot < log_q.shape[1])
        copied = log_q.gather(1, (slot * is_slot)[:, None])[:, 0].where(is_slot, NEVER)
        return -mix(switch, generated, copied).sum()

    def start(self, batch: Batch) -> State:
        memory = self.encode(batch)
        return State(memory, (torch.zeros_like(memory.keys[:, :1]),))

    def step(self, state: State, tokens: Tensor) -> tuple[Tensor, State]:
        """Eq. 12 for every token."""
        memory = Memory(*state.memory)
        hidden = self.decoder.step(tokens, state.hidden[0])
        _, mixed, switch, log_q = self.attend(memory, hidden)
        switch, slots = switch[..., None], slice(FIRST_SLOT, FIRST_SLOT + log_q.shape[2])
        result = self.output.log_probabilities(mixed, memory.null[:, None])
        either = mix(switch, result[..., slots], log_q)
        result += functional.logsigmoid(switch)
        result[..., slots] = either
        return result, State(memory, (hidden,))

    def trace(self, batch: Batch) -> tuple[Tensor, Tensor]:
        attended = self.attend(self.encode(batch), self.decoder(batch.previous))
        return attended.switch.sigmoid(), attended.attention


class Pointer(NeuralSystem):
    # At the shared rates, the pointer's loss on a small corpus jumps about.
    presets: ClassVar = PRESETS | {
        "default": PRESETS["default"].changed(learning_rate=1e-3),
        "small": PRESETS["small"].changed(learning_rate=2e-3, patience=5),
    }
    columns = (*TRIPLE_COLUMNS, "slots", "target")

    settings: PaperSettings

    @property
    def q(self) -> int:
        return self.lexicon.q

    @property
    def merged(self) -> int:
        """How many of the corpus's slots make one of the network's."""
        return self.lexicon.q // self.q

    def reserved(self) -> list[str]:
        return [slot_token(slot + 1) for slot in range(self.q * self.lexicon.e_max)]

    def sources(self, rows: pa.Table) -> dict[str, pa.Array]:
        slots = combine_chunks(rows["slots"])
        filled = slots.flatten().is_valid().cast(pa.uint8())
        if self.merged > 1:
            filled = pa.array(np.asarray(filled).reshape(-1, self.merged).max(1))
            slots = combine_chunks(rows["triples"])
        return triple_sources(rows) | {"slots": relist(slots, filled)}

    def targets(self, rows: pa.Table) -> pa.Array:
        return rows[self.columns[-1]]

    def build_network(self) -> Network:
        sources, targets = len(self.source_vocabulary), self.target_vocabulary
        architecture = self.settings.architecture
        return PointerNetwork(sources, targets, self.q, self.lexicon.e_max, architecture)

    def search(self, beam: int) -> Search:
        """The GRU sees only a slot's position, so left alone it copies its favourite again."""
        search = super().search(beam)
        # The text of a chain names the entity in its middle twice.
        if not search.repeat or self.traits.chains:
            return search
        return replace(search, once=range(FIRST_SLOT, FIRST_SLOT + len(self.reserved())))

    def realise(self, row: dict[str, Any], tokens: list[str], seed: int) -> list[Word]:
        source = Input.of(row)
        name, words = self.lexicon.item_name(source.label), []
        for token in tokens:
            if number := slot_of(token):
                merged = range((number - 1) * self.merged + 1, number * self.merged + 1)
                slot = next(source.slot(n) for n in merged if source.slots[n - 1] is not None)
                words.append(Word(token, slot.form, slot.number, slot.triple))
            else:
                words.append(Word(token, token_text(token, name, source.slots)))
        return words


class PointerTuples(Pointer):
    """Also writes the entities outside the triples, as surface form tuples."""

    columns = (*TRIPLE_COLUMNS, "slots", "target_with_tuples")


class PointerSingle(Pointer):
    """The paper's adaptation of See et al.: one form for each triple."""

    @property
    def q(self) -> int:
        return 1

    def targets(self, rows: pa.Table) -> pa.Array:
        lists = combine_chunks(super().targets(rows))
        tokens, places = lists.flatten(), range(self.merged * self.lexicon.e_max)
        old = pa.array([slot_token(place + 1) for place in places])
        new = pa.array([slot_token(place // self.merged + 1) for place in places])
        return relist(lists, pc.coalesce(new.take(pc.index_in(tokens, old)), tokens))
