"""Tables in the terminal. Text from the data goes in as `Text`, never as markup."""

import io
import os
import re
import sys
from collections.abc import Callable, Sequence
from typing import TypeVar

from rich import box
from rich.console import Console, Group
from rich.table import Table as Grid
from rich.text import Text

from pipeline.errors import printable
from triplepoint.display.table import Cell, Table

_BAR = 16
_PIPED = 500  # so that what goes to a file or to grep is not wrapped

T = TypeVar("T")


def print_in_utf8() -> None:
    """Windows would write a redirected output in a code page that lacks most names, and "↓"."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")


def show(view: Callable[[T, int], Group], things: Sequence[T]) -> None:
    print_in_utf8()
    console = Console(highlight=False)
    if not console.is_terminal and "COLUMNS" not in os.environ:
        console.width = _PIPED
    for number, thing in enumerate(things):
        with console.capture() as capture:
            console.line(2 if number else 0)
            console.print(view(thing, console.width))
        print(re.sub(r" +$", "", capture.get(), flags=re.M), end="")


def table_view(table: Table, width: int) -> Group:
    grid = new_grid()
    columns = list(zip(*table.rows, strict=True))
    largest = max((_length(cell) for column in columns for cell in column), default=0)
    drawn = next((i for i, column in enumerate(columns) if any(c.bar for c in column)), None)
    rows = [[styled(cell.text) for cell in row] for row in table.rows]
    for index, (name, column) in enumerate(zip(table.columns, columns, strict=True)):
        words = any(isinstance(cell.value, str) for cell in column)
        style = "dim" if name.startswith("Paper") else ""
        grid.add_column(
            styled(name), justify="left" if words else "right", style=style, overflow="fold"
        )
        if index == drawn and width >= 80:
            grid.add_column(style="cyan", no_wrap=True)
            for row, cell in zip(rows, column, strict=True):
                row.insert(index + 1, _bar(_length(cell) / (table.full_bar or largest or 1)))
    for row in rows:
        grid.add_row(*row)
    note = [styled(line, "dim") for line in table.note.splitlines()]
    return Group(styled(table.title, "bold"), grid, *note)


def new_grid() -> Grid:
    return Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, header_style="dim")


def _length(cell: Cell) -> float:
    return float(cell.value or 0) if cell.bar else 0


def _bar(fraction: float) -> Text:
    whole, eighths = divmod(round(fraction * _BAR * 8), 8)
    return Text("█" * whole + " ▏▎▍▌▋▊▉"[eighths].strip())


def styled(text: str, style: str = "") -> Text:
    return Text.assemble((printable(text), style))
