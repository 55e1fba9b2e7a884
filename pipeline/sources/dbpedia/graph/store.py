"""Reading the joined graph."""

import json
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property, partial
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from pipeline.format.slots import Entity
from pipeline.sources.dbpedia.dumps.parse import compact
from pipeline.sources.dbpedia.graph.grouped import Grouped

ENTITIES = "entities"
"""A table with the columns id, iri, label and type."""
TRIPLES = "triples"
"""A table of id, predicate, object, literal and datatype. All but literal are numbers, or -1."""
SUMMARIES = "summaries"
ARTICLES = "articles.npz"
NAMES = "names.parquet"
TERMS = "terms.json"

SHARD_ARTICLES = 25_000
_WANTED_SHARDS = 8

Row = TypeVar("Row", bound=tuple[Any, ...])


class Shard(NamedTuple):
    """A range of articles that are all biographies, or none, so that both corpora can share it."""

    people: bool
    start: int
    stop: int


class JoinedGraph:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.entities = Grouped(folder / ENTITIES)
        self.triples = Grouped(folder / TRIPLES)
        self.summaries = Grouped(folder / SUMMARIES)
        tables = json.loads((folder / TERMS).read_bytes())
        self.terms: list[str | None] = [*tables["terms"], None]
        """Predicates and datatypes by their number."""
        self.classes: dict[str, int] = tables["classes"]

    @cached_property
    def _articles(self) -> dict[str, np.ndarray]:
        with np.load(self.folder / ARTICLES) as arrays:
            return dict(arrays)

    def articles(self, shard: Shard) -> np.ndarray:
        ids, person = self._articles["id"], self._articles["person"]
        return ids[person == shard.people][shard.start : shard.stop]

    def shards(self, limit: int | None, biographies: bool, least_size: int) -> list[Shard]:
        """Shards of equal size. They never depend on the number of workers."""
        person = self._articles["person"]
        person = (person[person] if limit and biographies else person)[:limit]
        size = min(max(len(person) // _WANTED_SHARDS, least_size), SHARD_ARTICLES)
        shards = []
        for people in (True, False):
            count = int((person == people).sum())
            parts = -(-count // size)
            shards += [
                Shard(people, count * i // parts, count * (i + 1) // parts) for i in range(parts)
            ]
        return shards

    def describe(self, ids: np.ndarray) -> dict[int, tuple[str, Entity]]:
        """The IRI, label and class of each number in `ids` but -1."""
        table = self.entities.take(np.unique(ids[ids >= 0]))
        numbers, iris, labels, types = columns(table)
        entities = records(Entity, labels, types)
        return dict(zip(numbers, zip(iris, entities, strict=True), strict=True))

    def number(self, iris: Collection[str]) -> dict[str, int]:
        """The numbers of those IRIs that the graph knows, through redirects."""
        names = compact(pa.array(iris, pa.string()))
        found = pq.read_table(self.folder / NAMES, filters=pc.field("name").isin(names))
        ids = dict(zip(*columns(found.select(["name", "id"])), strict=True))
        return {iri: ids[n] for iri, n in zip(iris, names.to_pylist(), strict=True) if n in ids}


def columns(table: pa.Table) -> list[list[Any]]:
    return [column.to_pylist() for column in table.columns]


def records(kind: type[Row], *fields: Iterable[Any]) -> Iterator[Row]:
    """Named tuples from columns, without the Python code that their constructor runs."""
    return map(partial(tuple.__new__, kind), zip(*fields, strict=True))


def by_id(ids: Iterable[int], values: Iterable[Any]) -> dict[int, list[Any]]:
    """Values grouped under their ids, which come sorted."""
    pairs = groupby(zip(ids, values, strict=True), itemgetter(0))
    return {key: list(map(itemgetter(1), group)) for key, group in pairs}
