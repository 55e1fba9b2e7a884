"""Turtle, TriG, RDF/XML and JSON-LD, each checked on its way to pyoxigraph.

A file never makes us open another one or use the network. The parser is lenient, since it would
otherwise refuse, or in JSON-LD skip in silence, an IRI with a space in it.
"""

import io
import json
import re
from collections.abc import Iterable, Iterator
from typing import IO, Any, NoReturn
from xml.parsers import expat
from xml.sax.saxutils import escape, quoteattr

import pyoxigraph
from pyoxigraph import RdfFormat

from pipeline.sources.rdf.lines import blocks
from pipeline.sources.rdf.statement import (
    BASE,
    DEEPEST,
    NOT_UTF8,
    SCHEMA,
    TOO_DEEP,
    Refusal,
    Statement,
    from_quads,
    invalid,
)

LARGEST = 50_000_000
"""Bytes of a JSON document, which is read whole."""

_SCHEMA_ORG = re.compile(r"https?://(?:www\.)?schema\.org/?")
_TURTLE_TEXT = re.compile(
    rb'''"""(?:[^"\\]++|\\.|"(?!""))*+(?:"""|(?P<open>\Z))'''
    rb"""|'''(?:[^'\\]++|\\.|'(?!''))*+(?:'''|(?P<single>\Z))"""
    rb"""|"(?:[^"\\\n]++|\\.)*+"|'(?:[^'\\\n]++|\\.)*+'|<(?![<(])[^<>"\n]*+>|\#[^\n]*+|\\."""
    rb"""|(?P<mark><<|>>|\{\||\|\}|[][()"'<])""",
    re.S,
)
"""Strings, IRIs, comments and escapes, which hide brackets, and the marks outside them."""
_NESTING = dict.fromkeys((b"[", b"(", b"<<", b"{|"), 1) | dict.fromkeys(
    (b"]", b")", b">>", b"|}"), -1
)


def turtle(file: IO[bytes], blanks: str) -> Iterator[Statement]:
    """Turtle, or TriG, which adds named graphs to it."""
    return _parse(_checked_turtle(file), RdfFormat.TRIG, "Turtle", blanks)


def xml(file: IO[bytes], blanks: str) -> Iterator[Statement]:
    return _parse(_plain_xml(file), RdfFormat.RDF_XML, "RDF/XML", blanks)


def json_ld(file: IO[bytes], blanks: str) -> Iterator[Statement]:
    document = load_json(file, "JSON-LD")
    waiting = [(document, "", 0)]
    while waiting:
        value, key, depth = waiting.pop()
        if depth > DEEPEST:
            raise Refusal(TOO_DEEP)
        if isinstance(value, dict):
            if "@context" in value:
                value["@context"] = _with_schema_org(value["@context"])
            waiting += [(inner, name, depth + 1) for name, inner in value.items()]
        elif isinstance(value, list):
            waiting += [(inner, key, depth + 1) for inner in value]
        elif isinstance(value, str) and key in ("@context", "@import"):
            raise Refusal(
                f"it refers to the context {value[:200]}, which is never fetched. "
                "Paste the context into the file"
            )
    data = json.dumps(document).encode()
    return _parse([(None, data)], RdfFormat.JSON_LD, "JSON-LD", blanks)


def _with_schema_org(context: Any) -> Any:
    """schema.org's context, which most JSON-LD names, is little more than a vocabulary."""
    given = {"@vocab": SCHEMA, "schema": SCHEMA, "id": "@id", "type": "@type"}
    return [
        given if isinstance(part, str) and _SCHEMA_ORG.fullmatch(part) else part
        for part in (context if isinstance(context, list) else [context])
    ]


def load_json(file: IO[bytes], syntax: str) -> Any:
    data = file.read(LARGEST + 1)
    if len(data) > LARGEST:
        raise Refusal(f"it is larger than {LARGEST // 10**6} MB. Split it, or save it as N-Triples")
    return parse_json(data, syntax, 1)


def parse_json(data: bytes, syntax: str, first_line: int) -> Any:
    try:
        return json.loads(data)
    except UnicodeDecodeError as error:
        raise Refusal(NOT_UTF8, first_line + data.count(b"\n", 0, error.start)) from None
    except RecursionError:
        raise Refusal(TOO_DEEP, first_line) from None
    except ValueError as error:
        line = first_line + getattr(error, "lineno", 1) - 1
        raise invalid(syntax, getattr(error, "msg", str(error)), line) from None


