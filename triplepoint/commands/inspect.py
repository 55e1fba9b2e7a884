"""`triplepoint inspect`: a corpus's figures, or the alignments of its examples."""

import json
import sys
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from pipeline.errors import TriplepointError

if TYPE_CHECKING:
    from triplepoint.display.table import Table
    from triplepoint.inspection.corpus import Corpus
    from triplepoint.inspection.example import Example

DEFAULT_SAMPLE = 3


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    MARKDOWN = "markdown"
    CSV = "csv"


def inspect(
    corpus: Annotated[Path, typer.Argument(help="A corpus folder.")],
    entity: Annotated[str | None, typer.Argument(help="A name, dbr: form or IRI.")] = None,
    sample: Annotated[int | None, typer.Option(min=1, help="Show N random examples.")] = None,
    seed: Annotated[int, typer.Option(min=0, help="Chooses the sample.")] = 0,
    class_: Annotated[
        str | None, typer.Option("--class", help="Only examples of this class.")
    ] = None,
    split: Annotated[str | None, typer.Option(help="Only train, validation or test.")] = None,
    forms: Annotated[
        bool, typer.Option("--forms", help="Show the entity's surface forms with their counts.")
    ] = False,
    format_: Annotated[
        Format, typer.Option("--format", case_sensitive=False, help="How to print.")
    ] = Format.TABLE,
    as_json: Annotated[bool, typer.Option("--json", help="The same as --format json.")] = False,
) -> None:
    """Show a corpus's statistics, or how an entity's triples align with its summary."""
    from pipeline.format.websplit import SplitManifest
    from triplepoint.display.terminal import print_in_utf8
    from triplepoint.inspection.corpus import open_corpus
    from triplepoint.inspection.websplit import websplit_tables

    print_in_utf8()
    format_ = Format.JSON if as_json else format_
    if websplit := SplitManifest.find(corpus):
        shown = websplit_tables(corpus, websplit, entity, sample, seed, class_, split)
        _show_tables(shown, format_, {table.name: table.records() for table in shown})
        return
    opened = open_corpus(corpus)
    if forms:
        _show_forms(opened, entity, format_)
    elif sample or (entity is None and (class_ or split)):
        size = sample or DEFAULT_SAMPLE
        examples = opened.sample(size, seed, entity=entity, type=class_, split=split)
        _show_examples(examples, format_, single=False)
    elif entity is not None:
        positions = opened.positions(entity, class_, split)
        _show_examples(opened.load(positions[:1]), format_, single=True)
        if len(positions) > 1:
            typer.echo(
                f"\nThe first of {len(positions)} examples. --sample N shows more.", err=True
            )
    else:
        tables = {table.name: table.records() for table in opened.tables}
        _show_tables(opened.tables, format_, asdict(opened.manifest) | {"tables": tables})


def _show_examples(examples: list["Example"], format_: Format, single: bool) -> None:
    from triplepoint.display import terminal
    from triplepoint.inspection import render

    if not examples:
        raise TriplepointError("No example passes these filters. Leave out --class or --split.")
    if format_ == Format.JSON:
        _write_json(examples[0].as_dict() if single else [e.as_dict() for e in examples])
    elif format_ == Format.CSV:
        sys.stdout.write(render.examples_csv(examples))
    elif format_ == Format.MARKDOWN:
        sys.stdout.write("\n".join(map(render.example_markdown, examples)))
    else:
        terminal.show(render.example_view, examples)


def _show_forms(corpus: "Corpus", entity: str | None, format_: Format) -> None:
    from triplepoint.inspection.statistics import forms_table

    if entity is None:
        raise TriplepointError("--forms needs an entity, such as dbr:United_States.")
    if not (forms := corpus.forms(entity)):
        raise TriplepointError(
            f"No training summary mentions {entity!r}, so it has no surface forms. "
            + corpus.suggest_mentioned(entity)
        )
    _show_tables([forms_table(forms)], format_, forms)


def _show_tables(tables: list["Table"], format_: Format, as_json: Any) -> None:
    from triplepoint.display import export, terminal

    if format_ == Format.JSON:
        _write_json(as_json)
    elif format_ == Format.CSV:
        sys.stdout.write(export.tables_csv(tables))
    elif format_ == Format.MARKDOWN:
        sys.stdout.write("\n".join(map(export.table_markdown, tables)))
    else:
        terminal.show(terminal.table_view, tables)


def _write_json(value: Any) -> None:
    sys.stdout.write(json.dumps(value, indent=2, ensure_ascii=False) + "\n")
