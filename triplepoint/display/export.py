"""Tables as CSV and Markdown. A cell never becomes a formula or markup."""

import csv
import io
import re
from collections.abc import Iterable

from pipeline.errors import printable
from triplepoint.display.table import Table

_FORMULA = re.compile(r"\s*(?:[=@]|[-+](?![\d.]+$))")
_MARKUP = re.compile(r"[\\`*\[\]<>|&~$#!@]|(?<![^\W_])_|_(?![^\W_])|(?<=:)/|(?<=www)\.")


def tables_csv(tables: list[Table]) -> str:
    """A line for each cell, since the tables differ in their columns."""
    lines = [
        [table.name, name, column, value]
        for table in tables
        for name, *values in table.values()
        for column, value in zip(table.columns[1:], values, strict=True)
        if value is not None
    ]
    return csv_text([["table", "row", "column", "value"], *lines])


def csv_text(lines: Iterable[Iterable[object]]) -> str:
    def guarded(value: object) -> object:
        """A spreadsheet takes a cell that begins with an apostrophe as text."""
        if not isinstance(value, str):
            return value
        return printable(f"'{value}" if _FORMULA.match(value) else value)

    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(guarded, line) for line in lines)
    return text.getvalue()


def table_markdown(table: Table) -> str:
    rule = ["---" if isinstance(cell.value, str) else "--:" for cell in table.rows[0]]
    rows = [[escape_markdown(cell.text) for cell in row] for row in table.rows]
    heads = [escape_markdown(name) for name in table.columns]
    blocks = f"## {escape_markdown(table.title)}", markdown_rows([heads, rule, *rows])
    return "\n\n".join([*blocks, *map(escape_markdown, table.note.splitlines())]) + "\n"


def markdown_rows(rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def escape_markdown(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(text))
