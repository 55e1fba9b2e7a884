"""The things of the demo world, and their lines in the dump files."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import NamedTuple

from pipeline.names import DBO, RDF, RDFS, XSD, expand, resource, without_bracket

FILES = (
    *("long_abstracts", "mappingbased_objects", "mappingbased_literals"),
    *("instance_types", "labels", "redirects", "anchor_text"),
)
SUBCLASSES = {
    "owl:Thing": "Agent Place Work",
    "dbo:Agent": "Person Organisation",
    "dbo:Person": "Artist Athlete Scientist Writer",
    "dbo:Artist": "Actor MusicalArtist",
    "dbo:Athlete": "SoccerPlayer",
    "dbo:Organisation": "Band RecordLabel SoccerClub SoccerLeague University",
    "dbo:Place": "PopulatedPlace River Stadium",
    "dbo:PopulatedPlace": "AdministrativeRegion Country Settlement",
    "dbo:Settlement": "City Town Village",
    "dbo:Work": "Album Book Film",
}


class Year(NamedTuple):
    year: int

    def __format__(self, _: str) -> str:
        return str(self.year)


@dataclass(eq=False)
class Thing:
    title: str
    type: str | None = None
    forms: dict[str, str] = field(default_factory=dict)
    """Its names by format spec: `{country:adjective}`. The default is the title, shortened."""
    facts: dict[str, "Thing | Year | date | int | str"] = field(default_factory=dict)
    abstract: str | None = None
    redirect: "Thing | None" = None
    link_texts: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return without_bracket(self.title).partition(", ")[0]

    def __format__(self, form: str) -> str:
        """Name it in a sentence. As on Wikipedia, the mention is a link."""
        self.link_texts.append(self.forms.get(form) or self.forms.get("") or self.name)
        return self.link_texts[-1]


def write(things: Iterable[Thing], folder: Path) -> None:
    lines: dict[str, list[str]] = {name: [] for name in FILES}
    for thing in things:
        subject = _term(thing)
        for name, predicate, value in _statements(thing):
            lines[name].append(f"{subject} <{predicate}> {_term(value)} .\n")
    folder.mkdir(parents=True, exist_ok=True)
    for name in FILES:
        stamp = "2016-10-01T00:00:00Z"
        text = f"# started {stamp}\n{''.join(lines[name])}# completed {stamp}\n"
        (folder / f"{name}_en.ttl").write_bytes(text.encode())
    (folder / "dbpedia_2016-10.nt").write_bytes("".join(_ontology()).encode())


class _Class(NamedTuple):
    name: str


def _statements(thing: Thing) -> Iterator[tuple[str, str, object]]:
    """Each line about a thing, as its file, predicate and object."""
    yield "labels", RDFS + "label", thing.title
    if thing.abstract:
        yield "long_abstracts", DBO + "abstract", thing.abstract
    if thing.type:
        yield "instance_types", RDF + "type", _Class(thing.type)
    if thing.redirect:
        yield "redirects", DBO + "wikiPageRedirects", thing.redirect
    for predicate, value in thing.facts.items():
        kind = "objects" if isinstance(value, Thing) else "literals"
        yield f"mappingbased_{kind}", DBO + predicate, value
    for text in thing.link_texts:
        yield "anchor_text", DBO + "wikiPageWikiLinkText", text


def _term(value: object) -> str:
    match value:
        case Thing():
            return f"<{resource(value.title)}>"
        case _Class(name):
            return f"<{DBO}{name}>"
        case Year(year):
            return f'"{year}"^^<{XSD}gYear>'
        case date():
            return f'"{value}"^^<{XSD}date>'
        case int():
            return f'"{value}"^^<{XSD}nonNegativeInteger>'
    return '"{}"@en'.format(str(value).replace('"', r"\""))


def _ontology() -> Iterator[str]:
    for parent, children in SUBCLASSES.items():
        for child in children.split():
            yield f"<{DBO}{child}> <{RDF}type> <{expand('owl:Class')}> .\n"
            yield f"<{DBO}{child}> <{RDFS}subClassOf> <{expand(parent)}> .\n"
