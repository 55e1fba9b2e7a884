"""One input to a system: the columns of a corpus row that do not depend on its text."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

import pyarrow as pa

from pipeline.format.slots import InputTriple
from pipeline.names import title

INPUT_COLUMNS = ("item", "label", "type", "triples", "slots", "category", "labels")
_title = lru_cache(maxsize=1 << 17)(title)


class Slot(NamedTuple):
    """A phrase that a text may copy from its input: an entry of the extended vocabulary, V^ext."""

    number: int
    """From 1, as in the token `[ext_N]`."""
    triple: int
    """The number of the triple that it belongs to, from 1."""
    rank: int
    """Its place among its triple's Q slots, from 0."""
    term: str
    """The entity or literal that it names."""
    form: str


@dataclass(frozen=True)
class Input:
    item: str
    label: str
    type: str | None
    triples: Sequence[InputTriple]
    slots: Sequence[str | None]
    category: str | None = None
    labels: Mapping[str, str] = field(default_factory=dict)
    """The label of each entity, predicate and class whose IRI does not already spell it."""

    @classmethod
    def of(cls, row: Mapping[str, Any]) -> "Input":
        triples = [InputTriple(**triple) for triple in row["triples"]]
        labels = {each["iri"]: each["label"] for each in row.get("labels") or ()}
        kinds = row.get("type"), triples, row["slots"], row.get("category")
        return cls(row["item"], row["label"], *kinds, labels)

    @classmethod
    def all_of(cls, rows: pa.Table) -> list["Input"]:
        return list(map(cls.of, rows.to_pylist()))

    def label_of(self, iri: str) -> str:
        return self.label if iri == self.item else self.labels.get(iri) or _title(iri)

    @property
    def q(self) -> int:
        """How many slots each triple has: the paper's Q."""
        return len(self.slots) // len(self.triples)

    def slots_of(self, triple: int) -> Sequence[str | None]:
        """The forms in the slots of the triple with this number, from 1."""
        return self.slots[(triple - 1) * self.q : triple * self.q]

    def slot(self, number: int) -> Slot:
        """The slot `number`, from 1. A null slot has an empty form."""
        index, rank = divmod(number - 1, self.q)
        form = self.slots[number - 1] or ""
        return Slot(number, index + 1, rank, self.triples[index].term(rank), form)

    def slot_number(self, triple: int, rank: int = 0) -> int:
        """The inverse of `slot`, for a triple's number, from 1, and a rank, from 0."""
        return (triple - 1) * self.q + rank + 1

    def filled_slots(self) -> Iterator[Slot]:
        return (self.slot(number) for number, form in enumerate(self.slots, 1) if form)
