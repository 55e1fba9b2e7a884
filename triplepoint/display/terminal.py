"""Examples and tables in the terminal. Text from the corpus goes in as `Text`, never as markup."""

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

from triplepoint.display.table import Cell, Table
from triplepoint.inspection.example import AlignedTriple, Example, Phrase, Slot, printable

_COLOURS = ("green", "cyan", "magenta", "yellow", "blue", "red")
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


def example_view(example: Example, width: int) -> Group:
    """The paper's Table 4. A mentioned triple shares its colour with its phrases."""
    mentioned = dict.fromkeys(phrase.triple for phrase in example.phrases if phrase.triple)
    colours = {number: _COLOURS[i % len(_COLOURS)] for i, number in enumerate(mentioned)}
    texts = Grid.grid(padding=(0, 2, 1, 0), collapse_padding=False)
    texts.add_column(style="bold")
    texts.add_column(overflow="fold")
    for title, phrases in example.texts().items():
        texts.add_row(title, Text().join(_phrase(phrase, colours) for phrase in phrases))
    facts = _text(" · ".join(example.facts), "dim")
    triples = _triples(example, colours, width)
    return Group(_text(example.label, "bold"), facts, "", triples, "", texts)


def table_view(table: Table, width: int) -> Group:
    grid = _grid()
    columns = list(zip(*table.rows, strict=True))
    largest = max((_length(cell) for column in columns for cell in column), default=0)
    drawn = next((i for i, column in enumerate(columns) if any(c.bar for c in column)), None)
    rows = [[_text(cell.text) for cell in row] for row in table.rows]
    for index, (name, column) in enumerate(zip(table.columns, columns, strict=True)):
        words = any(isinstance(cell.value, str) for cell in column)
        style = "dim" if name.startswith("Paper") else ""
        grid.add_column(
            _text(name), justify="left" if words else "right", style=style, overflow="fold"
        )
        if index == drawn and width >= 80:
            grid.add_column(style="cyan", no_wrap=True)
            for row, cell in zip(rows, column, strict=True):
                row.insert(index + 1, _bar(_length(cell) / (largest or 1)))
    for row in rows:
        grid.add_row(*row)
    note = [_text(line, "dim") for line in table.note.splitlines()]
    return Group(_text(table.title, "bold"), grid, *note)


def _grid() -> Grid:
    return Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, header_style="dim")


def _triples(example: Example, colours: dict[int, str], width: int) -> Grid:
    """A column for each slot rank if there is room, or else one column for all."""
    q = max((len(triple.slots) for triple in example.triples), default=1)
    side_by_side = width >= 60 + 20 * q
    grid = _grid()
    grid.add_column("#", justify="right", style="dim")
    for name in ["Triple", "V^ext (✓ copied)", *[""] * (q - 1 if side_by_side else 0)]:
        grid.add_column(name, overflow="fold")
    for triple in example.triples:
        colour = colours.get(triple.number, "")
        slots = [_slot(slot, colour) for slot in triple.slots]
        slots = slots if side_by_side else [Text("\n").join(slots)]
        grid.add_row(str(triple.number), _triple(example, triple, colour), *slots)
    return grid


def _triple(example: Example, triple: AlignedTriple, colour: str) -> Text:
    subject, predicate, object_, class_ = example.terms(triple)
    ends = [_text(end, "dim" if end == "<item>" else colour) for end in (subject, object_)]
    return Text(" ").join([ends[0], _text(predicate), ends[1], _text(class_, "dim")])


def _slot(slot: Slot, colour: str) -> Text:
    if slot.used:
        return _text(f"{slot.label} ✓", f"bold {colour}")
    return _text(slot.label, "dim" if slot.form is None else "")


def _phrase(phrase: Phrase, colours: dict[int, str]) -> Text:
    colour = colours.get(phrase.triple or 0, "")
    styles = {"item": "bold", "copied": "bold", "mentioned": "underline", "linked": "underline"}
    return _text(phrase.text, f"{styles.get(phrase.kind, '')} {colour}".strip())


def _length(cell: Cell) -> float:
    return float(cell.value or 0) if cell.bar else 0


def _bar(fraction: float) -> Text:
    whole, eighths = divmod(round(fraction * _BAR * 8), 8)
    return Text("█" * whole + " ▏▎▍▌▋▊▉"[eighths].strip())


def _text(text: str, style: str = "") -> Text:
    return Text.assemble((printable(text), style))
