"""Reading a pairs file, in any of its formats. See docs/your-data.md."""

import lzma
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

from pipeline.errors import TriplepointError
from pipeline.sources.pairs import records, tables
from pipeline.sources.pairs.benchmark_xml import read_xml
from pipeline.sources.pairs.entry import Entry
from pipeline.sources.rdf.reader import COMPRESSIONS, suffix_of

JSON = (".jsonl", ".ndjson", ".json")
TABLES = (".csv", ".tsv")
SUFFIXES = (*JSON, *TABLES, ".xml")

_HEAD_CHARACTERS = 1 << 14
_INPUT_KEY = re.compile(rf'"(?:{"|".join(records.INPUT_KEYS)})"\s*:\s*["\[]', re.IGNORECASE)
_JSON_LD_KEY = re.compile(r'"@(?:context|graph|id)"\s*:')
# DART's name for whatever a table is about. Its property [TITLE] says what that is.
_TABLE, _TABLE_TITLE = "[TABLECONTEXT]", "[TITLE]"


def is_pairs(path: Path) -> bool:
    """Whether a file holds pairs, and not RDF, which shares some of their suffixes."""
    suffix = suffix_of(path)
    if suffix not in SUFFIXES or not path.is_file():
        return False
    with opened(path, "rb") as file:
        head = file.read(_HEAD_CHARACTERS).decode(errors="ignore")
    if suffix in JSON:
        return bool(_INPUT_KEY.search(head)) and not _JSON_LD_KEY.search(head)
    return suffix in TABLES or "<benchmark" in head


def read_pairs(
    path: Path, language: str = "en", text_column: str | None = None, is_optional: bool = False
) -> Iterator[Entry]:
    """The file's entries in its order. A table's row may give one with no text or no triple.

    `language` chooses among texts that are tagged with one, and `text_column` names a table's.
    A table must have that column, unless it `is_optional`.
    """
    suffix = suffix_of(path)
    if suffix not in SUFFIXES:
        raise TriplepointError(
            f"{path} is not a pairs file: those end in {', '.join(SUFFIXES)}. "
            "Save a spreadsheet as CSV UTF-8."
        )
    entries: Iterator[Entry]
    with opened(path, "rb" if suffix == ".xml" else "rt") as file:
        if suffix == ".xml":
            entries = (entry for entry, _ in read_xml(file.read(), path, path.name, language))
        elif suffix in TABLES:
            entries = tables.read_table(file, path, text_column, is_optional)
        else:
            entries = records.read_records(file, path, text_column)
        yield from map(_with_table_title, entries)


@contextmanager
def opened(path: Path, mode: str = "rt") -> Iterator[IO[Any]]:
    """A user's file, which may be compressed. A failure to read it names the cause."""
    compression = COMPRESSIONS.get(path.suffix.lower())
    text: dict[str, Any] = {"encoding": "utf-8-sig", "newline": ""} if mode == "rt" else {}
    if not path.exists():
        raise TriplepointError(f"There is no file {path}.")
    try:
        with (compression.open if compression else open)(path, mode, **text) as file:
            yield file
    except UnicodeError:
        raise TriplepointError(
            f"{path} is not UTF-8. Save it as UTF-8, which a spreadsheet calls CSV UTF-8."
        ) from None
    except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
        raise TriplepointError(f"Cannot read {path}: {error}. Copy it again.") from None


def _with_table_title(entry: Entry) -> Entry:
    title = next((t for t in entry.triples if t[:2] == (_TABLE, _TABLE_TITLE)), None)
    if title is None:
        return entry
    rest = [(title[2] if s == _TABLE else s, p, o) for s, p, o in entry.triples if p != title[1]]
    return replace(entry, triples=tuple(rest) or ((title[2], "title", title[2]),))