class _Feed(io.RawIOBase):
    """A file made of pieces, which knows the source line of the piece that was read last."""

    def __init__(self, pieces: Iterable[tuple[int | None, bytes]]) -> None:
        self._pieces, self._piece = iter(pieces), io.BytesIO()
        self.line: int | None = None
        self.failure: Exception | None = None

    def read(self, size: int = -1) -> bytes:
        try:
            while not (data := self._piece.read(size)):
                self.line, piece = next(self._pieces)
                self._piece = io.BytesIO(piece)
        except StopIteration:
            pass
        except Exception as error:  # It would not pass through the parser unchanged.
            self.failure = error
        return data


def _parse(
    pieces: Iterable[tuple[int | None, bytes]], format: RdfFormat, syntax: str, blanks: str
) -> Iterator[Statement]:
    # The parser gives anonymous nodes random names. Number them, so that a file reads alike twice.
    numbers: dict[str, int] = {}
    feed: Any = _Feed(pieces)
    try:
        quads = pyoxigraph.parse(feed, format, base_iri=BASE, lenient=True)
        yield from from_quads(
            quads, lambda n: f"{blanks}b{numbers.setdefault(n, len(numbers) + 1)}"
        )
    except SyntaxError as error:
        line = error.lineno if format == RdfFormat.TRIG else feed.line
        raise feed.failure or invalid(syntax, error.msg, line) from None
    if feed.failure:
        raise feed.failure


def _checked_turtle(file: IO[bytes]) -> Iterator[tuple[int, bytes]]:
    """The file's blocks. A lenient parser would read on past a string or IRI that is not closed."""
    depth, quotes, blank_lines = 0, b"", b""
    for first_line, data in blocks(file):
        text, quotes = quotes + data, b""
        for match in _TURTLE_TEXT.finditer(text):
            if match.lastgroup == "mark":
                depth += (change := _NESTING.get(match[0], 0))
                if not change or depth > DEEPEST:
                    line = first_line + text.count(b"\n", 0, match.start())
                    why = f"{'an IRI' if match[0] == b'<' else 'a string'} is not closed"
                    raise Refusal(TOO_DEEP, line) if change else invalid("Turtle", why, line)
            elif match.lastgroup:  # a long string goes on in the next block
                quotes = match[0][:3]
        # Without its last line ends, a file that breaks off is blamed on its last statement.
        body = data.rstrip(b"\n")
        yield first_line, blank_lines + body
        blank_lines = data[len(body) :]


def _plain_xml(file: IO[bytes]) -> Iterator[tuple[int, bytes]]:
    """The document in UTF-8 with its entities written out, a tag at a time with its line.

    Entities that abbreviate namespaces are usual. Those that fetch or multiply are refused.
    """
    parser = expat.ParserCreate()
    parser.buffer_text = True
    pieces: list[tuple[int, bytes]] = []
    depth, room = 0, 100_000

    def refuse(cause: str) -> NoReturn:
        raise Refusal(cause, parser.CurrentLineNumber)

    def write(text: str, nesting: int = 0) -> None:
        nonlocal depth, room
        if (room := room - len(text)) < 0:
            refuse("its entities expand to over ten times its size. Write their text out")
        if (depth := depth + nesting) > DEEPEST:
            refuse(TOO_DEEP)
        pieces.append((parser.CurrentLineNumber, text.encode()))

    def start(tag: str, attributes: dict[str, str]) -> None:
        write(f"<{tag}{''.join(f' {k}={quoteattr(v)}' for k, v in attributes.items())}>", 1)

    def external(*_: object) -> NoReturn:
        refuse("it uses an external entity, which is never fetched. Paste its text into the file")

    parser.StartElementHandler = start
    parser.EndElementHandler = lambda tag: write(f"</{tag}>", -1)
    parser.CharacterDataHandler = lambda text: write(escape(text))
    parser.ExternalEntityRefHandler = parser.SkippedEntityHandler = external
    data = b"unread"
    while data:
        data = file.read(1 << 16)
        room += 10 * len(data)
        try:
            parser.Parse(data, not data)
        except expat.ExpatError as error:
            raise invalid("RDF/XML", expat.ErrorString(error.code), error.lineno) from None
        except (LookupError, ValueError):
            raise Refusal("its declared encoding cannot be read. Save it as UTF-8", 1) from None
        yield from pieces
        pieces.clear()
