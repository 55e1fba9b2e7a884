"""The object of a triple as English writes it: a name, a date, or a number with its unit."""

import datetime
import re
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from pipeline.english import kinds
from pipeline.english.words import DEMONYMS, PREPOSITIONS, STATES, common_noun, label_words, plural
from pipeline.format import literals
from pipeline.format.tokens import NUMBER, YEAR
from pipeline.languages import MONTHS
from pipeline.names import without_bracket

NAME, DATE, PERIOD, AMOUNT, YES, NO = "name", "date", "period", "amount", "yes", "no"
"""The kinds of value. A period is a month or a year: something happens in it, not on it."""

SETTLEMENT, COUNTY, REGION, COUNTRY, CONTINENT = 1, 2, 3, 4, 5
"""The levels of a place, which order a chain such as "Lima, Ohio, United States"."""

CODE = "code"
"""The unit of a number that counts nothing, so that its digits stay as they are."""
COUNT = "count"
"""The unit of a number that is known to count something, which its frame names."""
LONGEST_NAME = 160
THIS_YEAR = datetime.date.today().year

_DEBRIS = re.compile(
    r"[{}|<>=\[\]\n]|''|^Lists? of |^(?:Category|Template|File):|\dpx|:$|^\W*$"
    r"|^(?:none|unknown|n/a|tba|various|see .*)$"
    r"|^Legislative districts| (?:positions|genres)$",
    re.I,
)
_OPAQUE_IRI = re.compile(r"__\d+$|/Special:FilePath/")
_IDENTIFIER = re.compile(r"[QP]\d+|[0-9a-f-]{20,}")
_WRITTEN_DATE = re.compile(rf"(?:(\d\d?) )?(?:{'|'.join(MONTHS)}) (?:(\d\d?),? )?\d{{4}}")
_LIKELY_YEAR = re.compile(r"1[7-9]\d\d|20[0-2]\d")
_DURATION = re.compile(r"P(?=T?\d)(?:(\d+)D)?(?:T(?:(\d+)H)?(?:(\d+)M)?(?:(\d+)S)?)?")
_GENERIC_HEAD = re.compile(
    r"(?<!^world)(?<!^dance)(?<!age)(?<!^country) music$|(?: (?:film|(?:video )?game"
    r"|novel|television|architecture"
    r"|languages?|industry|cuisine|food|style|format|radio))+(?: in [\w ]+)?$"
)
_CONTINENT = re.compile(
    r"(?:\w+ )?(?:Asia|Europe|Africa|America|Oceania|Antarctica|Ocean)|Caribbean"
)
_FORMER_COUNTRY = re.compile(
    r"Empire|Reich|[dD]ynasty|Duchy|Confedera|^Kingdom of (?!the Neth|Denmark)|Soviet|Nazi|Prussia"
    r"|(?:Weimar|Dutch|Roman|Batavian|Democratic|First|Second|Third|Polish People's) Republic$"
    r"|(?:East|West) Germany|Czechoslovakia|Yugoslavia|Austria-Hungary|Commonwealth$|occupied|Raj$"
    r"|^Crown of|^Tsardom|^British India|^Russian Republic|Britain and Ireland|and Montenegro"
)
_ADJECTIVES = {each + end: each for each in DEMONYMS.values() for end in ("", "s", " people")}
_UNIT_TYPE = "http://dbpedia.org/datatype/"
# A larger unit for a large amount: from how much, the factor, and its name.
_LARGER_UNITS = {
    "metres": [(10_000, 1000, "kilometres")],
    "square metres": [(10**6, 10**6, "square kilometres"), (10_000, 10_000, "hectares")],
    "grams": [(10**6, 10**6, "tonnes"), (1000, 1000, "kilograms")],
    "seconds": [(1200, 60, "minutes")],
    "hertz": [(10**7, 10**6, "MHz"), (1000, 1000, "kHz")],
}


class Shape(NamedTuple):
    """All that decides which frames a value fits."""

    kind: str
    level: int = 0
    """Of a place, if it is known to be one."""
    is_venue: bool = False
    has_adjective: bool = False
    has_year: bool = False
    has_modifier: bool = False
    is_agent: bool = False
    """Whether it is a noun for a person, as "Independent politician" is, and so no name."""


