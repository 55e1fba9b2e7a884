"""What a source yields: articles, each a text with its mentions and its triples."""

import hashlib
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pipeline.format.slots import Entity, Triple


@dataclass(slots=True)
class Article:
    item: str
    label: str
    type: str | None
    biography: bool
    split: str
    summary: str = ""
    triples: list[Triple] = field(default_factory=list)
    mentions: list[tuple[int, int, str]] = field(default_factory=list)
    """Start, end and IRI, in the text's order and without overlaps. The item's are among them."""
    dropped: str | None = None
    benchmark: dict[str, Any] | None = None
    """The columns that only a benchmark fills. Its mentions may be of literals too."""

    def values(self) -> set[str]:
        return {triple.object for triple in self.triples if triple.datatype}


class Articles(NamedTuple):
    articles: list[Article]
    entities: dict[str, Entity]
    """The label and class of what the articles name. It may label predicates and classes too."""


def split_of(item: str) -> str:
    """Train (85%), validation (10%) or test (5%), by the IRI alone, so the same in every corpus."""
    bucket = int.from_bytes(hashlib.sha256(item.encode()).digest()[:8]) % 100
    return "train" if bucket < 85 else "validation" if bucket < 95 else "test"
