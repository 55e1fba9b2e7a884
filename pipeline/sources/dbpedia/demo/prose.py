"""Abstracts for the demo world.

An abstract is three sentences, each drawn from a tuple of templates. Of the templates that a
thing's facts can fill, one that uses the most facts is taken. The first two sentences say only
what the facts support; the third is there to be cut off.
"""

import re
from collections.abc import Mapping
from datetime import date
from functools import cache
from random import Random
from string import Formatter

from pipeline.languages import MONTHS
from pipeline.sources.dbpedia.demo.dump import Thing

Sentence = tuple[str, ...]

_LIFE = (
    "{item} (born {birthDate}) is a {nationality:adjective} {job}.",
    "{item} ({birthDate} – {deathDate}) was a {nationality:adjective} {job}.",
)
_LIFE_IN_FULL = (
    *_LIFE,
    "{item} (born {birthDate}) is a {nationality:adjective} {job} from {birthPlace}.",
    "{item} ({birthDate} – {deathDate}) was a {nationality:adjective} {job} from {birthPlace}.",
)
_BORN = "{They} was born in {birthPlace}, {nationality}."

ABSTRACTS: dict[str, tuple[Sentence, Sentence]] = {
    "Country": (
        ("{item}, officially the {longName}, is a made-up country.",),
        ("Its capital is {capital}, and its currency is the {currency}.",),
    ),
    "Settlement": (
        (
            "{item} is a {type} in {isPartOf}, {country}.",
            "{item} is a {type} in the {country:adjective} province of {isPartOf:short}.",
        ),
        (
            "It has a population of {populationTotal}.",
            "It was founded in {foundingYear} and has a population of {populationTotal}.",
            "It lies {elevation} metres above sea level and has {populationTotal} inhabitants.",
            "Founded in {foundingYear}, it lies {elevation} metres above sea level and has "
            "{populationTotal} inhabitants.",
        ),
    ),
    "River": (
        ("The {item} is a {river} in {country} that is {length} kilometres long.",),
        ("It rises in {sourceRegion} and reaches the {sea} at {mouthPlace}.",),
    ),
    "Actor": (
        _LIFE,
        (
            _BORN,
            "Born in {birthPlace}, {they} is best known for the {film} {work}.",
            "{They} was born in {birthPlace} and starred in the {film} {work}.",
        ),
    ),
    "Person": (
        _LIFE,
        (_BORN, "Born in {birthPlace}, {they} is best known for directing {work}."),
    ),
    "MusicalArtist": (
        _LIFE_IN_FULL,
        (
            "{They} is known for {their} {genre} songs.",
            "{They} is known as a member of the {genre} band {associatedBand}.",
        ),
    ),
    "Writer": (
        _LIFE_IN_FULL,
        (
            "{They} wrote the {novel} {notableWork}.",
            "{They} won the {award} for {their} {novel} {notableWork}.",
        ),
    ),
    "Scientist": (
        _LIFE_IN_FULL,
        (
            "{They} studied at the {almaMater}.",
            "{They} studied at the {almaMater} and received the {award}.",
        ),
    ),
    "SoccerPlayer": (
        (
            "{item} (born {birthDate}) is a {nationality:adjective} {football:player} who plays "
            "as a {position} for {team:short}.",
        ),
        (_BORN, "{They} was born in {birthPlace} and wears the number {number} shirt."),
    ),
    "SoccerClub": (
        ("{item} is a {country:adjective} {football} club based in {city}.",),
        (
            "Founded in {foundingYear}, it plays in the {league}.",
            "Founded in {foundingYear}, it plays its {league} matches at {ground}.",
        ),
    ),
    "Film": (
        ("{item} is a {country:adjective} {genre} {film} directed by {director}.",),
        (
            "It stars {starring} and was released on {releaseDate}.",
            "It stars {starring}, was shot in {location} and was released on {releaseDate}.",
        ),
    ),
    "Band": (
        (
            "{item} is a {country:adjective} {genre} band from {hometown}.",
            "{item} was a {country:adjective} {genre} band from {hometown}, active until "
            "{activeYearsEndYear}.",
        ),
        (
            "The group was formed in {activeYearsStartYear}.",
            "The group was formed in {activeYearsStartYear} and signed to {recordLabel}.",
        ),
    ),
    "Album": (
        ('"{item}" is a {album} by the {genre} band {artist}.',),
        ("It was released in {country} on {releaseDate} by {recordLabel}.",),
    ),
}
ABSTRACTS |= dict.fromkeys(("Village", "Town", "City"), ABSTRACTS["Settlement"])

_AFTERWORDS = (
    "No record of this exists outside the demo.",
    "All of this is made up.",
    "Any likeness to the real world is chance.",
)


def abstract(thing: Thing, words: Mapping[str, object], day_first: bool, random: Random) -> str:
    """Fill the templates from the thing's facts and from `words`, which holds at least `item`."""
    fields = {name: _written(value, day_first) for name, value in thing.facts.items()} | {**words}
    sentences = []
    for templates in ABSTRACTS[thing.type or ""]:
        usable = [template for template in templates if _fields(template) <= fields.keys()]
        most = max(len(_fields(template)) for template in usable)
        fullest = [template for template in usable if len(_fields(template)) == most]
        sentences.append(random.choice(fullest).format_map(fields))
    text = " ".join([*sentences, random.choice(_AFTERWORDS)])
    return re.sub(r"\ba (?=[AEIOUaeiou])", "an ", text)


@cache
def _fields(template: str) -> frozenset[str]:
    return frozenset(name for _, name, _, _ in Formatter().parse(template) if name)


def _written(value: object, day_first: bool) -> object:
    if isinstance(value, date):
        day, month, year = value.day, MONTHS[value.month - 1], value.year
        return f"{day} {month} {year}" if day_first else f"{month} {day}, {year}"
    return f"{value:,}" if isinstance(value, int) else value
