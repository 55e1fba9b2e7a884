"""What the common vocabularies' terms mean to us. Each rule here needs only one statement."""

import re
import unicodedata
from functools import lru_cache

from pipeline.format.literals import is_url_or_file
from pipeline.names import DBO, FOAF, PREFIXES, RDF, RDFS, is_resource, spelt_out, title
from pipeline.sources.rdf.statement import SCHEMA

OWL = PREFIXES["owl:"]
SKOS = "http://www.w3.org/2004/02/skos/core#"
DC = "http://purl.org/dc/elements/1.1/"
DCT = "http://purl.org/dc/terms/"
WD = "http://www.wikidata.org/entity/"
WDT = "http://www.wikidata.org/prop/direct/"
WIKIBASE = "http://wikiba.se/ontology#"

LABELS = (
    RDFS + "label",
    SKOS + "prefLabel",
    SCHEMA + "name",
    FOAF + "name",
    DCT + "title",
    DC + "title",
)
"""The predicates that name their subject, the preferred first."""
NAME_PARTS = (
    (SCHEMA + "givenName", SCHEMA + "familyName"),
    (FOAF + "givenName", FOAF + "familyName"),
    (FOAF + "firstName", FOAF + "lastName"),
)
TYPES = (RDF + "type", WDT + "P31")
SUBCLASS = (RDFS + "subClassOf", WDT + "P279")
DESCRIPTIONS = (
    DBO + "abstract",
    RDFS + "comment",
    SCHEMA + "description",
    DCT + "description",
    DC + "description",
    SKOS + "definition",
)
"""The predicates whose value is a text about their subject, the fullest first."""
LINKS = frozenset(
    [OWL + "sameAs", RDFS + "seeAlso", RDFS + "isDefinedBy", DBO + "thumbnail", WDT + "P856"]
    + [DBO + "wikiPageExternalLink", "http://www.w3.org/ns/prov#wasDerivedFrom"]
    + [SKOS + name for name in ("exactMatch", "closeMatch")]
    + [SCHEMA + name for name in ("url", "sameAs", "image", "logo", "mainEntityOfPage")]
    + [FOAF + name for name in ("homepage", "page", "depiction", "img", "isPrimaryTopicOf", "mbox")]
)
"""The predicates whose object is a page, a file or another IRI for the same thing."""
EQUIVALENT = OWL + "equivalentProperty"
DIRECT_CLAIM = WIKIBASE + "directClaim"
EXTERNAL_ID = WIKIBASE + "ExternalId"
"""A kind of Wikidata property, and the datatype that we give its values."""

_USUAL_PROPERTIES = """
    17 country, 19 place of birth, 20 place of death, 21 sex or gender, 26 spouse,
    27 country of citizenship, 30 continent, 36 capital, 37 official language, 39 position held,
    50 author, 54 member of sports team, 57 director, 58 screenwriter, 69 educated at,
    86 composer, 102 member of political party, 106 occupation, 108 employer, 112 founded by,
    123 publisher, 127 owned by, 131 located in the administrative territorial entity,
    136 genre, 159 headquarters location, 161 cast member, 166 award received, 170 creator,
    175 performer, 176 manufacturer, 178 developer, 264 record label, 276 location, 361 part of,
    452 industry, 463 member of, 495 country of origin, 569 date of birth, 570 date of death,
    571 inception, 577 publication date, 641 sport, 800 notable work, 1082 population,
    1376 capital of,
"""
WIKIDATA_PROPERTIES = {
    f"{WDT}P{number}": label for number, label in re.findall(r"(\d+) ([^,]+)", _USUAL_PROPERTIES)
}
"""English labels for the commonest, since one entity's file or a query's result holds none."""

SCHEMA_PREDICATES = frozenset(
    [RDFS + name for name in ("subClassOf", "subPropertyOf", "domain", "range")]
    + [OWL + name for name in ("equivalentClass", "equivalentProperty", "inverseOf", "imports")]
    + [DIRECT_CLAIM]
)
"""Whatever has one of these is a class, a property or an ontology."""
_SCHEMA_CLASS = re.compile(
    rf"(?:{RDF}|{RDFS}|{OWL})(?:\w*Property|Class|Datatype|Ontology|Restriction|All\w+)"
    rf"|{WIKIBASE}(?!Item$)\w+"
)
_ANY_LANGUAGE = (None, "mul", "und", "zxx")
_LONGEST_SHORT_DESCRIPTION = 100
_ANONYMOUS = re.compile(r"^_:|/\.well-known/genid/|/resource/.*__\d+$")
_WORDS = re.compile(r"[^\W\d_](?:[^\W\d_]|[ '’.,&()-])*")
_NUMBERED_NAME = re.compile(
    r"(?=.*\b[^\W\d_a-z][^\W\d_A-Z]{2})(?!.*(?:\b0\d|\d{5}|[^\W\d]-?\d))[\w '’.,&()–-]+"
)
"""Such as "Apollo 11", and not "org-001", "Q42" or "Item 0042"."""
_CODE = re.compile(r"[A-Za-z]?[\W\d]+|[A-Za-z]+[ -]?\d{4,}|")
_JOINED_WORDS = re.compile(r"(?!Mac[A-Z])(?:[A-Z][a-z]{2,}){2,}")


def language_rank(tag: str | None, language: str) -> int | None:
    """0 for the language itself, 1 for a variety of it, 2 for no language, None for another."""
    if tag in _ANY_LANGUAGE:
        return 2
    return 0 if tag == language else 1 if str(tag).startswith(language + "-") else None


def is_anonymous(node: str) -> bool:
    """A blank node, or an IRI made up for one, as DBpedia does for the parts of an infobox."""
    return bool(_ANONYMOUS.search(node))


@lru_cache(maxsize=1 << 16)
def name_in(iri: str) -> str | None:
    """The name that an IRI spells, or None if it ends in a code or is a page's address."""
    if is_anonymous(iri):
        return None
    if is_resource(iri):
        return title(iri)
    is_site = "://" in iri and "/" not in iri.partition("://")[2].replace("#", "/")
    if iri.startswith("mailto:") or iri.endswith("/") or is_site:
        return None
    name = tidy(title(iri))
    is_file = is_url_or_file(name) or re.search(r"\.[a-z]{2,4}$", name)
    if is_file or name in ("this", "me", "id", "it"):
        return None
    if _JOINED_WORDS.fullmatch(name):
        return spelt_out(name)
    # To a pattern, the vowel signs of scripts such as Devanagari are not letters.
    bare = "".join(c for c in name if unicodedata.category(c)[0] != "M")
    return name if _WORDS.fullmatch(bare) or _NUMBERED_NAME.fullmatch(bare) else None


@lru_cache(maxsize=1 << 16)
def is_code(predicate: str) -> bool:
    """Whether a predicate's IRI says nothing of its meaning, like `P19` or `RO_0002202`."""
    return bool(_CODE.fullmatch(title(predicate)))


def tidy(label: str) -> str:
    return unicodedata.normalize("NFC", " ".join(label.split()))


def is_schema_class(iri: str) -> bool:
    """Whether this class's members are classes, properties, ontologies or Wikibase's records."""
    return bool(_SCHEMA_CLASS.fullmatch(iri))


def is_short_description(text: str) -> bool:
    """A phrase such as "Indian politician", and not a sentence."""
    return len(text) <= _LONGEST_SHORT_DESCRIPTION and not re.search(
        r"[a-z\d]{3}[.!?](?:\s|$)", text
    )
