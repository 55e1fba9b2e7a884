"""`triplepoint summarise`: text for a user's own RDF."""

import gc
import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from pipeline.names import shorten
from pipeline.runtime.progress import say
from triplepoint.commands.train import Device


def summarise(
    run: Annotated[Path, typer.Argument(help="A run folder.")],
    file: Annotated[
        Path, typer.Argument(help="Turtle, N-Triples, JSON-LD or RDF/XML. - is standard input.")
    ],
    entity: Annotated[
        str | None, typer.Option(help="An IRI, dbr: form or label. Else every subject.")
    ] = None,
    format_: Annotated[
        str | None,
        typer.Option("--format", help="turtle, nt, json-ld or xml, if the suffix does not say."),
    ] = None,
    beam: Annotated[int, typer.Option(min=1, help="The beam's width.")] = 8,
    seed: Annotated[int, typer.Option(min=0, help="For the systems that draw at random.")] = 0,
    device: Device = "auto",
    as_json: Annotated[
        bool, typer.Option("--json", help="Also give the triples, and each word's source.")
    ] = False,
) -> None:
    """Write a summary of each entity in an RDF file, one to a line."""
    # Importing torch makes many objects that live to the end. Do not sweep through them.
    gc.disable()
    from pipeline.errors import printable
    from triplepoint.summarising import summariser

    try:
        loaded = summariser.load_run(run, device)
    finally:
        gc.freeze()
        gc.enable()
    source = sys.stdin.buffer if str(file) == "-" else file
    summaries = summariser.summarise(
        loaded, source, entity, format=format_, beam=beam, seed=seed, trace=as_json
    )
    if cut := [summary.label for summary in summaries if summary.left_out]:
        others = f" and {len(cut) - 1:,} more" if len(cut) > 1 else ""
        most = loaded.lexicon.e_max
        say(printable(f"The run reads {most} triples at most, so {cut[0]}{others} lost some."))
    if ignored := sorted({shorten(iri) for summary in summaries for iri in summary.ignored}):
        say(printable(f"Left out, as the run does not know them: {', '.join(ignored)}"[:500]))
    if as_json:
        records = [asdict(s) | {"triples": [t._asdict() for t in s.triples]} for s in summaries]
        print(json.dumps(records, indent=2))
    else:
        print("\n".join(printable(summary.text) for summary in summaries))
