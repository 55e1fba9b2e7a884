"""A streaming N-Triples reader that works on blocks of lines with Arrow's kernels.

One regular expression without captures says which lines are sound; splitting them then needs no
grammar. Blank nodes and comments after a triple, which DBpedia never writes, count as malformed.
"""

import codecs
import gzip
import io
import os
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple

import indexed_bzip2
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.errors import TriplepointError
from pipeline.names import RDF, XSD
from pipeline.runtime.progress import Progress

BLOCK_BYTES = 8 << 20
"""Also the longest line that is sure to be read."""

_UNICODE = r"\\u[0-9A-Fa-f]{4}|\\U[0-9A-Fa-f]{8}"
_IRI = rf'<(?:[^\x00-\x20<>"\\]|{_UNICODE})+>'
_LITERAL = rf'"(?:[^"\\]|\\[tbnrf"\'\\]|{_UNICODE})*"(?:@[a-zA-Z]+(?:-[a-zA-Z0-9]+)*|\^\^{_IRI})?'
_TRIPLE = rf"^\s*{_IRI}\s*{_IRI}\s*(?:{_IRI}|{_LITERAL})\s*\.\s*$"
_ESCAPE = re.compile(rf"{_UNICODE}|\\.")
_CHARACTERS = dict(zip("tbnrf\"'\\", "\t\b\n\r\f\"'\\", strict=True))
_SPACE = " \t\r\n\f"


class Block(NamedTuple):
    triples: pa.Table
    """line (from 1), subject, predicate, object, datatype (null for an IRI) and language."""
    malformed: list[tuple[int, bytes]]


def read(path: Path) -> Iterator[Block]:
    """The file's triples. A damaged, cut or empty file is an error."""
    first_line = 1
    unfinished = 0  # counted, because a sorted dump has its `# completed` line first
    for data in _whole_lines(path):
        lines = _split_lines(data)
        is_sound = _is_sound(lines)
        malformed = []
        for index in np.flatnonzero(~is_sound).tolist():
            line = lines[index].as_py().strip()
            if line.startswith((b"# started", b"# completed")):
                unfinished += 1 if line.startswith(b"# started") else -1
            elif line and not line.startswith(b"#"):
                malformed.append((first_line + index, line))
        triples = _fields(lines.filter(is_sound), first_line + np.flatnonzero(is_sound))
        if b"\\" in data:
            triples, broken = _unescaped(triples)
            malformed += [(line, lines[line - first_line].as_py().strip()) for line in broken]
        first_line += len(lines)
        yield Block(triples, sorted(malformed))
    if first_line == 1:
        raise TriplepointError(f"{path} is empty. Fetch it again.")
    if unfinished > 0:
        raise TriplepointError(
            f"{path} is cut short: it has a `# started` line and no `# completed` line. "
            "Fetch it again, or, if you cut it on purpose, delete the `# started` line."
        )


@contextmanager
def unpacked(path: Path) -> Iterator[tuple[BinaryIO, Callable[[], int]]]:
    """The file's content, and a function that gives the position in the file as stored."""
    with path.open("rb") as stored:
        if not path.stat().st_size or path.suffix not in (".bz2", ".bzip2", ".gz"):
            yield stored, stored.tell
            return
        try:
            if path.suffix == ".gz":
                yield io.BufferedReader(gzip.GzipFile(fileobj=stored)), stored.tell
            else:
                threads = min(os.cpu_count() or 1, 8)
                with indexed_bzip2.open(str(path), parallelization=threads) as file:
                    yield file, lambda: file.tell_compressed() // 8
        except (EOFError, RuntimeError, ValueError, gzip.BadGzipFile, zlib.error) as error:
            raise TriplepointError(
                f"{path} is damaged, cut short or not a {path.suffix} file. Fetch it again."
            ) from error


