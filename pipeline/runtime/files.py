"""Writing a file so that a crash leaves either the old one or the new one, and its checksum."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

PARTIAL = ".partial"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` once it is whole and on disk."""
    partial = path.with_name(path.name + PARTIAL)
    try:
        yield partial
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def sha256(file: Path) -> str:
    """The file's SHA-256. A process computes it again only when the file has been written to."""
    return _sha256(*version(file))


def version(file: Path) -> tuple[str, int, int, int]:
    """The file's path, and facts that change whenever it does."""
    status = file.stat()
    return str(file.resolve()), status.st_size, status.st_mtime_ns, status.st_ctime_ns


@cache
def _sha256(path: str, *_: int) -> str:
    with Path(path).open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest()
