"""A study's SQLite file: its raters, the pages that they were given, and what they answered."""

import json
import secrets
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from threading import Lock
from typing import NamedTuple

from pipeline.errors import TriplepointError
from triplepoint.study.design import Answer

DATABASE = "answers.sqlite"

_SCHEMA = """
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS raters (
    name TEXT PRIMARY KEY,
    token TEXT UNIQUE,  -- the secret part of the link; null for a rater whose answers were imported
    excluded INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE IF NOT EXISTS pages (
    id TEXT PRIMARY KEY,
    rater TEXT NOT NULL REFERENCES raters,
    task TEXT NOT NULL,
    is_open INTEGER NOT NULL DEFAULT 1,
    touched REAL NOT NULL,  -- seconds since 1970
    gold TEXT,  -- JSON: a copy of its gold question, which later edits of the file do not reach
    failures TEXT NOT NULL DEFAULT '[]'  -- JSON: the wrong answers to it
);
CREATE UNIQUE INDEX IF NOT EXISTS one_open_page ON pages (rater, task) WHERE is_open;
CREATE TABLE IF NOT EXISTS page_questions (
    page TEXT NOT NULL REFERENCES pages,
    position INTEGER NOT NULL,
    question TEXT NOT NULL,
    shown TEXT NOT NULL,  -- JSON: the order in which this rater sees the texts
    draft TEXT,  -- JSON: the answer so far
    revision INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (page, position)
);
CREATE TABLE IF NOT EXISTS answers (
    question TEXT NOT NULL,
    rater TEXT NOT NULL REFERENCES raters,
    answer TEXT NOT NULL,  -- JSON
    PRIMARY KEY (question, rater)
);
CREATE VIEW IF NOT EXISTS counted_answers AS
    SELECT answers.* FROM answers JOIN raters ON name = rater WHERE NOT excluded;
CREATE TABLE IF NOT EXISTS ratings (
    scale TEXT NOT NULL,
    system TEXT NOT NULL,
    input TEXT NOT NULL,
    rater TEXT NOT NULL,
    nth INTEGER NOT NULL,  -- a crowd platform may give one rater the same text twice
    rating REAL NOT NULL,
    PRIMARY KEY (scale, system, input, rater, nth)
);
CREATE TABLE IF NOT EXISTS settings (name TEXT PRIMARY KEY, value);
"""


class Rater(NamedTuple):
    name: str
    token: str | None
    excluded: bool
    answers: int


class Store:
    def __init__(self, folder: Path) -> None:
        self.path = folder / DATABASE
        # SQLite makes waiting writers poll, which starves some of them. Threads queue here first.
        self._lock = Lock()
        self.path.touch(0o600)  # it holds the raters' links
        with self._connection() as db:
            db.executescript(_SCHEMA)

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """All of the block's changes reach the disk, or none. No other writer comes between."""
        with self._connection() as db, db:
            db.execute("BEGIN IMMEDIATE")
            yield db

    def raters(self) -> list[Rater]:
        with self.transaction() as db:
            rows = db.execute(
                "SELECT name, token, excluded, count(question) FROM raters "
                "LEFT JOIN answers ON rater = name GROUP BY name ORDER BY raters.rowid"
            )
            return [Rater(name, token, bool(out), count) for name, token, out, count in rows]

    def invite(self, wanted: int) -> None:
        """Add links until `wanted` raters who are not excluded have one."""
        with self.transaction() as db:
            query = "SELECT count(token), count(token) FILTER (WHERE NOT excluded) FROM raters"
            number, active = db.execute(query).fetchone()
            while active < wanted:
                number += 1
                new = f"rater {number}", secrets.token_hex(16)
                active += db.execute("INSERT OR IGNORE INTO raters VALUES (?, ?, 0)", new).rowcount

    def answers(self) -> dict[str, list[Answer]]:
        """For each question, the answers of the raters who are not excluded."""
        answers = defaultdict(list)
        with self.transaction() as db:
            for question, answer in db.execute("SELECT question, answer FROM counted_answers"):
                answers[question].append(json.loads(answer))
        return dict(answers)

    @property
    def port(self) -> int | None:
        """Where the study was last served, and so where its links point."""
        with self.transaction() as db:
            return db.execute("SELECT max(value) FROM settings WHERE name = 'port'").fetchone()[0]

    @port.setter
    def port(self, port: int) -> None:
        with self.transaction() as db:
            db.execute("REPLACE INTO settings VALUES ('port', ?)", [port])

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._lock, closing(sqlite3.connect(self.path, 60, isolation_level=None)) as db:
                db.row_factory = sqlite3.Row
                yield db
        except sqlite3.DatabaseError as error:
            raise TriplepointError(f"Cannot use the study's {DATABASE}: {error}.") from error