def _whole_lines(path: Path) -> Iterator[bytes]:
    progress = Progress(f"Parse {path.name}", path.stat().st_size, "B")
    with unpacked(path) as (file, position):
        data = file.read(BLOCK_BYTES).removeprefix(codecs.BOM_UTF8)
        while data:
            rest = file.readline(BLOCK_BYTES)
            if len(rest) == BLOCK_BYTES:
                raise TriplepointError(
                    f"{path} has a line of over {BLOCK_BYTES >> 20} MB. "
                    "A dump must be N-Triples, with one triple on each line."
                )
            yield data + rest
            progress.advance(position() - progress.done)
            data = file.read(BLOCK_BYTES)


def _split_lines(data: bytes) -> pa.Array:
    ends = np.flatnonzero(np.frombuffer(data, np.uint8)[:-1] == ord("\n")) + 1
    offsets = np.concatenate([[0], ends, [len(data)]]).astype(np.int32)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.binary(), len(offsets) - 1, buffers)


def _is_sound(lines: pa.Array) -> np.ndarray:
    try:
        text = lines.cast(pa.string())
    except pa.ArrowInvalid:
        text = lines.view(pa.string())  # matched as UTF-8, so invalid bytes fail the pattern
        valid = [line.decode(errors="ignore").encode() == line for line in lines.to_pylist()]
        text = pc.if_else(valid, text, "")
    return pc.match_substring_regex(text, _TRIPLE).to_numpy(zero_copy_only=False)


def _fields(lines: pa.Array, numbers: np.ndarray) -> pa.Table:
    parts = pc.split_pattern(lines.view(pa.string()), ">", max_splits=2)
    subject, predicate, rest = (pc.list_element(parts, index) for index in range(3))
    rest = pc.ascii_trim(rest, _SPACE + ".")
    is_literal = pc.starts_with(rest, '"')
    object_ = pc.ascii_trim(rest, "<>")
    datatype = language = pa.nulls(len(lines), pa.string())
    if pc.any(is_literal).as_py():
        quoted = pc.binary_slice(rest.filter(is_literal).view(pa.binary()), 1, BLOCK_BYTES * 2)
        halves = pc.split_pattern(quoted.view(pa.string()), '"', max_splits=1, reverse=True)
        object_ = pc.replace_with_mask(object_, is_literal, pc.list_element(halves, 0))
        tags = pc.list_element(halves, 1).dictionary_encode()
        datatypes, languages = zip(*map(_read_tag, tags.dictionary.to_pylist()), strict=True)
        datatype, language = (
            pc.replace_with_mask(empty, is_literal, pa.array(each, pa.string()).take(tags.indices))
            for empty, each in ((datatype, datatypes), (language, languages))
        )
    return pa.table(
        {
            "line": numbers,
            "subject": pc.ascii_ltrim(subject, _SPACE + "<"),
            "predicate": pc.ascii_ltrim(predicate, _SPACE + "<"),
            "object": object_,
            "datatype": datatype,
            "language": language,
        }
    )


def _read_tag(tag: str) -> tuple[str, str | None]:
    """The datatype and language, from what follows a literal's closing quote."""
    if tag.startswith("@"):
        return RDF + "langString", tag[1:].lower()
    return tag[3:-1] or XSD + "string", None


def _unescaped(triples: pa.Table) -> tuple[pa.Table, list[int]]:
    """The triples with their escapes read, and the lines whose escapes name no character."""
    for name in ("subject", "predicate", "object"):
        column = triples[name].combine_chunks()
        escaped = pc.match_substring_regex(column, r"\\")
        if pc.any(escaped).as_py():
            texts = pa.array(map(_unescape, column.filter(escaped).to_pylist()), pa.string())
            column = pc.replace_with_mask(column, escaped, texts)
            triples = triples.set_column(triples.schema.get_field_index(name), name, column)
    broken = pc.field("subject").is_null() | pc.field("predicate").is_null()
    broken |= pc.field("object").is_null()
    return triples.filter(~broken), triples.filter(broken)["line"].to_pylist()


def _unescape(text: str) -> str | None:
    try:
        text = _ESCAPE.sub(lambda m: _CHARACTERS.get(m[0][1]) or chr(int(m[0][2:], 16)), text)
        # Java writes a character beyond the BMP as two escapes.
        return text.encode("utf-16", "surrogatepass").decode("utf-16")
    except (ValueError, OverflowError):
        return None
