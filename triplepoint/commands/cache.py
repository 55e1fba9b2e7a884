"""`triplepoint cache`: what builds have stored, and clearing it."""

from itertools import groupby
from pathlib import Path
from typing import Annotated

import typer

from pipeline.runtime import cache as store
from pipeline.runtime.progress import size


def cache(
    folder: Annotated[Path, typer.Option("--cache", help="The cache.")] = Path(store.DEFAULT),
    clear: Annotated[
        bool, typer.Option("--clear", help="Remove all but downloads and Spotlight's answers.")
    ] = False,
    clear_all: Annotated[bool, typer.Option("--clear-all", help="Remove those too.")] = False,
) -> None:
    """Show what the builds' cache holds, or clear it. A finished corpus does not need it."""
    entries = store.entries(folder)
    if clear or clear_all:
        doomed = [entry for entry in entries if clear_all or entry.kind not in store.COSTLY]
        freed = [entry.size for entry in doomed if store.remove(entry)]
        print(f"Removed {len(freed):,} entries, {size(sum(freed))}.")
        if len(freed) < len(doomed):
            print(f"Left {len(doomed) - len(freed):,} that a build is writing.")
        entries = store.entries(folder)
    kinds = [(kind, list(group)) for kind, group in groupby(entries, lambda entry: entry.kind)]
    print(f"{'kind':<12}{'entries':>8}{'size':>10}")
    for kind, group in [*kinds, ("total", entries)]:
        print(f"{kind:<12}{len(group):>8,}{size(sum(entry.size for entry in group)):>10}")
