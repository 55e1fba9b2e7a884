"""`triplepoint summarise`: text for a user's own data."""

import json
import signal
import sys
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pipeline.errors import TriplepointError, printable
from pipeline.runtime.cores import threads
from pipeline.runtime.progress import say
from triplepoint.commands.train import Device

if TYPE_CHECKING:
    from model.system import Facts
    from triplepoint.summarising.records import Summary


def summarise(
    run: Annotated[str, typer.Argument(help="A run folder, or `plain`, which needs no training.")],
    file: Annotated[
        Path, typer.Argument(help="RDF, Wikidata's JSON, pairs or a corpus. - is standard input.")
    ],
    entity: Annotated[
        str | None, typer.Option(help="An IRI, identifier or label. Else every individual.")
    ] = None,
    facts: Annotated[
        str | None,
        typer.Option(metavar="N|all", help="How many facts to say. Else the planner chooses."),
    ] = None,
    ids: Annotated[
        bool, typer.Option("--ids", help="Start each line with the entity's IRI and a tab.")
    ] = False,
    as_json: Annotated[
        bool, typer.Option("--json", help="Also give the triples, and each word's source.")
    ] = False,
    format_: Annotated[
        str | None,
        typer.Option(
            "--format",
            help="turtle, trig, nt, nq, json-ld, xml, wikidata or pairs. Else the suffix says.",
        ),
    ] = None,
    language: Annotated[
        str | None, typer.Option(help="For `plain`: the language of the labels to use, such as de.")
    ] = None,
    split: Annotated[str | None, typer.Option(help="One split of a corpus. Else all.")] = None,
    skip_bad_lines: Annotated[
        bool, typer.Option("--skip-bad-lines", help="Report a dump's bad lines, and go on.")
    ] = False,
    workers: Annotated[
        int | None, typer.Option(min=1, help="Processes for a large input. Else one for each core.")
    ] = None,
    beam: Annotated[int, typer.Option(min=1, help="The beam's width.")] = 8,
    seed: Annotated[int, typer.Option(min=0, help="For the systems that draw at random.")] = 0,
    device: Device = "auto",
) -> None:
    """Write a summary of each entity in a file or a corpus, one to a line."""
    from triplepoint.summarising.processes import collect_garbage_rarely

    count = _facts(facts)
    collect_garbage_rarely()  # importing torch, too, makes many objects that live to the end
    from triplepoint.summarising import summariser

    loaded = summariser.load_run(run, device, language)
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # removes scratch files
    report = summariser.Report()
    lines = summariser.stream(
        loaded,
        sys.stdin.buffer if str(file) == "-" else file,
        summariser.Reading(entity, format_, split, skip_bad_lines),
        summariser.Options(beam, seed, as_json, count),
        report,
        _json if as_json else _id_and_text if ids else _text,
        workers or threads(),
    )
    with closing(lines):
        for number, line in enumerate(lines):
            sys.stdout.write(f"{',' if number else '['}\n{line}" if as_json else line + "\n")
    print("\n]\n" * as_json, end="", flush=True)
    for line in report.lines():
        say(line)


def _facts(text: str | None) -> "Facts":
    if text is None:
        return None
    if text.strip().lower() == "all":
        return "all"
    if not (text.strip().isdecimal() and len(text) < 10 and int(text)):
        raise TriplepointError(printable(f"--facts takes a number from 1, or `all`, not {text}."))
    return int(text)


def _text(summary: "Summary") -> str:
    return printable(summary.text)


def _id_and_text(summary: "Summary") -> str:
    return f"{printable(summary.item)}\t{_text(summary)}"


def _json(summary: "Summary") -> str:
    return json.dumps(summary.as_dict())
