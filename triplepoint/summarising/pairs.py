"""Pairs files and lists of triples, whose terms are plain strings."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from pipeline.errors import TriplepointError, printable
from pipeline.format.traits import Traits
from pipeline.names import XSD, expand, title
from pipeline.sources.pairs.entry import Entry
from pipeline.sources.pairs.read import TABLES, is_pairs, read_pairs
from pipeline.sources.pairs.records import read_records, tidy
from pipeline.sources.pairs.terms import graph_of
from pipeline.sources.rdf.graph import Graph
from pipeline.sources.rdf.reader import suffix_of
from pipeline.sources.rdf.statement import BLANK, Statement, canonical
from pipeline.text.typed_names import iri_and_label
from triplepoint.summarising.records import Description
from triplepoint.summarising.report import PREFIXES
from triplepoint.summarising.subjects import is_called

_WORKBOOKS = (".xlsx", ".xls", ".ods")
"""Reading one as pairs fails with the advice to save it as CSV."""
_SHORT_IRI = re.compile(r"(\w+:)\S+")
_NUMBER_TYPES = ((bool, "boolean"), (Integral, "integer"), (Real, "decimal"))


def entries(source: Any, format: str | None, traits: Traits) -> Iterator[Entry] | None:
    """Those of a path or an open file, or None if it does not hold pairs."""
    if f".{format}" in TABLES:
        raise TriplepointError(f"There is no format {format!r}. A table has the format `pairs`.")
    is_path = isinstance(source, str | Path)
    path = Path(source if is_path else str(getattr(source, "name", "the input")))
    holds_pairs = format == "pairs" if format else is_pairs(path) or suffix_of(path) in _WORKBOOKS
    if not holds_pairs:
        return None
    if is_path or is_pairs(path):
        return read_pairs(path, traits.language, traits.text_field, is_optional=True)
    if not isinstance(source, io.TextIOBase):
        source = io.TextIOWrapper(source, "utf-8-sig")
    return read_records(source, path, None)


def named(given: Iterable[Entry], entity: str | None) -> Iterator[Entry]:
    """The entries about `entity`, or all."""
    if entity is None:
        yield from given
        return
    (iri, label), found = iri_and_label(entity), False
    for entry in given:
        if entry.triples and is_called(iri, label, item := graph_of(entry).item, title(item)):
            found = True
            yield entry
    if not found:
        raise TriplepointError(printable(f"The input has no entity {entity}."))


def of_entry(entry: Entry, graph: Graph) -> Description:
    """`graph` knows the run's predicates, so `family friendly` becomes its `familyFriendly`."""
    if not entry.triples:
        return Description(entry.id, entry.id, None, [], {}, {})
    item, triples, entities = graph_of(entry, language=graph.language)
    triples = [triple._replace(predicate=graph.predicate(triple.predicate)) for triple in triples]
    return Description(item, entities[item].label or title(item), None, triples, entities, {})


def checked(triples: Sequence[Any]) -> Sequence[Any]:
    """The list, if it holds triples. A fourth part is a datatype, as in `Summary.triples`."""
    if not triples:
        raise TriplepointError("The list of triples is empty.")
    for number, triple in enumerate(triples, 1):
        is_triple = isinstance(triple, tuple | list) and len(triple) in (3, 4)
        if not (is_triple and all(isinstance(term, str) and term.strip() for term in triple[:2])):
            raise TriplepointError(
                f"Item {number} of the list, {repr(triple)[:200]}, is not a triple. Give a list "
                'such as [("Poland", "patron saint", "Andrew Bobola")].'
            )
        if triple[2] is None or not str(triple[2]).strip() or triple[2] != triple[2]:
            raise TriplepointError(f"Triple {number} of the list has no object. Leave it out.")
        if isinstance(triple[2], list | tuple | set | dict):
            raise TriplepointError(f"Triple {number} has several objects. Give a triple for each.")
    return triples


def entry_of(triples: Sequence[Any]) -> Entry:
    terms = tuple((tidy(s), tidy(p), tidy(_text(o))) for s, p, o, *_ in triples)
    return Entry("the list", terms, ())


def statements_of(triples: Sequence[Any]) -> Iterator[Statement]:
    """Triples whose predicates are IRIs. An object is a literal, unless it is an IRI too."""
    short = (_SHORT_IRI.fullmatch(term) for triple in triples for term in triple[:2])
    starts = tuple({"http://", "https://", "urn:", BLANK, *(iri[1] for iri in short if iri)})
    return (_statement(triple, starts) for triple in triples)


def _statement(triple: Any, iri_starts: tuple[str, ...]) -> Statement:
    subject, predicate, object_ = (_expanded(_text(term)) for term in triple[:3])
    if len(triple) == 4:
        datatype = triple[3] and expand(triple[3])
    elif object_.startswith(iri_starts):
        datatype = None
    else:
        names = (name for kind, name in _NUMBER_TYPES if isinstance(triple[2], kind))
        datatype = XSD + next(names, "string")
    object_ = _text(triple[2]) if datatype else canonical(object_)
    return Statement(canonical(subject), canonical(predicate), object_, datatype)


def _expanded(name: str) -> str:
    for namespace, prefix in PREFIXES.items():
        if name.startswith(prefix):
            return namespace + name.removeprefix(prefix)
    return expand(name)


def _text(term: Any) -> str:
    return str(term).lower() if isinstance(term, bool) else str(term)
