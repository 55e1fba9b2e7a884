"""A graph's statements by subject, in SQLite, so that memory does not grow with the graph."""

import marshal
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path

from pipeline.sources.rdf.statement import BLANK, Statement
from pipeline.sources.rdf.vocabulary import DIRECT_CLAIM, EQUIVALENT, TYPES

_BATCH = 20_000
_CACHE_KB = 32_000
_statement = partial(tuple.__new__, Statement)


@dataclass
class Terms:
    """What a node's own statements do not show: how the rest of the graph uses it."""

    predicates: set[str] = field(default_factory=set)
    classes: set[str] = field(default_factory=set)
    equivalents: set[tuple[str, str]] = field(default_factory=set)
    properties: dict[str, str] = field(default_factory=dict)
    """For a Wikibase's predicate, the entity that holds its label."""

    def update(self, other: "Terms") -> None:
        for name, mine in vars(self).items():
            mine.update(getattr(other, name))


@dataclass(frozen=True)
class Batch:
    """Statements made ready for a store, which is work that another process can do."""

    by_subject: list[tuple[str, bytes]]
    by_object: list[tuple[str, bytes]]
    terms: Terms

    @classmethod
    def of(cls, statements: Iterable[Statement], incoming: bool) -> "Batch":
        subjects, objects, terms = defaultdict(list), defaultdict(list), Terms()
        for statement in statements:
            subject, predicate, object_, datatype, _ = row = tuple(statement)
            subjects[subject].append(row)
            terms.predicates.add(str(predicate))
            if datatype:
                continue
            if predicate in TYPES:
                terms.classes.add(str(object_))
            elif predicate == EQUIVALENT:
                terms.equivalents.add((statement.subject, statement.object))
            elif predicate == DIRECT_CLAIM:
                terms.properties[statement.object] = statement.subject
            elif incoming or statement.object.startswith(BLANK):
                objects[object_].append(row)
        return cls(_packed(subjects), _packed(objects), terms)


def _packed(groups: dict) -> list[tuple[str, bytes]]:
    return [(node, marshal.dumps(rows)) for node, rows in groups.items()]


class Store:
    """Add statements, call `finish`, then look nodes up. With a path, it can be pickled."""

    def __init__(self, path: Path | None = None, incoming: bool = False) -> None:
        """Without a `path`, SQLite spills to a file of its own.

        With `incoming`, `pointing_at` finds statements by any object, and not only a blank one.
        """
        self.path, self.incoming, self.terms = path, incoming, Terms()
        self._connect()
        for table in ("subjects", "objects"):
            self._database.execute(f"CREATE TABLE {table} (node TEXT, statements BLOB)")

    @classmethod
    def of(
        cls, statements: Iterable[Statement], path: Path | None = None, incoming: bool = False
    ) -> "Store":
        store, rest = cls(path, incoming), iter(statements)
        while some := list(islice(rest, _BATCH)):
            store.add(Batch.of(some, incoming))
        store.finish()
        return store

    @classmethod
    def open(cls, path: Path, terms: Terms) -> "Store":
        """A finished store in a file, whose `terms` the caller has kept."""
        store = cls.__new__(cls)
        store.__setstate__((path, False, terms))
        return store

    def add(self, batch: Batch) -> None:
        self._database.executemany("INSERT INTO subjects VALUES (?, ?)", batch.by_subject)
        self._database.executemany("INSERT INTO objects VALUES (?, ?)", batch.by_object)
        self.terms.update(batch.terms)

    def finish(self) -> None:
        for table in ("subjects", "objects"):
            self._database.execute(f"CREATE INDEX {table}_by_node ON {table} (node)")
        self._database.commit()

    def subjects(self) -> Iterator[str]:
        """Each subject once, in the order of the file."""
        query = """SELECT node FROM subjects AS s
            WHERE rowid = (SELECT min(rowid) FROM subjects WHERE node = s.node) ORDER BY rowid"""
        return (node for (node,) in self._database.execute(query))

    def count_subjects(self) -> int:
        return self._database.execute("SELECT count(DISTINCT node) FROM subjects").fetchone()[0]

    def about(self, subject: str) -> list[Statement]:
        """The subject's statements in the order of the file, each once."""
        return self._find("SELECT statements FROM subjects WHERE node = ? ORDER BY rowid", subject)

    def pointing_at(self, node: str) -> list[Statement]:
        return self._find("SELECT statements FROM objects WHERE node = ? ORDER BY rowid", node)

    def _find(self, query: str, node: str) -> list[Statement]:
        found = []
        for (packed,) in self._database.execute(query, (node,)):
            found += marshal.loads(packed)
        return list(map(_statement, dict.fromkeys(found)))

    def close(self) -> None:
        self._database.close()

    def _connect(self) -> None:
        self._database = sqlite3.connect(self.path or "", check_same_thread=False)
        # The file is scratch space, so it need not survive a crash.
        self._database.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
        self._database.execute(f"PRAGMA cache_size = -{_CACHE_KB}")

    def __getstate__(self) -> tuple:
        return self.path, self.incoming, self.terms

    def __setstate__(self, state: tuple) -> None:
        self.path, self.incoming, self.terms = state
        self._connect()
