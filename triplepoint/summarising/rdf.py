"""Users' RDF, read through rdflib as plain triples in the file's own order.

A file never makes us open another one or use the network.
"""

import json
import logging
import re
import unicodedata
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple, NoReturn
from urllib.parse import unquote
from xml.parsers import expat

import rdflib
from rdflib.plugins.parsers.jsonld import to_rdf
from rdflib.plugins.parsers.notation3 import BadSyntax, RDFSink, SinkParser
from rdflib.store import Store

from pipeline.errors import TriplepointError, printable
from pipeline.format.slots import Triple
from pipeline.names import DBO, DBR, RDF, XSD, resource

LARGEST = 50_000_000
"""Bytes."""
DEEPEST = 100
BLANK = "_:"
BASE = "file:///"

FORMATS = {
    "turtle": (".ttl", ".turtle", ".n3"),
    "nt": (".nt", ".ntriples"),
    "json-ld": (".jsonld", ".json"),
    "xml": (".rdf", ".xml", ".owl"),
}

Source = str | Path | IO[bytes] | IO[str] | rdflib.Graph


class Statement(NamedTuple):
    triple: Triple
    language: str | None


class _Refusal(Exception):
    def __init__(self, cause: str, line: int | None = None) -> None:
        self.cause, self.line = cause, line


_TOO_DEEP = f"it is nested more than {DEEPEST} levels deep. Give the inner nodes IRIs"


def read(source: Source, format: str | None = None) -> list[Statement]:
    """The format follows from the file's suffix, unless it is given. Failing both, it is Turtle."""
    if isinstance(source, rdflib.Graph):
        # A graph has no order, and its blank nodes have random names.
        graphs = source.graphs() if isinstance(source, rdflib.Dataset) else [source]
        triples = {triple for graph in graphs for triple in graph.triples((None, None, None))}
        return _statements(sorted(triples, key=lambda triple: [_key(term) for term in triple]))
    if isinstance(source, str | Path):
        if "\n" in str(source) or not Path(source).exists() or Path(source).is_dir():
            shown = printable(str(source)[:200])
            raise TriplepointError(f"There is no file {shown}. Give the path of an RDF file.")
        with Path(source).open("rb") as file:
            return read(file, format)
    if not hasattr(source, "read"):
        raise TriplepointError("The input must be a path, an open file or an rdflib.Graph.")
    name = str(getattr(source, "name", "the input"))
    suffix = f".{format}" if format else Path(name).suffix.lower()
    format = next((f for f, known in FORMATS.items() if suffix in known), format or "turtle")
    if format not in FORMATS:
        raise TriplepointError(f"There is no format {format!r}. Choose {', '.join(FORMATS)}.")
    data = source.read(LARGEST + 1)
    try:
        return _statements(_parse(data.encode() if isinstance(data, str) else data, format))
    except _Refusal as refusal:
        where = f"{name}, line {refusal.line}" if refusal.line else name
        raise TriplepointError(printable(f"Cannot read {where}: {refusal.cause}.")) from None


def canonical(iri: str) -> str:
    """A DBpedia resource as the dumps spell it, however it was escaped. Other IRIs stay."""
    for namespace in (DBR, DBR.replace("http:", "https:")):
        if iri.startswith(namespace):
            return resource(unicodedata.normalize("NFC", unquote(iri.removeprefix(namespace))))
    return iri.replace(DBO.replace("http:", "https:"), DBO, 1)


class _Recorder(Store):
    """Keeps triples in the order in which a parser finds them, whichever graph they are in."""

    context_aware = graph_aware = True

    def __init__(self) -> None:
        super().__init__()
        self.found: list[Any] = []

    def add(self, triple: Any, context: Any, quoted: bool = False) -> None:
        self.found.append(triple)

    def add_graph(self, graph: rdflib.Graph) -> None:
        pass


def _parse(data: bytes, format: str) -> list[Any]:
    if len(data) > LARGEST:
        raise _Refusal(f"it is larger than {LARGEST // 10**6} MB. Split it into smaller files")
    store = _Recorder()
    parser = {"json-ld": _json_ld, "xml": _xml}.get(format, _turtle)
    with _as_written():
        try:
            parser(data, rdflib.Dataset(store))
        except _Refusal:
            raise
        except UnicodeDecodeError as error:
            line = data.count(b"\n", 0, error.start) + 1
            raise _Refusal("it is not UTF-8. Save it as UTF-8, uncompressed", line) from None
        except RecursionError:
            raise _Refusal(_TOO_DEEP) from None
        except Exception as error:  # rdflib meets a misshapen document with errors of any kind
            raise _Refusal(_invalid(format, str(error))) from None
    return store.found


def _invalid(format: str, why: str) -> str:
    name = {"json-ld": "JSON-LD", "xml": "RDF/XML"}.get(format, "Turtle or N-Triples")
    return f"it is not valid {name} ({why[:200]}). Mend it, or name its syntax with --format"


