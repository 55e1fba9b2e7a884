"""Dividing pairs files into splits, and gathering the texts of equal inputs."""

import hashlib
import marshal
import re
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from pipeline.build.articles import split_of
from pipeline.errors import TriplepointError, printable
from pipeline.format.corpus import SPLITS
from pipeline.sources.pairs.entry import HELD_OUT, Entry, fields_of

_SPLIT_NAMES = {
    "train": re.compile(r"train(?:ing)?(?:set)?"),
    "validation": re.compile(r"(?:dev|devel|development|val|valid|validation)(?:set)?"),
    "test": re.compile(r"test(?:ing)?(?:set)?"),
}


def split_named(name: str) -> str | None:
    """The split that the last such word in `name` stands for, as in `e2e/devset.csv`."""
    words = reversed(re.findall("[a-z]+", name.lower()))
    return next((s for w in words for s, known in _SPLIT_NAMES.items() if known.fullmatch(w)), None)


def file_splits(names: Sequence[str]) -> list[str | None]:
    """Each file's split, or None for a file to be divided.

    Files that all have one split's name are divided. So are development files, where there is
    nothing else to train on.
    """
    named = list(map(split_named, names))
    if len(set(named)) == 1:
        return [None] * len(named)
    if "train" not in named and None not in named:
        return [None if split == "validation" else split for split in named]
    return named


def divide(
    files: Iterable[tuple[str | None, Iterable[Entry]]], taken: set[str | None], scratch: Path
) -> Iterator[tuple[str, Entry]]:
    """Each input with its split and all its texts, in the order of splits and then of the files.

    An entry whose file and row name no split goes by a hash of its triples. The share of a split
    that is `taken` by files of its own goes to training. If an equal input is named for training,
    it joins that. If one is named for another split, it gets HELD_OUT: in training it would give
    that input away, and beside it, it would change the user's test set.
    """
    database = scratch / "entries.sqlite"
    with closing(sqlite3.connect(database)) as db:
        db.executescript("""
            PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
            CREATE TABLE entry (input BLOB, named INT, drawn INT, alone INT, fields BLOB)
        """)
        for split, entries in files:
            rows = (_row(entry, split, taken) for entry in entries)
            db.executemany("INSERT INTO entry VALUES (?, ?, ?, ?, ?)", rows)
        ordered = db.execute("""
            WITH placed AS (
                SELECT rowid AS n, input, iif(alone, rowid, 0) AS alone,
                    coalesce(named, 3 * (max(named) OVER (PARTITION BY input) > 0), drawn) AS split
                FROM entry
            ), gathered AS (
                SELECT n, split, min(n) OVER (PARTITION BY input, split, alone) AS first FROM placed
                ORDER BY split, first, n
            )
            SELECT split, first, (SELECT fields FROM entry WHERE rowid = n) FROM gathered
            ORDER BY split, first, n
        """)
        for (number, _), group in groupby(ordered, itemgetter(0, 1)):
            first, *others = (Entry(*marshal.loads(row[2])) for row in group)
            texts = tuple(text for entry in (first, *others) for text in entry.texts)
            yield (*SPLITS, HELD_OUT)[number], replace(first, texts=texts) if others else first
    database.unlink()


def _row(entry: Entry, split: str | None, taken: set[str | None]) -> tuple:
    if entry.split and not (split := split_named(entry.split)):
        raise TriplepointError(
            printable(f"{entry.id}: {entry.split!r} is no split. Write train, validation or test.")
        )
    key = "\n".join(sorted({"\t".join(triple) for triple in entry.triples}))
    drawn = split_of(key)
    return (
        hashlib.blake2b(key.encode(), digest_size=12).digest(),
        SPLITS.index(split) if split else None,
        0 if drawn in taken else SPLITS.index(drawn),
        entry.has_all_texts or not (entry.texts and entry.triples),
        marshal.dumps(fields_of(entry)),
    )
