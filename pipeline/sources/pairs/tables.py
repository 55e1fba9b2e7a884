"""Pairs as a table: a column of texts, and either a column for each property or E2E's `mr`."""

import csv
import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import chain, groupby, islice
from pathlib import Path
from typing import IO

from pipeline.errors import TriplepointError, printable
from pipeline.sources.pairs.entry import Entry, Terms
from pipeline.sources.pairs.records import MEANING_KEYS, PARTS, TEXT_KEYS, meaning_triples, tidy

Row = list[tuple[str, str]]
"""Each column's heading and its cell."""

_DELIMITERS = ",;\t|"
_HEADER_WITHIN_LINES = 30
_JUDGED_ROWS = 50
_SUBJECTS = ("name", "subject", "entity", "item", "label", "title")
_NOT_PROPERTIES = ("", "id", "split")
_MISSING = (
    *("n/a", "null", "nan", "-", "–", "—"),
    *("#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"),
)
_PROSE = re.compile(r"\S+ \S+ \S+ \S|[.!?。]$")


def read_table(
    file: IO[str], path: Path, text_column: str | None, is_optional: bool
) -> Iterator[Entry]:
    named = text_column.strip().lower() if text_column else ""
    rows = table_rows(file, path, [*([named] if named else TEXT_KEYS), *MEANING_KEYS])
    head = list(islice(rows, _JUDGED_ROWS))
    if not head:
        return
    first_rows = [row for _, row in head]
    _require_header(first_rows, path)
    has_named = named and named in _cells(first_rows[0])
    if named and not (has_named or is_optional):
        headings = ", ".join(heading for heading, _ in first_rows[0] if heading)
        raise TriplepointError(
            printable(f"{path} has no column {text_column}. Its columns are {headings}.")
        )
    text_key = named if has_named else _text_key(first_rows)
    entries = (_entry(row, text_key, path, line) for line, row in chain(head, rows))
    yield from _joined(entries) if _triple_keys(_cells(first_rows[0])) else entries


def _cells(row: Row) -> dict[str, str]:
    return {heading.lower(): cell for heading, cell in reversed(row)}


def _require_header(rows: list[Row], path: Path) -> None:
    """Refuse a table whose header is a row of data, as in a bare list of triples."""
    known = {*_SUBJECTS, *TEXT_KEYS, *MEANING_KEYS, "id"}
    again = next((cell for row in rows for heading, cell in row if cell and cell == heading), None)
    if again and known.isdisjoint(_cells(rows[0])):
        raise TriplepointError(
            printable(f"{path} seems to have no header: {again[:60]!r} is in its first row and ")
            + "below it. Add a row of headings, such as subject, predicate and object."
        )


def _text_key(rows: list[Row]) -> str:
    """The heading of the texts, if any. A drug's `target` or a part's `reference` is a property."""
    table = list(map(_cells, rows))
    keys = [key for key in TEXT_KEYS if key in table[0]]
    if "text" in keys or any(key in table[0] for key in MEANING_KEYS):
        return keys[0] if keys else ""
    for key in keys:
        filled = [cells[key] for cells in table if cells[key]]
        if 2 * sum(bool(_PROSE.search(cell)) for cell in filled) > len(filled):
            return key
    return ""


def _entry(row: Row, text_key: str, path: Path, line: int) -> Entry:
    cells = _cells(row)
    texts = (cells[text_key],) if text_key and cells[text_key] else ()
    triples = _triples(row, cells, text_key, f"{path}, line {line}")
    return Entry(f"{path.name}:{line}", triples, texts, split=cells.get("split") or None)


def _joined(entries: Iterator[Entry]) -> Iterator[Entry]:
    """With a triple to a row, the rows in a run that repeat one text are one pair."""
    for _, run in groupby(entries, lambda entry: (entry.texts or entry.id, entry.split)):
        same = list(run)
        yield replace(same[0], triples=tuple(dict.fromkeys(t for e in same for t in e.triples)))


def _triple_keys(cells: dict[str, str]) -> list[str]:
    """The headings of subject, property and object, if the table has all three."""
    found = [next((key for key in keys if key in cells), "") for keys in PARTS]
    return found if all(found) else []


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
    if keys := _triple_keys(cells):
        s, p, o = map(cells.__getitem__, keys)
        return ((s, p, o),) if s and p and o else ()
    columns = [(h, cell) for h, cell in row if h.lower() not in (text_key, *_NOT_PROPERTIES)]
    if _is_name(cells.get("id", "")) and not any(key in cells for key in _SUBJECTS):
        columns.insert(0, ("id", cells["id"]))
    if len(columns) < 2:
        raise TriplepointError(
            f"{where}: a table needs a column that names each row's subject, a column for each "
            "property, and a column of texts."
        )
    headings = [heading.lower() for heading, _ in columns]
    _, subject = columns.pop(next((headings.index(h) for h in _SUBJECTS if h in headings), 0))
    return tuple((subject, heading, cell) for heading, cell in columns if subject and cell)


def _is_name(id_: str) -> bool:
    return id_[:1].isupper() and not id_.isupper() and not any(map(str.isdigit, id_))