class _TurtleParser(SinkParser):
    depth = 0

    def node(self, argstr: str, i: int, res: Any, subjectAlready: Any = None) -> int:
        self.depth += 1
        if self.depth > DEEPEST + 1:
            raise _Refusal(_TOO_DEEP, argstr.count("\n", 0, i) + 1)
        end = super().node(argstr, i, res, subjectAlready)
        self.depth -= 1
        return end


def _turtle(data: bytes, graph: rdflib.Dataset) -> None:
    """Turtle, and so N-Triples, for which rdflib's own parser gives no line numbers."""
    text = data.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n") + "\n"
    parser = _TurtleParser(RDFSink(rdflib.Graph(graph.store)), baseURI=BASE, turtle=True)
    try:
        parser.loadBuf(text)
    except (_Refusal, RecursionError):
        raise
    except Exception as error:
        # BadSyntax's own line number counts the lines that the parser read twice.
        vague = "a statement breaks off or is misshapen", -1
        why, at = (error._why, error._i) if isinstance(error, BadSyntax) else vague
        at = min(at if at >= 0 else parser.startOfLine, len(text.rstrip()))
        raise _Refusal(_invalid("turtle", why), text.count("\n", 0, at) + 1) from None


def _json_ld(data: bytes, graph: rdflib.Dataset) -> None:
    try:
        document = json.loads(data.decode("utf-8-sig"))
    except json.JSONDecodeError as error:
        raise _Refusal(_invalid("json-ld", error.msg), error.lineno) from None
    waiting = [(document, "", 0)]
    while waiting:
        value, key, depth = waiting.pop()
        if depth > DEEPEST:
            raise _Refusal(_TOO_DEEP)
        if isinstance(value, dict):
            waiting += [(inner, name, depth + 1) for name, inner in value.items()]
        elif isinstance(value, list):
            waiting += [(inner, key, depth + 1) for inner in value]
        elif isinstance(value, str) and key in ("@context", "@import"):
            raise _Refusal(
                f"it refers to the context {value[:200]}, which is never fetched. "
                "Paste the context into the file"
            )
    to_rdf(document, graph, BASE, version=1.1)


def _xml(data: bytes, graph: rdflib.Dataset) -> None:
    _check_xml(data)
    try:
        rdflib.Graph(graph.store).parse(data=data, format="xml", publicID=BASE)
    except rdflib.exceptions.ParserError as error:
        place = re.fullmatch(r".*?:(\d+):\d+: (.*)", str(error), re.S)
        line, why = (int(place[1]), place[2]) if place else (None, str(error))
        raise _Refusal(_invalid("xml", why), line) from None


def _check_xml(data: bytes) -> None:
    """Entities that abbreviate namespaces are usual. Those that fetch or multiply are refused."""
    parser = expat.ParserCreate(namespace_separator=" ")
    depth, room = 0, 10 * len(data) + 100_000

    def refuse(cause: str) -> NoReturn:
        raise _Refusal(cause, parser.CurrentLineNumber)

    def text(characters: str) -> None:
        nonlocal room
        if (room := room - len(characters)) < 0:
            refuse("its entities expand to over ten times its size. Write their text out")

    def nest(change: int, attributes: Iterable[str] = ()) -> None:
        nonlocal depth
        text("".join(attributes) + " ")
        if (depth := depth + change) > DEEPEST:
            refuse(_TOO_DEEP)

    def external(*_: object) -> NoReturn:
        refuse("it uses an external entity, which is never fetched. Paste its text into the file")

    parser.StartElementHandler = lambda _, attributes: nest(1, attributes.values())
    parser.EndElementHandler = lambda _: nest(-1)
    parser.CharacterDataHandler = text
    parser.ExternalEntityRefHandler = parser.SkippedEntityHandler = external
    try:
        parser.Parse(data, True)
    except expat.ExpatError as error:
        raise _Refusal(_invalid("xml", expat.ErrorString(error.code)), error.lineno) from None


@contextmanager
def _as_written() -> Iterator[None]:
    """Keep rdflib from respelling literals, and from logging each that does not fit its type."""
    logger = logging.getLogger("rdflib.term")
    before = rdflib.NORMALIZE_LITERALS, logger.disabled
    rdflib.NORMALIZE_LITERALS, logger.disabled = False, True
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        rdflib.NORMALIZE_LITERALS, logger.disabled = before


def _key(term: Any) -> str:
    return "" if isinstance(term, rdflib.BNode) else str(term)


def _statements(triples: Iterable[Any]) -> list[Statement]:
    blanks: dict[rdflib.BNode, str] = {}

    def spelt(term: Any) -> str:
        if isinstance(term, rdflib.BNode):
            return blanks.setdefault(term, f"{BLANK}b{len(blanks) + 1}")
        # Some writers escape a character as two surrogates.
        text = str(term).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return text if isinstance(term, rdflib.Literal) else canonical(text)

    statements = []
    for triple in triples:
        datatype = language = None
        if isinstance(literal := triple[2], rdflib.Literal):
            language = literal.language and literal.language.lower().partition("-")[0]
            plain = RDF + "langString" if language else XSD + "string"
            datatype = spelt(literal.datatype or plain)
        subject, predicate, object_ = map(spelt, triple)
        statements.append(Statement(Triple(subject, predicate, object_, datatype), language))
    return statements
