"""The texts of a graph's entities: which predicate or file gives them, and as what sentences."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path

from pipeline.english.words import indefinite_article
from pipeline.errors import TriplepointError, printable
from pipeline.languages import ENGLISH
from pipeline.names import XSD, expand, shorten, title, without_bracket
from pipeline.sources.pairs.read import JSON, TABLES, opened
from pipeline.sources.pairs.records import TEXT_KEYS, json_records
from pipeline.sources.pairs.tables import table_rows
from pipeline.sources.rdf.reader import suffix_of
from pipeline.sources.rdf.statement import Statement, canonical
from pipeline.sources.rdf.vocabulary import WD, is_short_description

GIVEN_TEXT = "urn:triplepoint:text"
GIVEN_TITLE = "urn:triplepoint:title"
"""The predicates under which a file of texts joins the graph."""

_ID_KEYS = ("id", "iri", "uri", "qid")
_WIKIDATA_ID = re.compile(r"(?:wd:|https?://www\.wikidata\.org/(?:wiki|entity)/)?([Qq]\d+)")
_PRONOUN = re.compile(r"(?:It|He|She|This)(?= (?:is|was|has|had)\b)")
_ARTICLE = re.compile(r"(?:An?|an?|the) ")
_VERB = re.compile(r"\b(?:is|are|was|were|has|have|had)\b|^(?:The|[A-Z][a-z]+(?:s|ed|ing)) ")
"""Signs that a description is a clause, and not a noun phrase."""
_CLAUSE = re.compile(r"[.;]|\b(?:that|which|who|whose|where)\b")
_ONLY_ONE = re.compile(r"(?:capital|first|second|third|\d+(?:st|nd|rd|th)|most|\w{3,}est)\b(?!-)")


def read_texts(path: Path) -> Iterator[Statement]:
    """A file of `id`s, each with a `text` or `lead` and perhaps a `title`."""
    suffix = suffix_of(path)
    if suffix not in (*JSON, *TABLES):
        raise TriplepointError(f"--texts {path} must be JSON Lines (.jsonl) or a table (.csv).")
    with opened(path) as file:
        rows = table_rows(file, path, _ID_KEYS)
        from_table = ((line, {key.lower(): cell for key, cell in row}) for line, row in rows)
        for line, record in from_table if suffix in TABLES else json_records(file, path):
            id_, text = (
                next((record[key] for key in keys if key in record), None)
                for keys in (_ID_KEYS, ("text", "lead", "abstract", *TEXT_KEYS))
            )
            if not (id_ and isinstance(id_, str) and isinstance(text, str)):
                raise TriplepointError(
                    f"{path}, line {line}: it needs an `id` (an IRI or a Wikidata id) and a `text`."
                )
            iri = _iri(id_.strip().strip("<>"))
            yield Statement(iri, GIVEN_TEXT, text, XSD + "string")
            if isinstance(record.get("title"), str):
                yield Statement(iri, GIVEN_TITLE, record["title"], XSD + "string")


def predicates_called(name: str, predicates: Collection[str]) -> list[str]:
    """Those that `name` may mean, as an IRI or as a local name."""
    iri = canonical(expand(name.strip().strip("<>")))
    return [iri] if iri in predicates else sorted(p for p in predicates if title(p) == title(iri))


def find_predicate(name: str, predicates: Collection[str]) -> str:
    """The graph's one predicate that `--text` means."""
    found = predicates_called(name, predicates)
    if len(found) != 1:
        listed = ", ".join(map(shorten, (found or sorted(predicates))[:20]))
        problem = "could be several predicates" if found else "is not among the graph's predicates"
        raise TriplepointError(printable(f"--text {name} {problem}: {listed}. Give one's IRI."))
    return found[0]


def with_subject(text: str, label: str, language: str) -> str | None:
    """A description that leaves its entity unnamed, such as "river in Peru", as a sentence on it.

    None if it is already a sentence with some other subject.
    """
    name, stop = without_bracket(label), "" if text.endswith((".", "!", "?")) else "."
    if language != ENGLISH:
        return f"{name}: {text}{stop}" if is_short_description(text) else None
    if pronoun := _PRONOUN.match(text):
        return name + text[pronoun.end() :]
    if _VERB.search(_CLAUSE.split(text, 1)[0]):
        return None
    if _ARTICLE.match(text):
        return f"{name} is {text[0].lower()}{text[1:]}{stop}"
    if not is_short_description(text):
        return None
    article = "the" if _ONLY_ONE.match(text) else indefinite_article(text)
    return f"{name} is {article} {text}{stop}"


def _iri(id_: str) -> str:
    wikidata = _WIKIDATA_ID.fullmatch(id_)
    return WD + wikidata[1].upper() if wikidata else canonical(expand(id_))
