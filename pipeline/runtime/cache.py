"""The cache: one folder for each finished stage, named by all that its content depends on."""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from pipeline.errors import TriplepointError
from pipeline.runtime.files import sha256, version
from pipeline.runtime.inventory import is_whole, write_inventory

DEFAULT = "data/cache"
COSTLY = ("download", "spotlight")
"""The kinds of entry that take hours or days to get again."""

_KINDS = (
    *COSTLY,
    "checksum",
    "demo",
    "read",
    "load",
    "gather",
    "merge",
    "match",
    "parse",
    "join",
    "names",
    "link",
    "count",
    "learn",
    "align",
)
_ENTRY = re.compile(rf"({'|'.join(_KINDS)})-[0-9a-f]{{16}}(\.partial)?")


class CacheEntry(NamedTuple):
    kind: str
    path: Path
    size: int


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


def folder(cache: Path, kind: str, *parts: object) -> Path:
    return cache / f"{kind}-{fingerprint(*parts)}"


def lock(path: Path) -> FileLock:
    """A lock on an entry. The system frees it when its holder dies."""
    return FileLock(path.with_name(f".{path.name.removesuffix('.partial')}.lock"))


@contextmanager
def staging(final: Path) -> Iterator[Path]:
    """An empty folder that becomes `final`, whole and at once, when the block ends well."""
    partial = final.with_name(final.name + ".partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir(parents=True)
    try:
        yield partial
        flush(partial)
        partial.rename(final)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def make(entry: Path, write: Callable[[Path], object]) -> None:
    """Have `write` fill the entry's folder, unless it is there with all its files undamaged."""
    if is_whole(entry):
        return
    with lock(entry):
        if not is_whole(entry):
            shutil.rmtree(entry, ignore_errors=True)
            with staging(entry) as out:
                write(out)
                write_inventory(out)


def flush(folder: Path) -> None:
    """Write a folder's files through to disk, so that a power cut cannot leave them empty."""
    for file in filter(Path.is_file, folder.rglob("*")):
        with file.open("rb+") as opened:
            os.fsync(opened.fileno())


def checksum(file: Path, cache: Path) -> str:
    """A file's SHA-256, computed again only when the file has been written to."""
    known = folder(cache, "checksum", *version(file))
    make(known, lambda out: (out / "sha256").write_text(sha256(file)))
    return (known / "sha256").read_text()


def entries(cache: Path) -> list[CacheEntry]:
    """What the cache holds. Anything else in its folder is not ours."""
    if not cache.is_dir():
        raise TriplepointError(f"There is no cache at {cache}. Name yours with --cache.")
    return [
        CacheEntry(match[1], path, sum(f.stat().st_size for f in path.rglob("*") if f.is_file()))
        for path in sorted(cache.iterdir())
        if (match := _ENTRY.fullmatch(path.name)) and path.is_dir()
    ]


def remove(entry: CacheEntry) -> bool:
    """Remove an entry, unless a build is writing it."""
    with suppress(Timeout), lock(entry.path).acquire(timeout=0):
        # Half an entry must never stand under a finished entry's name.
        doomed = entry.path.with_suffix(".partial")
        if doomed != entry.path:
            shutil.rmtree(doomed, ignore_errors=True)
            entry.path.rename(doomed)
        shutil.rmtree(doomed, ignore_errors=True)
        return True
    return False
