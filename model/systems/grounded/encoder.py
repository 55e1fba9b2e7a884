"""Triples that attend to each other, and slots that are known by their own features.

Shapes, besides those of `Network`: E triples, R real triples in all, and
S = P + E * (Q + 1) slots, of which the first P hold the parts of the item's label.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from model.inputs.vocabulary import FIRST_SLOT, RARE
from model.neural.layers.copying import NEVER
from model.neural.layers.triples import pad_triples
from model.neural.network import Batch
from model.systems.grounded.label import PARTS
from model.systems.grounded.settings import GroundedArchitecture

HEADS = 4
RELATIONS = 5
LAST_ORDINAL = 7


class Encoded(NamedTuple):
    item: Tensor
    """[B, e]"""
    triples: Tensor
    """[R, m]"""
    slots: Tensor
    """[R, Q + 1, e]"""
    parts: Tensor
    """[B, P, e]: the label's."""


class GraphEncoder(nn.Module):
    def __init__(self, sources: int, q: int, settings: GroundedArchitecture) -> None:
        super().__init__()
        m, e = settings.size, settings.embedding_size
        self.forget = settings.forget
        self.embedding = nn.Embedding(sources, e, padding_idx=0)
        nn.init.normal_(self.embedding.weight, std=0.1)
        self.part = nn.Parameter(torch.randn(PARTS, e) * 0.1)
        self.label, self.slot_of_part = nn.Linear(PARTS * e, e), nn.Linear(2 * e, e)
        self.ordinal = nn.Parameter(torch.randn(LAST_ORDINAL + 1, e) * 0.1)
        self.rank = nn.Parameter(torch.randn(q + 1, e) * 0.1)
        self.triple = nn.Linear(5 * e, m)
        self.layers = nn.ModuleList(_Layer(settings) for _ in range(settings.graph_layers))
        self.norm = nn.LayerNorm(m)
        self.slot_of_triple, self.slot_of_form = nn.Linear(m, e), nn.Linear(e, e)
        self.dropout = nn.Dropout(settings.dropout)

    def forward(self, batch: Batch) -> Encoded:
        sources, real = self._forgetting(batch), batch.filled["predicate"]
        inputs, width = sources["predicate"].shape

        def embedded(*names: str) -> Tensor:
            """The sum of these sources' vectors at each real triple: [R, 1 or Q + 1, e]."""
            tokens = torch.stack([sources[name].view(inputs * width, -1) for name in names], -1)
            return self.embedding(tokens[real]).sum(2)

        words = self.embedding(sources["part_word"])
        item = self.embedding(sources["class"][:, 0]) + self.label(words.flatten(1))
        label = self.slot_of_part(torch.cat([words, item[:, None].expand_as(words)], 2)) + self.part
        forms = embedded("word", "shape")
        # The predicate's slot says nothing that the triple does not.
        forms = torch.cat([forms[:, :-1], torch.zeros_like(forms[:, -1:])], 1)
        relations = _relations(batch.sources)
        # The first of a film's stars is the likeliest to be named.
        ordinal = relations[..., -1].tril(-1).sum(2).clamp(max=LAST_ORDINAL).flatten()[real]
        parts = [
            embedded("predicate", "first_word", "last_word")[:, 0],
            embedded("role")[:, 0] + self.ordinal[ordinal],
            embedded("subject")[:, 0],
            embedded("object")[:, 0] + forms[:, 0],
            item[real // width],
        ]
        triples = self.triple(self.dropout(torch.cat(parts, 1)))
        padding = NEVER * (sources["predicate"][:, None, None] == 0)
        for layer in self.layers:
            triples = layer(triples, relations.to(triples.dtype), padding, batch)
        triples = self.norm(triples)
        slots = self.slot_of_triple(triples)[:, None] + self.slot_of_form(forms) + self.rank
        return Encoded(item, triples, slots.tanh(), label.tanh())

    def _forgetting(self, batch: Batch) -> dict[str, Tensor]:
        """In training, make some inputs look new: most of their names and words are unknown.

        Only a predicate that the target copies is hidden. So the model learns to spell out one
        that it does not know, and not to guess its wording.
        """
        sources = batch.sources
        if not (self.training and self.forget):
            return sources
        predicate = sources["predicate"]
        is_new = torch.rand(len(predicate), 1, device=predicate.device) < self.forget
        places = torch.arange(1, predicate.shape[1] + 1, device=predicate.device)
        copy = FIRST_SLOT + PARTS + places * len(self.rank) - 1
        is_copied = (batch.previous[:, :, None] == copy).any(1)
        shares: dict[str, float | Tensor] = dict.fromkeys(
            ("subject", "object", "word", "part_word"), 0.85
        )
        shares |= {
            "predicate": 0.9 * is_copied,
            "first_word": 0.5 * is_copied,
            "last_word": 0.5 * is_copied,
        }
        changed = {}
        for name, share in shares.items():
            tokens = sources[name]
            lost = is_new & (tokens != 0) & (torch.rand(tokens.shape, device=tokens.device) < share)
            changed[name] = tokens.masked_fill(lost, RARE)
        return sources | changed


def _relations(sources: dict[str, Tensor]) -> Tensor:
    """[B, E, E, RELATIONS]: which ends two triples share, and whether they share a predicate."""
    subject, object_ = sources["subject_node"], sources["object_node"]
    phrase = sources["word"].view(*subject.shape, -1)[..., -1] + (sources["predicate"] << 32)
    pairs = [(a, b) for a in (subject, object_) for b in (subject, object_)] + [(phrase, phrase)]
    return torch.stack([a[:, :, None] == b[:, None] for a, b in pairs], -1)


class _Layer(nn.Module):
    """A transformer layer whose attention is steered by the graph. It has no positions."""

    def __init__(self, settings: GroundedArchitecture) -> None:
        super().__init__()
        m = settings.size
        width = -(-m // 2 // HEADS) * HEADS
        self.project = nn.Sequential(nn.LayerNorm(m), nn.Linear(m, 3 * width))
        self.bias = nn.Linear(RELATIONS, HEADS, bias=False)
        nn.init.normal_(self.bias.weight)
        self.merge = nn.Sequential(nn.Linear(width, m), nn.Dropout(settings.dropout))
        self.feed = feed_forward(settings)

    def forward(self, triples: Tensor, relations: Tensor, padding: Tensor, batch: Batch) -> Tensor:
        projected = pad_triples(self.project(triples), batch).unflatten(2, (3, HEADS, -1))
        queries, keys, values = projected.permute(2, 0, 3, 1, 4)
        mask = 3 * self.bias(relations).permute(0, 3, 1, 2) + padding
        seen = functional.scaled_dot_product_attention(queries, keys, values, mask.to(keys.dtype))
        seen = seen.transpose(1, 2).flatten(2).flatten(0, 1)[batch.filled["predicate"]]
        triples = triples + self.merge(seen)
        return triples + self.feed(triples)


def feed_forward(settings: GroundedArchitecture) -> nn.Module:
    m = settings.size
    layers = nn.LayerNorm(m), nn.Linear(m, m), nn.ReLU(), nn.Linear(m, m)
    return nn.Sequential(*layers, nn.Dropout(settings.dropout))
