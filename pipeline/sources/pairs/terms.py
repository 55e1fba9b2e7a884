"""An entry's terms, which are only strings, read as entities, predicates and literals."""

import re
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from pipeline.format.literals import LONGEST_STRING, YES_OR_NO
from pipeline.format.predicates import takes_years
from pipeline.format.slots import Entity, Triple
from pipeline.languages import ENGLISH, locale
from pipeline.names import DBO, DBR, XSD, expand, resource, spelt_out, title
from pipeline.sources.pairs.entry import Entry
from pipeline.sources.rdf.vocabulary import name_in

_NUMBER = re.compile(r"[-+]?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?")
_YEAR_OR_CODE = re.compile(r"[12]\d{3}|0\d+|\+\d+")
_THOUSANDS_OR_DECIMALS = re.compile(r"[-+]?[1-9]\d{0,2}\.\d{3}")
_TAKES_CODES = re.compile(r"(?:\b(?:id|zip|fax)|code|phone|[a-z] (?:number|no\.?))$")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_IRI = re.compile(r"https?://\S+")


class EntryGraph(NamedTuple):
    item: str
    """The root: the subject that no triple leads to, or of several, the one with most triples."""
    triples: list[Triple]
    entities: dict[str, Entity]


def graph_of(entry: Entry, webnlg: bool = False, language: str = ENGLISH) -> EntryGraph:
    """Names become `dbr:` IRIs and properties `dbo:` IRIs, unless they are IRIs already.

    An object with a capital is a name. With `webnlg`, whose names have underscores for spaces,
    an object is a name unless it is quoted or has a space. `language` is that of the texts.
    """
    labels = {_entity(term): label for term, label in entry.labels}
    names = {term for term, _ in entry.labels} | {subject for subject, _, _ in entry.triples}
    triples = [
        Triple(_entity(s), _predicate(p, webnlg), _entity(o))
        if o in names
        else Triple(_entity(s), _predicate(p, webnlg), *_object(o, p, webnlg, language))
        for s, p, o in entry.triples
    ]
    iris = [iri for t in triples for iri in (t.subject, t.object)[: 1 if t.datatype else 2]]
    objects = {triple.object for triple in triples}
    counts = Counter(triple.subject for triple in triples)
    item = max(counts, key=lambda subject: (subject not in objects, counts[subject]))
    return EntryGraph(item, triples, {iri: Entity(labels.get(iri) or _title(iri)) for iri in iris})


_title = lru_cache(maxsize=1 << 16)(title)


@lru_cache(maxsize=1 << 16)
def _entity(term: str) -> str:
    return iri if _IRI.fullmatch(iri := expand(term)) else resource(term)


@lru_cache(maxsize=1 << 12)
def _predicate(term: str, webnlg: bool) -> str:
    if _IRI.fullmatch(iri := expand(term)):
        return iri
    # A table's heading, such as LOCATION, is a word. A short one, such as ISBN, may be initials.
    is_heading = not webnlg and term.isupper() and len(term) > 4
    return DBO + resource(term.lower() if is_heading else term).removeprefix(DBR)


@lru_cache(maxsize=1 << 16)
def _object(term: str, property_: str, webnlg: bool, language: str) -> tuple[str, str | None]:
    """The IRI, or the literal and its datatype."""
    if _NUMBER.fullmatch(term):
        is_verbatim = not webnlg and _may_be_no_amount(term, property_, language)
        return term, XSD + ("string" if is_verbatim else "decimal")
    if webnlg:
        is_name = "_" in term or " " not in term
    elif _IRI.fullmatch(iri := expand(term)):
        is_name = name_in(iri) is not None
    else:
        is_name = (term[0].isupper() and term not in YES_OR_NO) or ("_" in term and " " not in term)
    if (
        is_name
        and len(term) <= LONGEST_STRING
        and not term.startswith('"')
        and not _DATE.fullmatch(term)
    ):
        return _entity(term), None
    return re.sub(r'^"(.*)"', r"\1", term), XSD + "string"


def _may_be_no_amount(digits: str, property_: str, language: str) -> bool:
    """Whether it may be a year or a code, or, as 5.250 in German, either of two amounts."""
    if takes_years(property_) and len(digits) == 4:
        return False  # it is a year, and is read as one
    if _YEAR_OR_CODE.fullmatch(digits) or _TAKES_CODES.search(spelt_out(title(property_)).lower()):
        return True
    return (
        language != ENGLISH
        and bool(_THOUSANDS_OR_DECIMALS.fullmatch(digits))
        and locale(language).number_symbols["latn"]["group"] == "."
    )