@dataclass(slots=True)
class Value:
    text: str
    shape: Shape
    forms: tuple[str, ...]
    """The ways in which a text may write it."""
    sort: str = kinds.NONE
    adjective: str = ""
    """A country's."""
    modifier: str = ""
    """As it stands before a noun: "rock" for "Rock music", and a date's year."""
    triples: tuple[int, ...] = ()
    """The triple that gives it, then the duplicates that it states too. Each counts from 1."""

    @property
    def kind(self) -> str:
        return self.shape.kind

    @property
    def is_no_place(self) -> bool:
        """Whether its class or its name shows a person, a work or an organisation."""
        is_other = self.sort in (kinds.PERSON, kinds.WORK, kinds.GROUP)
        return not self.adjective and (
            is_other or self.text.islower() or self.text.endswith((" Authority", " Company"))
        )

    @property
    def is_future(self) -> bool:
        year = self.modifier if self.shape.has_year else ""
        return year.isdecimal() and int(year) > THIS_YEAR

    def is_former_country(self, level: int) -> bool:
        """`level` is the predicate's. The value's class may be no place's: "historical period"."""
        return COUNTRY in (level, self.shape.level) and bool(_FORMER_COUNTRY.search(self.text))

    def may_lie_in(self, other: "Value") -> bool:
        """False for "Paducah, Kentucky" and "Illinois": a place may straddle two states."""
        region = self.text.partition(", ")[2].rpartition(", ")[2]
        return region not in STATES or other.shape.level > REGION or other.text.endswith(region)

    def numbered(self, triple: int, level: int = 0) -> "Value":
        """As the object of this triple, whose predicate may tell what level of place it is."""
        shape = self.shape
        is_open = self.sort in (kinds.NONE, kinds.PLACE) and shape.level not in (COUNTY, COUNTRY)
        is_open &= not (self.adjective and not shape.level)  # "Austrians" is no place
        is_open &= bool(shape.level) or not self.text.endswith(("ish", "ese", "ian"))
        if level and is_open and shape.kind == NAME and (level > COUNTY or not shape.level):
            shape = shape._replace(level=level, is_venue=False)
        return Value(
            self.text, shape, self.forms, self.sort, self.adjective, self.modifier, (triple,)
        )

    def stating(self, *others: "Value") -> "Value":
        """The value, counted as stating these too."""
        return replace(self, triples=sum((other.triples for other in others), self.triples))


@lru_cache(maxsize=1 << 17)
def entity_value(iri: str, label: str, noun: str | None, common: bool) -> Value | None:
    """`noun` names the entity's class. With `common`, its label may be a common noun."""
    if _OPAQUE_IRI.search(iri) or _IDENTIFIER.fullmatch(label) or literals.is_url_or_file(label):
        return None
    return _name(label, without_bracket(label), noun, common)


@lru_cache(maxsize=1 << 17)
def literal_value(literal: str, datatype: str, unit: str, common: bool) -> Value | None:
    """`unit` is what a bare number counts, if the predicate tells."""
    token, forms = literals.read(literal, datatype)
    text = " ".join(literal.split())
    if token in ("<true>", "<false>"):
        return Value(text, Shape(YES if token == "<true>" else NO), ())
    if not forms:
        return None
    written = tuple(dict.fromkeys(forms.values()))
    if token in (YEAR, literals.DATE):
        year = forms.get("year", "")
        shape = Shape(DATE if "dmy" in forms else PERIOD, has_year=bool(year))
        return Value(written[0], shape, written, modifier=year)
    if token == NUMBER and "grouped" in forms and unit != CODE:
        if datatype.startswith(_UNIT_TYPE):
            unit = _unit_name(datatype.removeprefix(_UNIT_TYPE))
        unit = forms["unit"].partition(" ")[2] if "unit" in forms else unit
        amount = _amount(Decimal(forms["plain"]), unit)
        return Value(amount, Shape(AMOUNT), (amount, *written))
    if not unit and _LIKELY_YEAR.fullmatch(text):  # a table's "1987" is a string
        return Value(text, Shape(PERIOD, has_year=True), (text,), modifier=text)
    if token == NUMBER:
        return Value(text, Shape(AMOUNT), (text,))
    if date := _WRITTEN_DATE.fullmatch(text):
        shape = Shape(DATE if any(date.groups()) else PERIOD, has_year=True)
        return Value(text, shape, (text,), modifier=text[-4:])
    if duration := _DURATION.fullmatch(text):
        parts = zip(duration.groups(), ("days", "hours", "minutes", "seconds"), strict=True)
        text = " ".join(_amount(Decimal(number), name) for number, name in parts if number)
    name = text.lstrip("*• ").strip('"“”')
    return _name(name, name, None, common) if name.count("(") == name.count(")") else None


