"""The `triplepoint` command."""

import sys
from typing import Annotated

import typer

import triplepoint
from pipeline.errors import TriplepointError
from triplepoint.commands.cache import cache
from triplepoint.commands.check import check
from triplepoint.commands.demo import demo
from triplepoint.commands.evaluate import evaluate
from triplepoint.commands.export import export
from triplepoint.commands.inspect import inspect
from triplepoint.commands.score import score
from triplepoint.commands.study import study
from triplepoint.commands.summarise import summarise
from triplepoint.commands.train import train
from triplepoint.commands.view import view

app = typer.Typer(
    help="Generate text from knowledge graphs, and inspect the corpora behind it.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (demo, train, summarise, evaluate, score, check, inspect, view, export, cache):
    app.command()(command)
app.add_typer(study, name="study")


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"triplepoint {triplepoint.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    pass


def main() -> None:
    try:
        app()
    except (TriplepointError, OSError) as error:
        sys.exit(f"Error: {error}")
