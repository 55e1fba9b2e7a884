"""Replacing the corpus in a folder without losing the old one, or anything else, on the way.

All happens inside the folder, which may be a mount point with a parent that cannot be written.
"""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from pipeline.errors import TriplepointError
from pipeline.format.corpus import CARD, MANIFEST, CorpusFolder
from pipeline.runtime import cache
from pipeline.runtime.files import sha256

_NEW = ".triplepoint-new"
"""The whole new corpus, until each of its files has moved up, the manifest last."""
_OLD_MANIFEST = ".triplepoint-old"
"""The old corpus's manifest, until the files that it lists are gone."""
_IN_EMPTY_FOLDERS = ("lost+found", ".DS_Store", ".gitkeep", f"{_NEW}.partial")


def check_destination(out: Path) -> None:
    """Refuse a place that cannot be written, or that holds anything but a corpus of ours."""
    is_empty = out.is_dir() and all(path.name in _IN_EMPTY_FOLDERS for path in out.iterdir())
    if out.exists() and not (is_empty or _listed_files(out / MANIFEST) or not is_settled(out)):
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
    existed = out.exists()
    try:
        with cache.staging(out / _NEW) as partial:
            yield partial
    finally:
        with suppress(OSError):
            if not existed:
                out.rmdir()  # which only an empty folder allows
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
    return not (out / _NEW).exists()


def is_undamaged(corpus: CorpusFolder) -> bool:
    """Whether each file is as it was built. The card is the user's to edit."""
    checksums = corpus.manifest.checksums.items()
    return all(name == CARD or sha256(corpus.path / name) == known for name, known in checksums)


def _listed_files(manifest: Path) -> dict[str, int]:
    """Each file that a manifest lists, with its size; none if it is no manifest of ours."""
    try:
        fields = json.loads(manifest.read_bytes())
        return dict(fields["files"]) if "e_max" in fields else {}
    except (OSError, ValueError, KeyError, TypeError):
        return {}


def _delete_old_corpus(out: Path) -> None:
    """What the user put in the folder stays: a run, or notes on the card."""
    for name, size in _listed_files(out / _OLD_MANIFEST).items():
        file = out / name
        is_edited = name == CARD and file.exists() and file.stat().st_size != size
        if file.resolve().is_relative_to(out) and not is_edited:
            file.unlink(missing_ok=True)
    (out / _OLD_MANIFEST).unlink(missing_ok=True)


def _move_in(file: Path, target: Path) -> None:
    """A user's file of the same name is kept under another."""
    kept = target
    while kept.exists():
        kept = kept.with_name(f"{kept.name}.kept")
    if kept != target:
        target.rename(kept)
    target.parent.mkdir(parents=True, exist_ok=True)
    file.rename(target)
