"""Replacing a corpus folder without losing the old corpus, or anything else, on the way."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pipeline.errors import TriplepointError
from pipeline.format.corpus import CARD, MANIFEST
from pipeline.runtime import cache


def check_destination(out: Path) -> None:
    """Refuse a place that holds anything but a corpus of ours."""
    if out.exists() and not (out.is_dir() and (_our_files(out) or not any(out.iterdir()))):
        raise TriplepointError(
            f"{out} exists and is not a Triplepoint corpus, so it will not be overwritten. "
            "Choose another --out, or move it away."
        )


@contextmanager
def replacing(out: Path) -> Iterator[Path]:
    """A folder to write a corpus in. It takes the place of `out` when the block ends well.

    The caller holds the lock on `out`.
    """
    recover(out)
    check_destination(out)
    with cache.staging(_beside(out, "new")) as partial:
        yield partial
    recover(out)


def recover(out: Path) -> None:
    """Finish a replacement from any point at which it may have been interrupted."""
    new, old = _beside(out, "new"), _beside(out, "old")
    if new.exists():
        check_destination(out)
        if out.exists():
            out.rename(old)
        new.rename(out)
    if old.exists():
        _keep_foreign_files(old, out)
        shutil.rmtree(old)


def is_settled(out: Path) -> bool:
    return not (_beside(out, "new").exists() or _beside(out, "old").exists())


def _beside(out: Path, state: str) -> Path:
    return out.with_name(f".{out.name}.triplepoint-{state}")


def _our_files(folder: Path) -> dict[str, int]:
    """The files that a corpus's manifest lists, or none if there is no manifest of ours."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        return dict(manifest["files"]) if "e_max" in manifest else {}
    except (OSError, ValueError, KeyError, TypeError):
        return {}


def _keep_foreign_files(old: Path, out: Path) -> None:
    """Carry over what the user had put in the old corpus's folder: a run, or notes on its card."""
    for name, size in _our_files(old).items():
        file = old / name
        is_edited = name == CARD and file.exists() and file.stat().st_size != size
        if file.resolve().is_relative_to(old) and not is_edited:
            file.unlink(missing_ok=True)
    for path in [*old.glob("*"), *old.glob("data/*")]:
        target = out / path.relative_to(old)
        if target not in (out / MANIFEST, out / "data"):
            while target.exists():
                target = target.with_name(f"{target.name}.kept")
            path.rename(target)
