"""One statement of a file, whatever its syntax, and the reasons for refusing a file."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple
from urllib.parse import unquote

from pyoxigraph import BlankNode, Literal, NamedNode

from pipeline.names import DBO, DBR, resource

BLANK = "_:"
BASE = "file:///"
"""What a relative IRI is resolved against."""
SCHEMA = "http://schema.org/"
DEEPEST = 100
TOO_DEEP = f"it is nested more than {DEEPEST} levels deep. Give the inner nodes IRIs"
NOT_UTF8 = "it is not UTF-8. Save it as UTF-8"

_RESOURCES = tuple(
    f"{scheme}://dbpedia.org/{part}/"
    for scheme in ("http", "https")
    for part in ("resource", "page")
)


class Statement(NamedTuple):
    subject: str
    """An IRI, or a blank node's identifier after `_:`."""
    predicate: str
    object: str
    datatype: str | None = None
    """A literal's datatype IRI. None means that the object is an IRI or a blank node."""
    language: str | None = None
    """A literal's language tag, in lower case."""


class Refusal(Exception):
    """Why a file or one of its lines cannot be read. The reader adds the file's name."""

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause, line)
        self.cause, self.line = cause, line


def invalid(syntax: str, why: str, line: int | None) -> Refusal:
    """A syntax error. `why` is the parser's message, which may begin with a position of its own."""
    if why.startswith("Parser error"):
        why = why.partition(": ")[2]
    if "UTF-8" in why:
        return Refusal(NOT_UTF8, line)
    remedy = "Mend it, or name its syntax with --format"
    return Refusal(f"it is not valid {syntax} ({why[:200]}). {remedy}", line)


@lru_cache(maxsize=1 << 16)
def canonical(iri: str) -> str:
    """One spelling for the IRIs of DBpedia (the dumps') and of schema.org. Other IRIs stay."""
    if iri.startswith(_RESOURCES):
        local = iri.split("/", 4)[4]
        if iri.startswith(DBR) and local.replace("_", "").isalnum() and local.isascii():
            return iri
        return resource(unicodedata.normalize("NFC", unquote(local)))
    for namespace in (DBO, SCHEMA):
        iri = iri.replace(namespace.replace("http:", "https:"), namespace, 1)
    return iri


def from_quads(quads: Iterable[Any], blank: Callable[[str], str]) -> Iterator[Statement]:
    """pyoxigraph's quads, whichever graph they are in. `blank` names each blank node."""

    def node(term: Any) -> str:
        # A quoted triple (RDF 1.2) is read as a node of which nothing is known.
        return blank(term.value if type(term) is BlankNode else "quoted")

    new = tuple.__new__
    rest: tuple[str, str | None, str | None]
    for quad in quads:
        subject, predicate, object_ = quad.subject, canonical(quad.predicate.value), quad.object
        subject = canonical(subject.value) if type(subject) is NamedNode else node(subject)
        if type(object_) is Literal:
            rest = object_.value, canonical(object_.datatype.value), object_.language
        elif type(object_) is NamedNode:
            rest = canonical(object_.value), None, None
        else:
            rest = node(object_), None, None
        yield new(Statement, (subject, predicate, *rest))