def _name(label: str, name: str, noun: str | None, common: bool) -> Value | None:
    if len(name) > LONGEST_NAME or _DEBRIS.search(name):
        return None
    sort, word = kinds.sort_of(noun), kinds.head_word(noun or "")
    is_name = label in DEMONYMS or label in STATES or name.count(" ") > 2
    text = common_noun(name) if common and not is_name else name
    modifier = _GENERIC_HEAD.sub("", text) if " " in text else text
    adjective = DEMONYMS.get(label) or _ADJECTIVES.get(name, "")
    adjective = adjective or (name.removesuffix(" people") if name.endswith(" people") else "")
    words = name.lower().partition(", ")[0].split()
    # Wikidata's class for a country may be no place's: "Commonwealth realm".
    is_place = sort in (kinds.PLACE, kinds.NONE) or (sort == kinds.OTHER and label in DEMONYMS)
    level = _level(label, words, word) if is_place else 0
    short = name.partition(", ")[0] if level else ""
    forms = tuple(filter(None, dict.fromkeys([text, name, short, modifier, adjective])))
    is_venue = word in kinds.VENUES or not kinds.VENUES.isdisjoint(words)
    is_venue |= name.startswith(("Stad", "Estad", "Estád")) or words[-1].endswith("stadion")
    # DBpedia's classes of stadiums are often wrong, so the name decides.
    level = 0 if is_venue and (level != SETTLEMENT or ", " not in name) else level
    is_agent = kinds.sort_of(name) == kinds.PERSON and name.rpartition(" ")[2].islower()
    shape = Shape(
        NAME, level, is_venue and not level, bool(adjective), False, _can_modify(modifier), is_agent
    )
    return Value(text, shape, forms, sort, adjective, modifier)


def _can_modify(phrase: str) -> bool:
    """True of "comedy", but not of "film of a novel" or "American sitcom"."""
    first, *others = phrase.split() or [""]
    return PREPOSITIONS.isdisjoint(others) and not (others and first in _ADJECTIVES)


def _level(label: str, words: list[str], class_word: str) -> int:
    if label in STATES:
        return REGION
    if label in DEMONYMS:
        return COUNTRY
    if _CONTINENT.fullmatch(label):
        return CONTINENT
    if class_word in kinds.COUNTIES or not kinds.COUNTIES.isdisjoint(words):
        return COUNTY
    if (
        class_word in kinds.REGIONS
        or class_word == "country"
        or kinds.head_word(" ".join(words)) in kinds.REGIONS
    ):
        return REGION
    has_region = not class_word and re.search(r", [A-Z][a-z]{3}", label)
    return SETTLEMENT if class_word in kinds.SETTLEMENTS or has_region else 0


def _unit_name(datatype: str) -> str:
    """`square kilometres` for squareKilometre, and `US dollars` for usDollar."""
    unit, per, rest = " ".join(label_words(datatype)).partition(" per ")
    return plural(re.sub("^us ", "US ", unit)).replace("hertzs", "hertz") + per + rest


def _amount(number: Decimal, unit: str) -> str:
    """A measurement is rounded to four digits, since most were converted from another unit."""
    if unit in ("", COUNT):  # what may be a year or a port takes no comma
        return f"{number.normalize():{',' if unit or abs(number) >= 10_000 else ''}f}"
    for least, factor, larger in _LARGER_UNITS.get(unit, ()):
        if abs(number) >= least:
            number, unit = number / factor, larger
            break
    if number != number.to_integral():
        number = round(number, max(0, 3 - number.adjusted()))
    if number == 1:
        unit = re.sub(r"s\b", "", unit, count=1)
    return f"{number.normalize():,f} {unit}"
