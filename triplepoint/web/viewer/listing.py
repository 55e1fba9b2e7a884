"""The list that a search and filters select, and an example's place in it."""

from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

import numpy as np

from pipeline.format.corpus import MANIFEST
from pipeline.format.input import Input
from triplepoint.inspection.corpus import Corpus, open_corpus
from triplepoint.inspection.example import Example
from triplepoint.inspection.facts import classes_of, facts_of
from triplepoint.inspection.index import IndexRow

LONGEST_PAGE = 200
MOST_HIDDEN = 5


class Query(NamedTuple):
    text: str | None
    type: str | None
    split: str | None


class Selection(NamedTuple):
    positions: np.ndarray
    near: bool
    """Whether nothing matches the search, and these are the nearest spellings."""
    hidden: np.ndarray
    """What the user is likely looking for, but the filters leave out."""


class Listing:
    def __init__(self, corpus: Corpus, version: str) -> None:
        self.corpus, self.index, self.version = corpus, corpus.index, version
        self.select = lru_cache(maxsize=8)(self._select)

    def page(self, query: Query, start: int, size: int) -> dict[str, Any]:
        positions, near, hidden = self.select(query)
        return {
            "total": len(positions),
            "near": near,
            "entries": self._entries(positions[start:][:size][:LONGEST_PAGE]),
            "hidden": self._entries(hidden[:MOST_HIDDEN]),
            "class": query.type and self.index.class_iri(query.type),
        }

    def describe(self, query: Query, position: int) -> dict[str, Any]:
        """An example or a dropped article, with its rank in the list if it is there."""
        (entry,) = self._entries(np.array([position]))
        ranks = np.flatnonzero(self.select(query).positions == position)
        described = {"entry": entry, "rank": int(ranks[0]) if len(ranks) else None}
        if entry["dropped"]:
            return described
        (row,) = self.corpus.rows(self.index.entries(np.array([position])))[0].to_pylist()
        example, input_ = Example.from_row(row, entry["split"], entry["row"]), Input.of(row)
        return described | {
            "facts": facts_of(input_) + classes_of(input_),
            "example": asdict(example),
            "terms": [example.terms(triple) for triple in example.triples],
            "texts": [(title, [*map(asdict, text)]) for title, text in example.texts().items()],
        }

    def _select(self, query: Query) -> Selection:
        passing = self.index.select(query.type, query.split)
        if query.text is None:
            return Selection(passing, False, passing[:0])
        named, holding = self.index.named(query.text), self.index.search(query.text)
        found = np.concatenate([named, holding[~np.isin(holding, named)]])
        near = not len(found)
        found = self.index.near(query.text) if near else found
        # A search without filters finds dropped articles too, so that it can say why.
        if not (query.type or query.split):
            return Selection(found, near, found[:0])
        shown = found[np.isin(found, passing)]
        sought = named if len(shown) else found
        return Selection(shown, near, sought[:0] if np.isin(sought, shown).any() else sought)

    def _entries(self, positions: np.ndarray) -> list[dict[str, Any]]:
        def fields(row: IndexRow) -> dict[str, Any]:
            return asdict(row) | {"reason": row.reason, "n": int(self.index.ordinals[row.position])}

        return list(map(fields, self.index.entries(positions)))


class LatestListing:
    """The listing of whatever corpus a folder holds now, since a build may replace it."""

    def __init__(self, corpus: Corpus) -> None:
        self._path, self._lock = corpus.folder.path, Lock()
        self._listing = Listing(corpus, _version(self._path))

    def get(self) -> Listing:
        with self._lock:
            if (version := _version(self._path)) != self._listing.version:
                self._listing = Listing(open_corpus(self._path), version)
            return self._listing


def _version(folder: Path) -> str:
    try:
        manifest = (folder / MANIFEST).stat()
    except OSError:
        return ""  # opening the folder then says what is wrong
    return f"{manifest.st_ino}-{manifest.st_mtime_ns}"
