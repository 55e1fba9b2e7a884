"""Replacing the corpus in a folder without losing the old one, or anything else, on the way.

All happens inside the folder, which may be a mount point with a parent that cannot be written.
"""

import json
import os
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock

from pipeline.errors import TriplepointError
from pipeline.format.corpus import CARD, INDEX, LEXICON, MANIFEST, SURFACE_FORMS
from pipeline.runtime import cache
from pipeline.runtime.files import sha256

_NEW = ".triplepoint-new"
"""The whole new corpus, until each of its files has moved up, the manifest last."""
_OLD_MANIFEST = ".triplepoint-old"
"""The old corpus's manifest, until the files that it lists are gone."""
_IN_EMPTY_FOLDERS = ("lost+found", ".DS_Store", ".gitkeep", f"{_NEW}.partial")
_SHARD = re.compile(r"[a-z]+-\d{5}-of-\d{5}\.parquet")


def check_destination(out: Path) -> None:
    """Refuse a place that cannot be written, or that holds anything but a corpus of ours."""
    is_empty = out.is_dir() and all(path.name in _IN_EMPTY_FOLDERS for path in out.iterdir())
    is_ours = _read_manifest(out / MANIFEST) or _files_without_manifest(out) or not is_settled(out)
    if out.exists() and not (is_empty or is_ours):
        raise TriplepointError(
            f"{out} exists and is not a Triplepoint corpus, so it will not be overwritten. "
            "Choose another --out, or move what it holds away."
        )
    nearest = next(folder for folder in (out, *out.parents) if folder.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise TriplepointError(f"{nearest} is not a folder that you can write to. Change --out.")


def lock(out: Path, cache_folder: Path) -> FileLock:
    """The right to replace the corpus. Its file stays out of the corpus folder."""
    out.parent.mkdir(parents=True, exist_ok=True)
    if os.access(out.parent, os.W_OK):
        return cache.lock(out)
    return cache.lock(cache.folder(cache_folder, "out", str(out)))


@contextmanager
def new_corpus(out: Path) -> Iterator[Path]:
    """A folder to write a corpus in, which replaces the one in `out` when the block ends well.

    The caller holds the lock on `out`.
    """
    recover(out)
    check_destination(out)
    existed, unlisted = out.exists(), _files_without_manifest(out)
    try:
        with cache.staging(out / _NEW) as partial:
            yield partial
    finally:
        with suppress(OSError):
            if not existed:
                out.rmdir()  # which only an empty folder allows
    for file in unlisted:
        file.unlink()
    recover(out)


def recover(out: Path) -> None:
    """Finish a replacement from any point at which it may have been interrupted."""
    new, old = out / _NEW, out / _OLD_MANIFEST
    if (new / MANIFEST).exists():
        if (out / MANIFEST).exists():
            (out / MANIFEST).rename(old)
        _delete_old_corpus(out)
        for file in sorted(filter(Path.is_file, new.rglob("*")), key=(new / MANIFEST).__eq__):
            _move_in(file, out / file.relative_to(new))
    shutil.rmtree(new, ignore_errors=True)


def is_settled(out: Path) -> bool:
    """Whether no replacement has been left half done."""
    return not (out / _NEW).exists()


def is_undamaged(out: Path, checksums: Mapping[str, str]) -> bool:
    """Whether each file is as it was built. The card is the user's to edit."""
    return all(name == CARD or sha256(out / name) == known for name, known in checksums.items())


def _read_manifest(path: Path) -> dict[str, Any]:
    """The fields of a manifest of any format. Empty if it is damaged, or not ours."""
    try:
        fields = json.loads(path.read_bytes())
        return fields if "e_max" in fields and dict(fields["files"]) else {}
    except (OSError, ValueError, KeyError, TypeError):
        return {}


def _files_without_manifest(out: Path) -> list[Path]:
    """The files of a corpus whose manifest is lost or damaged, recognised by their names."""
    always = [out / name for name in (INDEX, LEXICON, SURFACE_FORMS)]
    if _read_manifest(out / MANIFEST) or not all(map(Path.is_file, always)):
        return []
    return always + [file for file in out.glob("data/*") if _SHARD.fullmatch(file.name)]


def _delete_old_corpus(out: Path) -> None:
    """What the user put in the folder stays: a run, or notes on the card."""
    manifest = _read_manifest(out / _OLD_MANIFEST)
    for name in manifest.get("files", ()):
        file = out / name
        if file.resolve().is_relative_to(out) and not (name == CARD and _is_edited(file, manifest)):
            file.unlink(missing_ok=True)
    (out / _OLD_MANIFEST).unlink(missing_ok=True)


def _is_edited(card: Path, manifest: dict[str, Any]) -> bool:
    if not card.exists():
        return False
    if known := manifest.get("checksums", {}).get(CARD):
        return sha256(card) != known
    return card.stat().st_size != manifest["files"][CARD]  # format 1 has no checksums


def _move_in(file: Path, target: Path) -> None:
    """A user's file of the same name is kept under another, unless it has the same content."""
    if target.exists() and not (target.is_file() and sha256(target) == sha256(file)):
        kept = target
        while kept.exists():
            kept = kept.with_name(f"{kept.name}.kept")
        target.rename(kept)
    target.unlink(missing_ok=True)
    target.parent.mkdir(parents=True, exist_ok=True)
    file.rename(target)
