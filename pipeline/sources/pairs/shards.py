"""Entries stored in shards, so that workers can share them and none holds them all."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from pipeline.sources.pairs.entry import Entry, fields_of

SHARD_ARTICLES = 12_500

_SIZES = "sizes.json"


def write_shards(entries: Iterable[tuple[str, Entry]], out: Path) -> None:
    """Store (split, entry) pairs in their order."""
    sizes = [0]
    rows: list[tuple] = []
    for split, entry in entries:
        if sizes[-1] >= SHARD_ARTICLES:
            _path(out, len(sizes) - 1).write_text(json.dumps(rows))
            sizes, rows = [*sizes, 0], []
        rows.append((split, *fields_of(entry)))
        sizes[-1] += max(len(entry.texts), 1) if split == "train" else 1
    _path(out, len(sizes) - 1).write_text(json.dumps(rows))
    (out / _SIZES).write_text(json.dumps(sizes))


def shard_sizes(folder: Path) -> list[int]:
    """The number of articles that each shard gives."""
    return json.loads((folder / _SIZES).read_bytes())


def read_shard(folder: Path, number: int) -> Iterator[tuple[str, Entry]]:
    for split, *fields in json.loads(_path(folder, number).read_bytes()):
        yield split, Entry(*fields)


def _path(folder: Path, number: int) -> Path:
    return folder / f"entries-{number}.json"
