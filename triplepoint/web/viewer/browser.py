"""The list that a search and filters select, and an example's place in it."""

from dataclasses import asdict
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from triplepoint.inspection.corpus import Corpus
from triplepoint.inspection.index import IndexRow

LONGEST_PAGE = 200


class Query(NamedTuple):
    text: str | None
    type: str | None
    split: str | None


class Browser:
    def __init__(self, corpus: Corpus) -> None:
        self.corpus, self.index = corpus, corpus.index
        self.select = lru_cache(maxsize=8)(self._select)

    def page(self, query: Query, start: int, size: int) -> dict[str, Any]:
        positions, near = self.select(query)
        entries = self.index.entries(positions[start:][:size][:LONGEST_PAGE])
        return {"total": len(positions), "near": near, "entries": [*map(self._entry, entries)]}

    def describe(self, query: Query, position: int) -> dict[str, Any]:
        """An example or a dropped article, with its rank in the list if it is there."""
        entry = self.index.entries(np.array([position]))[0]
        ranks = np.flatnonzero(self.select(query)[0] == position)
        described = {"entry": self._entry(entry), "rank": int(ranks[0]) if len(ranks) else None}
        if entry.dropped:
            return described
        example = self.corpus.load(np.array([position]))[0]
        return described | {
            "example": asdict(example),
            "terms": [example.terms(triple) for triple in example.triples],
            "texts": [
                (title, [*map(asdict, text)])
                for title, text in example.texts().items()
                if title != "Kept and cut" and title != "Supported"
            ],
        }

    def _select(self, query: Query) -> tuple[np.ndarray, bool]:
        """The positions to list, and whether they are only near matches."""
        passing = self.index.select(query.type, query.split)
        if query.text is None:
            return passing, False
        named, holding = self.index.named(query.text), self.index.search(query.text)
        found = np.concatenate([named, holding[~np.isin(holding, named)]])
        near = not len(found)
        found = self.index.near(query.text) if near else found
        # A search without filters finds dropped articles too, so that it can say why.
        return (found[np.isin(found, passing)] if query.type or query.split else found), near

    def _entry(self, entry: IndexRow) -> dict[str, Any]:
        nth = int(self.index.ordinals[entry.position])
        return asdict(entry) | {"reason": entry.reason, "n": nth}
