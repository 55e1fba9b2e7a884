"""Pairs as a table: a column of texts, and either a column for each property or E2E's `mr`."""

import csv
from collections.abc import Collection, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import IO

from pipeline.errors import TriplepointError, printable
from pipeline.sources.pairs.entry import Entry, Terms
from pipeline.sources.pairs.records import MEANING_KEYS, TEXT_KEYS, meaning_triples, tidy

Row = list[tuple[str, str]]
"""Each column's heading and its cell."""

_DELIMITERS = ",;\t|"
_HEADER_WITHIN_LINES = 30
_SUBJECTS = ("name", "subject", "entity", "item", "label", "title")
_TRIPLE = ("subject", "predicate", "object")
_NOT_PROPERTIES = ("", "id", "split")
_MISSING = ("n/a", "#n/a", "null", "nan", "-", "–", "—")


def read_table(file: IO[str], path: Path, text_column: str | None) -> Iterator[Entry]:
    text_keys = [text_column.strip().lower()] if text_column else TEXT_KEYS
    for line, row in table_rows(file, path, [*text_keys, *MEANING_KEYS]):
        cells = {heading.lower(): cell for heading, cell in reversed(row)}
        text_key = next((key for key in text_keys if key in cells), "")
        if text_column and not text_key:
            headings = ", ".join(heading for heading, _ in row if heading)
            raise TriplepointError(
                printable(f"{path} has no column {text_column}. Its columns are {headings}.")
            )
        text = cells[text_key] if text_key else ""
        triples = _triples(row, cells, text_key, f"{path}, line {line}")
        split = cells.get("split") or None
        yield Entry(f"{path.name}:{line}", triples, (text,) if text else (), split=split)


def table_rows(file: IO[str], path: Path, expected: Collection[str]) -> Iterator[tuple[int, Row]]:
    """Each row that is not empty, with the number of its first line.

    The header is the first row with one of the `expected` headings, in any case. Failing that, it
    is the first of the fullest rows. Titles may stand above it.
    """
    head = list(islice(file, _HEADER_WITHIN_LINES))
    if head and head[0].count("\0") > len(head[0]) // 3:  # UTF-16 without its mark
        raise UnicodeError
    skipped, delimiter = _find_header(head, expected)
    lines = chain(head[skipped:], file)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    header: list[str] = []
    line = skipped + 1
    try:
        for row in reader:
            cells = list(map(tidy, row))
            if not header:
                header = cells
            elif stray := [c for c, h in _overhang(cells, header) if c and not h]:
                raise csv.Error(f"the cell {stray[0][:60]!r} has no heading")
            elif any(cells) and cells != header:
                cells = ["" if cell.lower() in _MISSING else cell for cell in cells]
                yield line, list(zip(header, chain(cells, [""] * len(header)), strict=False))
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise TriplepointError(
            printable(f"{path}, line {line}: {error}. ")
            + f"Put a cell that holds {delimiter!r} in double quotes, and double any quote in it."
        ) from None


def _overhang(cells: list[str], header: list[str]) -> Iterator[tuple[str, str]]:
    """Each cell and its heading, but for the first, where pandas and R write a row's number."""
    return zip(cells[1:], chain(header[1:], [""] * len(cells)), strict=False)


def _find_header(lines: list[str], expected: Collection[str]) -> tuple[int, str]:
    """How many lines stand above the header, and the delimiter."""

    def rank(place: tuple[int, str]) -> tuple:
        number, delimiter = place
        cells = [tidy(cell).strip('"').lower() for cell in lines[number].split(delimiter)]
        filled = sum(map(bool, cells))
        if filled > 1 and any(cell in expected for cell in cells):
            return 2, -number, filled
        return min(filled - 1, 1), -number, filled

    places = [(number, delimiter) for number in range(len(lines)) for delimiter in _DELIMITERS]
    return max(places, key=rank, default=(0, ","))


def _triples(row: Row, cells: dict[str, str], text_key: str, where: str) -> tuple[Terms, ...]:
    if meaning_key := next((key for key in MEANING_KEYS if key in cells), None):
        return meaning_triples(cells[meaning_key], where)
    if all(key in cells for key in _TRIPLE):
        s, p, o = map(cells.__getitem__, _TRIPLE)
        return ((s, p, o),) if s and p and o else ()
    columns = [(h, cell) for h, cell in row if h.lower() not in (text_key, *_NOT_PROPERTIES)]
    if len(columns) < 2:
        raise TriplepointError(
            f"{where}: a table needs a column that names each row's subject, a column for each "
            "property, and a column of texts."
        )
    headings = [heading.lower() for heading, _ in columns]
    _, subject = columns.pop(next((headings.index(h) for h in _SUBJECTS if h in headings), 0))
    return tuple((subject, heading, cell) for heading, cell in columns if subject and cell)
