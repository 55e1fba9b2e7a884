"""IRIs, their short forms, and the names that can be read from them."""

import re
from urllib.parse import unquote

from pipeline.languages import ENGLISH

DBR = "http://dbpedia.org/resource/"
DBO = "http://dbpedia.org/ontology/"
XSD = "http://www.w3.org/2001/XMLSchema#"
RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
FOAF = "http://xmlns.com/foaf/0.1/"

PREFIXES = {
    "dbr:": DBR,
    "dbo:": DBO,
    "dbp:": "http://dbpedia.org/property/",
    "foaf:": FOAF,
    "owl:": "http://www.w3.org/2002/07/owl#",
    "rdf:": RDF,
    "rdfs:": RDFS,
    "xsd:": XSD,
}

# The characters that the dumps percent-encode in an IRI. All others stand as they are.
_ESCAPES = {ord(c): f"%{ord(c):02X}" for c in '"#%<>?[\\]^`{|}'} | {ord(" "): "_"}
_CHAPTER = re.compile(r"http://(?:[a-z-]+\.)?dbpedia\.org/resource/")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
BRACKET = re.compile(r"\s+\([^()]*\)$")


def shorten(iri: str) -> str:
    """`dbr:Village` for its IRI. An IRI outside the known namespaces stays whole."""
    for prefix, namespace in PREFIXES.items():
        if iri.startswith(namespace):
            return prefix + iri[len(namespace) :]
    return iri


def expand(name: str) -> str:
    """The inverse of `shorten`."""
    prefix, colon, rest = name.partition(":")
    return PREFIXES.get(prefix + colon, prefix + colon) + rest


def resource_namespace(language: str) -> str:
    """Where the language's DBpedia chapter names its entities."""
    return DBR if language == ENGLISH else f"http://{language}.dbpedia.org/resource/"


def is_resource(iri: str) -> bool:
    """Whether the IRI is an entity of any DBpedia chapter, and so spells a Wikipedia title."""
    return iri.startswith(DBR) or bool(_CHAPTER.match(iri))


def resource(title: str, language: str = ENGLISH) -> str:
    """The IRI of a Wikipedia title, spelt as the dumps spell it."""
    return resource_namespace(language) + title.translate(_ESCAPES)


def title(iri: str) -> str:
    """The name in an IRI, which stands in for a missing label."""
    if is_resource(iri):
        local = iri.partition("/resource/")[2]
    else:
        local = re.split("[/#:]", iri.rstrip("/#"))[-1]
    return unquote(local).replace("_", " ")


def spelt_out(name: str) -> str:
    """`orbital Period` for `orbitalPeriod`, and `UTC Offset` for `UTCOffset`."""
    return _HUMP.sub(" ", name)


def without_bracket(label: str) -> str:
    """`Moist` for `Moist (Canadian band)`."""
    return BRACKET.sub("", label) if label.endswith(")") else label
