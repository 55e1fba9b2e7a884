"""Which of an entity's classes says most about it."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence

from pipeline.names import DBO, title
from pipeline.sources.rdf.statement import SCHEMA

_BROAD = (
    "Thing Resource NamedIndividual Item Entity Agent Concept TopicalConcept Intangible Object",
    """Activity AnatomicalStructure Award Biomolecule ChemicalSubstance CreativeWork Device Event
    Food Location MeanOfTransportation Place Product Species SportsSeason TimePeriod UnitOfWork
    Work""",
    """ArchitecturalStructure Artwork Beverage CelestialBody Competition Document Eukaryote
    MusicalWork NaturalEvent NaturalPlace Organisation Organization Person PopulatedPlace
    SocietalEvent Software SportsTeamSeason WrittenWork AdministrativeArea CivicStructure""",
    """Animal Artist Athlete BodyOfWater Book Broadcaster Building Cleric Comic Company
    EducationalInstitution EducationalOrganization FictionalCharacter Group Infrastructure
    LocalBusiness OrganisationMember PeriodicalLiterature Plant Politician Presenter Region
    Scientist Settlement SportFacility SportsClub SportsEvent SportsLeague SportsManager SportsTeam
    Tournament Tower Venue Writer""",
    """AdministrativeRegion FloweringPlant FoodEstablishment GridironFootballPlayer MotorsportRacer
    MusicalArtist ReligiousBuilding RouteOfTransportation Station Stream WinterSportPlayer""",
)
"""The names of the classes near the top of DBpedia's and schema.org's hierarchies, by depth.

Files seldom include their ontology. Any other class is taken to lie below these.
"""
_DEPTHS = {name: depth for depth, names in enumerate(_BROAD) for name in names.split()}
_MOST_COMPARED = 500
_MAPPED = re.compile(
    r"/yago/|yago-knowledge\.org|umbel\.org|ontologydesignpatterns\.org|/wgs84_pos#"
)
"""Vocabularies that DBpedia maps to, whose classes are abstractions or Wikipedia's categories."""


def says_nothing(iri: str) -> bool:
    """Such as `owl:Thing`."""
    return _DEPTHS.get(title(iri)) == 0


def most_specific(
    classes: Sequence[str],
    name: Callable[[str], str | None],
    ancestors: Callable[[str], Collection[str]],
    depths: Mapping[str, int],
) -> str | None:
    """The class to describe an entity by, if any has a name and says something.

    `depths` holds those of an ontology that the caller knows. Ties go to the earlier class.
    """
    names = {c: name(c) for c in classes[:_MOST_COMPARED] if not says_nothing(c)}
    words = {c: "".join(given.casefold().split()) for c, given in names.items() if given}

    def is_above(one: str, other: str) -> bool:
        if one in ancestors(other):
            return other not in ancestors(one)
        # A soccer tournament is a tournament.
        is_head = words[other] != words[one] and words[other].endswith(words[one])
        return is_head and one.removesuffix(title(one)) == other.removesuffix(title(other))

    def rank(c: str) -> tuple:
        is_leaf = not any(is_above(c, other) for other in words if other != c)
        depth = _DEPTHS.get(title(c), len(_BROAD))
        usual = c.startswith(DBO), c.startswith(SCHEMA)
        return not _MAPPED.search(c), is_leaf, depths.get(c, 0), depth, usual

    return max(words, key=rank, default=None)
