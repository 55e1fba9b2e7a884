"""Wikidata's JSON, as the statements of its truthy RDF dump.

Unlike that dump, the statements keep a date's precision and a quantity's unit.
"""

import re
from collections.abc import Callable, Iterator
from typing import IO, Any

from pipeline.names import RDF, RDFS, XSD
from pipeline.sources.rdf.documents import load_json, parse_json
from pipeline.sources.rdf.lines import blocks
from pipeline.sources.rdf.statement import SCHEMA, Refusal, Statement, invalid
from pipeline.sources.rdf.vocabulary import EXTERNAL_ID, WD, WDT, WIKIBASE

_SYNTAX = "Wikidata JSON"
_ENTITY = re.compile(rb'"type"\s*:\s*"(?:item|property)"|"(?:labels|claims)"\s*:\s*\{')
_ID = re.compile(rb'"id"\s*:\s*"[QP]\d+"')
_ONE_TO_A_LINE = re.compile(rb'(?:\xef\xbb\xbf)?\s*(?:\[\s*\n\s*)?\{\s?"(?!entities")')
_DATES = {9: ("gYear", 1), 10: ("gYearMonth", 2)}
"""The datatype and number of parts, for the precisions coarser than a day that a date can hold."""


def is_wikidata(head: bytes) -> bool:
    """Whether a file that starts so holds Wikidata's entities."""
    return b'"@context"' not in head and bool(_ENTITY.search(head) and _ID.search(head))


def read(
    file: IO[bytes], head: bytes, blanks: str, on_bad_line: Callable[[Refusal], None]
) -> Iterator[Statement]:
    """A dump, which has an entity on each line, or a document with one entity or several."""
    if not _ONE_TO_A_LINE.match(head):
        yield from _statements(load_json(file, _SYNTAX), blanks, None)
        return
    for first_line, data in blocks(file):
        for number, line in enumerate(data.split(b"\n"), first_line):
            if line := line.strip(b" \t,[]"):
                try:
                    yield from _statements(parse_json(line, _SYNTAX, number), blanks, number)
                except Refusal as refusal:
                    on_bad_line(refusal)


def _statements(document: Any, blanks: str, line: int | None) -> list[Statement]:
    try:
        if isinstance(document, dict):
            document = document["entities"].values() if "entities" in document else [document]
        return [statement for entity in document for statement in _entity(entity, blanks)]
    except (KeyError, TypeError, AttributeError, ValueError) as error:
        raise invalid(_SYNTAX, f"an entity is misshapen: {error!r}", line) from None


def _entity(entity: Any, blanks: str) -> Iterator[Statement]:
    subject = WD + entity["id"]
    if entity.get("type") == "property":
        yield Statement(subject, RDF + "type", WIKIBASE + "Property")
    for key, predicate in (("labels", RDFS + "label"), ("descriptions", SCHEMA + "description")):
        for language, text in (entity.get(key) or {}).items():
            yield Statement(subject, predicate, "" + text["value"], RDF + "langString", language)
    for name, claims in (entity.get("claims") or {}).items():
        best = "preferred" if any(c.get("rank") == "preferred" for c in claims) else "normal"
        for number, claim in enumerate(claims):
            snak = claim["mainsnak"]
            if claim.get("rank", "normal") == best and snak["snaktype"] != "novalue":
                node = f"{blanks}{entity['id']}-{name}-{number}"
                yield from _claim(subject, WDT + name, snak, node)


def _claim(subject: str, predicate: str, snak: Any, node: str) -> Iterator[Statement]:
    """A value that is unknown, or known only to the decade or worse, is the blank `node`."""
    kind, value = map(snak.get("datavalue", {}).get, ("type", "value"))
    object_: tuple[Any, ...] = (node,)
    if kind == "wikibase-entityid":
        letter = "P" if value["entity-type"] == "property" else "Q"
        object_ = (WD + (value.get("id") or f"{letter}{value['numeric-id']}"),)
    elif kind == "string":
        is_text = snak.get("datatype", "string") in ("string", "url", "commonsMedia")
        object_ = "" + value, XSD + "string" if is_text else EXTERNAL_ID
    elif kind == "monolingualtext":
        object_ = "" + value["text"], RDF + "langString", value["language"].lower()
    elif kind == "globecoordinate":
        point = f"Point({value['longitude']} {value['latitude']})"
        object_ = point, "http://www.opengis.net/ont/geosparql#wktLiteral"
    elif kind == "time" and value["precision"] >= min(_DATES):
        datatype, parts = _DATES.get(value["precision"], ("date", 3))
        year, *rest = value["time"][1:].partition("T")[0].split("-")[:parts]
        sign = "-" if value["time"].startswith("-") else ""
        object_ = "-".join([f"{sign}{int(year):04}", *rest]), XSD + datatype
    elif kind == "quantity":
        amount = value["amount"].removeprefix("+"), XSD + "decimal"
        if value["unit"] == "1":
            object_ = amount
        else:
            yield Statement(node, WIKIBASE + "quantityAmount", *amount)
            yield Statement(node, WIKIBASE + "quantityUnit", "" + value["unit"])
    yield Statement(subject, predicate, *object_)
