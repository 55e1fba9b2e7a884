"""`triplepoint export`: a corpus as pairs files, or a run to share."""

from pathlib import Path
from typing import Annotated

import typer

from pipeline.errors import TriplepointError


def export(
    source: Annotated[Path, typer.Argument(help="A corpus or a run.")],
    out: Annotated[Path, typer.Option(help="A new or empty folder.")],
    supported: Annotated[
        bool,
        typer.Option("--supported", help="Only what the triples support, and the triples said."),
    ] = False,
) -> None:
    """Write a corpus as JSON Lines for other toolkits, or a run without its optimiser."""
    if not (source / "run.json").exists():
        from pipeline.sources.pairs.write import export_corpus

        for split, lines in export_corpus(source, out, supported).items():
            print(f"{out / split}.jsonl: {lines:,} pairs")
    elif supported:
        raise TriplepointError(f"--supported is for a corpus, and {source} is a run.")
    else:
        from model.export import export_run

        print(f"The run and its model card are in {export_run(source, out)}")
