"""Pairs as JSON: one record to a line, or a list of records as in DART."""

import json
import re
import unicodedata
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import IO, Any

from pipeline.errors import TriplepointError, printable
from pipeline.sources.pairs.benchmark_xml import split_triple
from pipeline.sources.pairs.entry import Entry, Terms

MEANING_KEYS = ("mr", "meaning_representation")
INPUT_KEYS = ("triples", "tripleset", "input", *MEANING_KEYS)
TEXT_KEYS = (
    *("text", "ref", "reference", "human_reference", "target"),
    *("description", "summary", "sentence", "lead"),
)
_REFERENCE_KEYS = ("references", "texts", "annotations")
PARTS = ("subject",), ("predicate", "property", "relation"), ("object",)
_ATTRIBUTE = re.compile(r"\s*([^\[\],]+?)\s*\[([^\[\]]*)\]\s*(?:,|$)")
_CONTROL = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1b\x7f\u200b\ufeff]")
_EXAMPLE = '{"triples": [["subject", "property", "object"]], "text": "..."}'

# A number stays as it was written, so that 1.50 is not 1.5.
_decode = json.JSONDecoder(parse_int=str, parse_float=str).raw_decode
_BETWEEN_RECORDS = re.compile(r"[\s,\[\]]*")


def tidy(text: str) -> str:
    """Without control characters or a terminal's colour codes, and with single spaces."""
    text = text if text.isprintable() else _CONTROL.sub("", text)
    return " ".join(unicodedata.normalize("NFC", text).split())


def read_records(file: IO[str], path: Path, text_key: str | None) -> Iterator[Entry]:
    last_line = 0
    for number, (line, record) in enumerate(json_records(file, path), 1):
        place = f"{line}, record {number}" if line == last_line else str(line)
        where, last_line = f"{path}, line {place}", line
        inputs = [record[key] for key in INPUT_KEYS if key in record]
        given: Any = next(filter(None, inputs), [] if [] in inputs else None)
        if isinstance(given, str) and given.endswith("]"):
            triples = meaning_triples(given, where)
        elif isinstance(given, list):
            triples = tuple(_triple(triple, where) for triple in given)
        else:
            raise _error(where, f"it has no list of triples. Write each record as {_EXAMPLE}")
        references = next((record[key] for key in _REFERENCE_KEYS if record.get(key)), None)
        text = next((record[k] for k in ([text_key] if text_key else TEXT_KEYS) if k in record), "")
        texts = (text if text_key else references or text) or []
        yield Entry(
            f"{path.name}:{place}",
            triples,
            _texts(texts if isinstance(texts, list) else [texts], where),
            category=str(record["category"]) if record.get("category") else None,
            split=str(record["split"]) if record.get("split") else None,
            has_all_texts=isinstance(texts, list),
        )


def json_records(file: IO[str], path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each record with the number of its first line. One that spans lines is read whole."""
    for number, line in enumerate(file, 1):
        try:
            records = list(_records(line, number))
        except (ValueError, RecursionError):
            break
        yield from _checked(records, path)
    else:
        return
    try:
        yield from _checked(_records("".join(chain([line], file)), number), path)
    except RecursionError:
        raise _error(f"{path}, from line {number}", "it is nested too deeply") from None
    except json.JSONDecodeError as error:
        # A record that lacks its end fails at the start of the next line.
        at = number + error.doc[: error.pos].rstrip().count("\n")
        cause = f"it is not valid JSON ({error.msg.removesuffix(' at')}). Mend it"
        raise _error(f"{path}, line {at}", cause) from None


def meaning_triples(meaning: str, where: str) -> tuple[Terms, ...]:
    """E2E's `name[Zizzi], food[French]` as triples. Without a name, their subject is "It"."""
    if _ATTRIBUTE.sub("", meaning):
        raise _error(where, f"{meaning[:80]!r} does not read as `name[Zizzi], food[French]`")
    pairs = [(tidy(key), tidy(value)) for key, value in _ATTRIBUTE.findall(meaning)]
    name = next((value for key, value in pairs if key.lower() == "name" and value), "It")
    return tuple((name, key, value) for key, value in pairs if value and value != name)


def _records(text: str, line: int) -> Iterator[tuple[int, Any]]:
    """The values in `text`, which may stand in a list."""
    done = end = 0
    while (start := _BETWEEN_RECORDS.match(text, end).end()) < len(text):  # type: ignore[union-attr]
        line += text.count("\n", done, start)
        record, end = _decode(text, start)
        done = start
        yield line, record


def _checked(records: Any, path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    for line, record in records:
        if not isinstance(record, dict):
            raise _error(f"{path}, line {line}", "a record must be a JSON object, in braces")
        yield line, {key.strip().lower(): value for key, value in record.items()}


def _triple(given: Any, where: str) -> Terms:
    if isinstance(given, str):
        return split_triple(tidy(given), where)
    parts = given
    if isinstance(given, dict):
        parts = [next((given[key] for key in keys if key in given), None) for keys in PARTS]
    if isinstance(parts, list) and len(parts) == 3:
        terms = [str(part).lower() if isinstance(part, bool) else part for part in parts]
        s, p, o = (tidy(term) if isinstance(term, str) else "" for term in terms)
        if s and p and o:
            return s, p, o
    shown = json.dumps(given, ensure_ascii=False)[:200]
    raise _error(where, f"the triple {shown} is not a subject, a property and an object. Mend it")


def _texts(given: list[Any], where: str) -> tuple[str, ...]:
    texts = [text.get("text") if isinstance(text, dict) else text for text in given]
    if not all(isinstance(text, str) for text in texts):
        raise _error(where, "its text is not a string. Mend it")
    return tuple(filter(None, (tidy(str(text)) for text in texts)))


def _error(where: str, cause: str) -> TriplepointError:
    return TriplepointError(printable(f"{where}: {cause}."))
