"""Finding articles by name, class and split, in the corpus's index and without its shards."""

from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.errors import TriplepointError, printable
from pipeline.format.corpus import DROP_REASONS, SPLITS
from pipeline.names import expand, shorten, title
from pipeline.text.typed_names import iri_and_label, is_exact_iri
from triplepoint.inspection.scan import equal, read_column, read_rows, where
from triplepoint.inspection.search import holding_words, listed, nearest, suggest

DROPPED = "dropped"

Namer = Callable[[Collection[str]], dict[str, str]]
"""Gives what to call each of some IRIs."""


@dataclass(frozen=True)
class IndexRow:
    """A row of the index: an example, or an article that was dropped."""

    position: int
    item: str
    label: str
    type: str | None
    split: str | None
    row: int | None
    dropped: str | None

    @property
    def reason(self) -> str | None:
        return self.dropped and DROP_REASONS.get(self.dropped, self.dropped)

    def check_kept(self) -> None:
        if self.dropped:
            name = printable(shorten(self.item))
            raise TriplepointError(f"{name} was dropped from this corpus: {self.reason}.")


class Index:
    """Each column is read when it is first needed."""

    def __init__(self, path: Path, names: Namer) -> None:
        self.path, self._names = path, names
        self._columns: dict[str, pa.ChunkedArray] = {}

    def entries(self, positions: np.ndarray) -> list[IndexRow]:
        rows = zip(positions.tolist(), read_rows([self.path], positions), strict=True)
        return [IndexRow(position, **row.to_pylist()[0]) for position, row in rows]

    def find(self, name: str) -> np.ndarray:
        """The positions of the one entity that `name` names. The exact spelling wins."""
        if not name.strip():
            raise TriplepointError("The entity's name is empty. Give a name, dbr: form or IRI.")
        positions = self.named(name)
        items = self.items(positions)
        if len(items) == 1:
            return positions
        if items:
            raise TriplepointError(
                f"{name!r} names several entities. Choose one of {listed(items)}."
            )
        holding = sorted(self.items(self.search(name)[:1000]), key=len)
        near = holding or self.items(self.near(name))
        raise TriplepointError(f"This corpus has no entity {name!r}. {suggest(near)}")

    def named(self, name: str) -> np.ndarray:
        """The positions whose IRI or label is `name`. Only a well-formed IRI is case-sensitive."""
        iri, label = iri_and_label(name)
        if is_exact_iri(name):
            as_typed = equal(self._column("item"), expand(name))
            return as_typed if len(as_typed) else equal(self._column("item"), iri)
        spellings = ("item", iri), ("item", name), ("label", label), ("label", name)
        for column, text in dict.fromkeys(spellings):
            found = equal(self._column(column), text, ignore_case=True)
            if len(found):
                values = self._column(column)
                exact = [values[position].as_py() == text for position in found.tolist()]
                return found[exact] if any(exact) else found
        return found

    def search(self, text: str) -> np.ndarray:
        return holding_words(self._column("label"), text)

    def near(self, name: str) -> np.ndarray:
        return nearest(self._column("label"), name)

    def select(self, type: str | None = None, split: str | None = None) -> np.ndarray:
        """The examples of a class and a split. The split `dropped` gives dropped articles."""
        splits = self._column("split")
        if split is None:
            positions = where(pc.is_valid(splits))
        elif split == DROPPED:
            positions = where(pc.is_null(splits))
        elif split in SPLITS:
            positions = equal(splits, split)
        else:
            raise TriplepointError(f"There is no split {split!r}. Choose {', '.join(SPLITS)}.")
        if type is None:
            return positions
        return positions[np.isin(positions, equal(self._column("type"), self.class_iri(type)))]

    @cached_property
    def classes(self) -> Counter[str]:
        """The number of examples of each class."""
        types = self._column("type").filter(pc.is_valid(self._column("split"))).drop_null()
        return Counter({c["values"]: c["counts"] for c in types.value_counts().to_pylist()})

    @cached_property
    def class_names(self) -> dict[str, str]:
        return self._names(self.classes)

    def class_iri(self, name: str) -> str:
        """The class that `name` names: `dbo:SoccerPlayer`, its IRI, or `soccer player`."""
        from rapidfuzz import process

        def key(text: str) -> str:
            return title(expand(text)).lower().replace(" ", "")

        if expand(name) in self.classes:
            return expand(name)
        rarest_first = [iri for iri, _ in reversed(self.classes.most_common())]
        known = {key(text): iri for iri in rarest_first for text in (iri, self.class_names[iri])}
        if key(name) in known:
            return known[key(name)]
        matches = process.extract(key(name), list(known), limit=3)
        near = list(dict.fromkeys(self.class_names[known[match]] for match, _, _ in matches))
        advice = f" The nearest are {listed(near, 'and')}." if near else ""
        raise TriplepointError(f"No example has the class {name!r}.{advice}")

    def items(self, positions: np.ndarray) -> list[str]:
        """The distinct entities at `positions`."""
        items = self._column("item")
        return list(dict.fromkeys(items[position].as_py() for position in positions.tolist()))

    def rows(self, positions: np.ndarray) -> pa.ChunkedArray:
        """Where in their split the examples at `positions` are."""
        return self._column("row").take(positions)

    @cached_property
    def ordinals(self) -> np.ndarray:
        """For each position, which of its entity's rows it is, from 1."""
        items = self._column("item").combine_chunks().dictionary_encode().indices
        order = np.argsort(entities := np.from_dlpack(items), kind="stable")
        ordinals = np.empty(len(order), int)
        ordinals[order] = np.arange(len(order)) - np.searchsorted(entities[order], entities[order])
        return ordinals + 1

    def _column(self, name: str) -> pa.ChunkedArray:
        if name not in self._columns:
            self._columns[name] = read_column(self.path, name)
        return self._columns[name]
