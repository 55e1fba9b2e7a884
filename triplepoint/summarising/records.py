"""What goes into a run, and what comes out."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from model.system import Word
from pipeline.format.slots import Entity, Triple


class Unused(NamedTuple):
    """A triple of the source that the system was not given."""

    subject: str
    predicate: str
    object: str
    reason: str


@dataclass(frozen=True)
class Description:
    """An entity, with all that the source says of it."""

    item: str
    label: str
    type: str | None
    triples: list[Triple]
    entities: dict[str, Entity]
    """The name and class of each node of the triples."""
    labels: dict[str, str]
    """As in `Input.labels`."""
    unused: list[Unused] = field(default_factory=list)


@dataclass(frozen=True)
class Summary:
    item: str
    label: str
    text: str
    words: list[Word]
    triples: list[Triple]
    """What the system read. `said`, and a word's `triple`, count in these from 1."""
    left_out: int
    """Usable triples past the run's E_max."""
    ignored: list[str]
    """The entity's predicates that the run does not know."""
    said: list[int]
    labels: dict[str, str]
    """The label of each entity, predicate and class whose IRI does not spell it."""
    unused: list[Unused]

    def __str__(self) -> str:
        return self.text

    def as_dict(self) -> dict[str, Any]:
        return vars(self) | {
            "words": [vars(word) for word in self.words],
            "triples": [triple._asdict() for triple in self.triples],
            "unused": [unused._asdict() for unused in self.unused],
        }
