"""A file's statements, streamed in its own order, whatever its syntax and compression."""

import bz2
import gzip
import io
import lzma
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any

from pipeline.errors import TriplepointError, printable
from pipeline.sources.rdf import documents, lines, wikidata
from pipeline.sources.rdf.statement import BLANK, Refusal, Statement

FORMATS = {
    "turtle": (".ttl", ".turtle", ".n3"),
    "trig": (".trig",),
    "nt": (".nt", ".ntriples"),
    "nq": (".nq", ".nquads"),
    "json-ld": (".jsonld", ".json"),
    "xml": (".rdf", ".xml", ".owl"),
    "wikidata": (),
}
"""Each format's suffixes. Wikidata's JSON is known by its content."""
LINE_FORMATS = ("nt", "nq")
COMPRESSIONS: dict[str, Any] = {".gz": gzip, ".bz2": bz2, ".bzip2": bz2, ".xz": lzma}

Source = str | Path | IO[bytes] | IO[str]
OnBadLine = Callable[[str], None]
"""Is given "FILE, line N: cause" for each line that is skipped."""

_HEAD_BYTES = 1 << 14
_DOCUMENTS = {"json-ld": documents.json_ld, "xml": documents.xml}


def read(
    source: Source, format: str | None = None, on_bad_line: OnBadLine | None = None, scope: str = ""
) -> Iterator[Statement]:
    """The statements of a path or an open file. See `opened` and `RdfFile.statements`."""
    with opened(source, format) as file:
        yield from file.statements(on_bad_line, scope)


def suffix_of(name: str | Path) -> str:
    """`.nt` for `graph.NT.gz`."""
    path = Path(str(name).lower())
    return Path(path.stem).suffix if path.suffix in COMPRESSIONS else path.suffix


@dataclass(frozen=True)
class RdfFile:
    name: str
    format: str
    content: IO[bytes]
    head: bytes
    """The start of `content`, which has not been read yet."""

    def statements(
        self, on_bad_line: OnBadLine | None = None, scope: str = ""
    ) -> Iterator[Statement]:
        """A syntax error is a TriplepointError that names its line.

        With `on_bad_line`, a bad line of N-Triples, N-Quads or a Wikidata dump is skipped instead.
        Files that are read as one graph each need a `scope`, to keep their blank nodes apart.
        """
        skip = partial(self.skip, on_bad_line=on_bad_line)
        blanks = BLANK + scope
        if self.format in LINE_FORMATS:
            for first_line, data in lines.blocks(self.content):
                statements, bad_lines = lines.parse(first_line, data, blanks)
                for refusal in bad_lines:
                    skip(refusal)
                yield from statements
        elif self.format == "wikidata":
            yield from wikidata.read(self.content, self.head, blanks, skip)
        else:
            yield from _DOCUMENTS.get(self.format, documents.turtle)(self.content, blanks)

    def skip(self, refusal: Refusal, on_bad_line: OnBadLine | None) -> None:
        if on_bad_line is None:
            raise refusal
        on_bad_line(_worded(self.name, refusal))


@contextmanager
def opened(source: Source, format: str | None = None) -> Iterator[RdfFile]:
    """The format follows from the file's suffix, unless it is given. Failing both, it is Turtle.

    A failure to read the file inside the block becomes a TriplepointError.
    """
    with ExitStack() as stack:
        if isinstance(source, str | Path):
            if "\n" in str(source) or not Path(source).exists() or Path(source).is_dir():
                shown = printable(str(source)[:200])
                raise TriplepointError(f"There is no file {shown}. Give the path of an RDF file.")
            source = stack.enter_context(Path(source).open("rb"))
        name = str(getattr(source, "name", "the input"))
        try:
            content: Any = io.BufferedReader(_Bytes(source), _HEAD_BYTES)
            if compression := COMPRESSIONS.get(Path(name).suffix.lower()):
                content = io.BufferedReader(_Bytes(compression.open(content)), _HEAD_BYTES)
            head = content.peek()
            yield RdfFile(name, _format(name, format, head), content, head)
        except Refusal as refusal:
            raise TriplepointError(f"Cannot read {_worded(name, refusal)}.") from None


class _Bytes(io.RawIOBase):
    """The bytes of an open file, be it text or compressed."""

    def __init__(self, file: Any) -> None:
        self._file, self._rest = file, b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            data = self._rest or self._file.read(len(buffer))
        except (EOFError, OSError, zlib.error, lzma.LZMAError, UnicodeError) as error:
            raise Refusal(f"it is damaged or cut short ({error}). Copy it again") from None
        data = data.encode(errors="surrogatepass") if isinstance(data, str) else data
        count = min(len(data), len(buffer))
        buffer[:count], self._rest = data[:count], data[count:]
        return count


def _format(name: str, given: str | None, head: bytes) -> str:
    suffix = f".{given}" if given else suffix_of(name)
    if suffix in (".json", ".jsonl", ".ndjson") and wikidata.is_wikidata(head):
        return "wikidata"
    if not given and suffix in (".jsonl", ".ndjson"):
        raise TriplepointError(
            printable(f"{name} holds neither Wikidata's entities nor pairs. ")
            + 'Write each pair as {"triples": [["subject", "property", "object"]]}, in UTF-8.'
        )
    format = next((f for f, known in FORMATS.items() if suffix in known), given or "turtle")
    if format not in FORMATS:
        raise TriplepointError(f"There is no format {format!r}. Choose {', '.join(FORMATS)}.")
    return format


def _worded(name: str, refusal: Refusal) -> str:
    where = f"{name}, line {refusal.line}" if refusal.line else name
    return printable(f"{where}: {refusal.cause}")
