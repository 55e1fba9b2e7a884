"""A record of a folder's files, by which a missing or damaged one shows."""

import json
from pathlib import Path

from pipeline.runtime.files import sha256

INVENTORY = ".inventory.json"


def write_inventory(folder: Path) -> None:
    files = [file for file in folder.rglob("*") if file.is_file() and file.name != INVENTORY]
    record = {f.relative_to(folder).as_posix(): (*_stamp(f), sha256(f)) for f in files}
    (folder / INVENTORY).write_text(json.dumps(record))


def damaged_files(folder: Path) -> list[Path]:
    """The recorded files that are missing or changed, or the inventory itself if that is lost."""
    try:
        record = json.loads((folder / INVENTORY).read_bytes())
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return [folder / INVENTORY]
    return [folder / name for name, facts in record.items() if not _is_same(folder / name, *facts)]


def is_whole(folder: Path) -> bool:
    return not damaged_files(folder)


def _is_same(file: Path, size: int, modified: int, digest: str) -> bool:
    """Whether the file is as recorded. It is read only if its size or time has changed."""
    try:
        return _stamp(file) == (size, modified) or sha256(file) == digest
    except FileNotFoundError:
        return False


def _stamp(file: Path) -> tuple[int, int]:
    status = file.stat()
    return status.st_size, status.st_mtime_ns
