"""DuckDB, held to a fixed amount of memory: past it, joins and sorts go to disk."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from glob import escape, has_magic
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from pipeline.errors import TriplepointError

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection as Connection

MEMORY = "3500MB"
_MOST_THREADS = 8  # each needs its own share of the memory


@contextmanager
def connect(folder: Path, **tables: Path | list[Path]) -> Iterator["Connection"]:
    """A database that spills under `folder`, with a view of each Parquet file or list of files."""
    import duckdb

    spill = folder / "spill"
    config: dict[str, Any] = {"memory_limit": MEMORY, "temp_directory": str(spill)}
    try:
        with (
            duckdb.connect(config=config | {"preserve_insertion_order": "false"}) as db,
            ExitStack() as stack,
        ):
            db.execute("SET enable_progress_bar = false")
            db.execute(f"SET threads = least(current_setting('threads'), {_MOST_THREADS})")
            for name, paths in tables.items():
                files = [
                    _pattern(p, stack) for p in (paths if isinstance(paths, list) else [paths])
                ]
                db.read_parquet(files, hive_partitioning=False).create_view(name)
            yield db
    except (duckdb.IOException, duckdb.OutOfMemoryException) as error:
        raise TriplepointError(
            f"Could not join the tables in {folder}: {str(error).splitlines()[0]}. "
            "If the disk is full, free some space and run the same command again."
        ) from error
    finally:
        shutil.rmtree(spill, ignore_errors=True)


def _pattern(path: Path, stack: ExitStack) -> str:
    """DuckDB reads a path as a pattern, and no pattern matches a name that holds a backslash."""
    if has_magic(str(path)) and "\\" in path.as_posix():
        link = Path(stack.enter_context(TemporaryDirectory()), "table.parquet")
        link.symlink_to(path.absolute())
        path = link
    return escape(str(path))
