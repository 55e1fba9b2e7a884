"""One input with its texts, as a pairs file or a benchmark gives it."""

from dataclasses import dataclass, fields
from operator import attrgetter

Terms = tuple[str, str, str]
"""Subject, property and object, as the file spells them."""
HELD_OUT = "input_held_out"
"""In place of a split, the reason for dropping an entry."""


@dataclass(frozen=True, slots=True)
class Entry:
    id: str
    """Its file and its place there, such as `test/testdata_with_lex/Id1` or `pairs.jsonl:12`."""
    triples: tuple[Terms, ...]
    texts: tuple[str, ...]
    category: str | None = None
    seen: bool | None = None
    """Whether its category occurs in the training split."""
    subset: str | None = None
    """In WebNLG 2020's test set: `seen_categories`, `unseen_entities` or `unseen_categories`."""
    labels: tuple[tuple[str, str], ...] = ()
    """Terms with their names in the texts' language, where the two differ."""
    split: str | None = None
    """The split that its own row names."""
    has_all_texts: bool = False
    """Whether its file lists an input's texts together. If not, equal inputs pool theirs."""


fields_of = attrgetter(*(field.name for field in fields(Entry)))
"""An entry as the tuple of its constructor's arguments."""
