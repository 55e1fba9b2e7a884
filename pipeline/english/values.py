"""The object of a triple as English writes it: a name, a date, or a number with its unit."""

import math
import re
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from pipeline.english import kinds
from pipeline.english.words import DEMONYMS, common_noun, label_words, plural
from pipeline.format import literals
from pipeline.format.tokens import MONTHS, NUMBER, YEAR
from pipeline.names import without_bracket

NAME, DATE, PERIOD, AMOUNT, YES, NO = "name", "date", "period", "amount", "yes", "no"
"""The kinds of value. A period is a month or a year: something happens in it, not on it."""

SETTLEMENT, COUNTY, REGION, COUNTRY = 1, 2, 3, 4
"""The levels of a place, which order a chain such as "Lima, Ohio, United States"."""

LONGEST_NAME = 120

_DEBRIS = re.compile(
    r"[{}|<>=\[\]\n]|''|^Lists? of |^(?:Category|Template|File):|^\d+px$|:$|^\W*$"
    r"|^(?:none|unknown|n/a|tba|various|see .*)$",
    re.I,
)
_OPAQUE_NAME = re.compile(r"__\d+$|^_:|/\.well-known/genid/")
_IDENTIFIER = re.compile(r"[QP]\d+|[0-9a-f-]{20,}")
_WRITTEN_DATE = re.compile(rf"(?:(\d\d?) )?(?:{'|'.join(MONTHS)}) (?:(\d\d?),? )?\d{{4}}")
_GENERIC_HEAD = re.compile(
    r"(?<!^world)(?<!^dance)(?<!age)(?<!^country) music$| (?:film|(?:video )?game"
    r"|novel|television|architecture|languages?|industry|cuisine|food|style|format|radio)$"
)
_UNIT_TYPE = "http://dbpedia.org/datatype/"
# A larger unit for a large amount: from how much, the factor, and its name.
_LARGER_UNITS = {
    "metres": [(10_000, 1000, "kilometres")],
    "square metres": [(10**6, 10**6, "square kilometres"), (10_000, 10_000, "hectares")],
    "grams": [(10**6, 10**6, "tonnes"), (1000, 1000, "kilograms")],
    "seconds": [(1200, 60, "minutes")],
    "hertz": [(10**7, 10**6, "MHz"), (1000, 1000, "kHz")],
}


class Value(NamedTuple):
    text: str
    kind: str
    forms: tuple[str, ...]
    """The ways in which a text may write it."""
    sort: str = kinds.NONE
    level: int = 0
    """Of a place, if it is known to be one."""
    is_venue: bool = False
    adjective: str = ""
    """A country's."""
    modifier: str = ""
    """As it stands before a noun: "rock" for "Rock music", and a date's year."""
    triples: tuple[int, ...] = ()
    """The triple that gives it, then the duplicates that it states too. Each counts from 1."""


@lru_cache(maxsize=1 << 17)
def entity_value(iri: str, label: str, noun: str | None, common: bool) -> Value | None:
    """`noun` names the entity's class. With `common`, its label may be a common noun."""
    is_address = literals.is_url_or_file(label) or literals.is_url_or_file(
        iri.partition("?")[0][7:]
    )
    if is_address or _OPAQUE_NAME.search(iri) or _IDENTIFIER.fullmatch(label):
        return None
    return _name(label, without_bracket(label), noun, common)


@lru_cache(maxsize=1 << 17)
def literal_value(literal: str, datatype: str, unit: str, common: bool) -> Value | None:
    """`unit` is what a bare number counts, if the predicate tells."""
    token, forms = literals.read(literal, datatype)
    text = " ".join(literal.split())
    if token in ("<true>", "<false>") or text.lower() in ("yes", "no", "true", "false"):
        return Value(text, YES if token == "<true>" or text.lower() in ("yes", "true") else NO, ())
    if not forms:
        return None
    written = tuple(dict.fromkeys(forms.values()))
    if token in (YEAR, literals.DATE):
        kind = DATE if "dmy" in forms else PERIOD
        return Value(written[0], kind, written, modifier=forms.get("year", ""))
    if token == NUMBER and "grouped" in forms:
        if datatype.startswith(_UNIT_TYPE):
            unit = _unit_name(datatype.removeprefix(_UNIT_TYPE))
        unit = forms["unit"].partition(" ")[2] if "unit" in forms else unit
        amount = _amount(Decimal(forms["plain"]), unit)
        return Value(amount, AMOUNT, (amount, *written))
    if token == NUMBER:  # a code, whose digits are not grouped
        return Value(written[0], AMOUNT, written)
    if date := _WRITTEN_DATE.fullmatch(text):
        return Value(text, DATE if any(date.groups()) else PERIOD, (text,), modifier=text[-4:])
    name = text.lstrip("*• ").strip('"“”')
    return _name(name, name, None, common) if name.count("(") == name.count(")") else None


def _name(label: str, name: str, noun: str | None, common: bool) -> Value | None:
    if len(name) > LONGEST_NAME or _DEBRIS.search(name):
        return None
    text = common_noun(name) if common and label not in DEMONYMS else name
    modifier = _GENERIC_HEAD.sub("", text)
    adjective = DEMONYMS.get(label) or (name if name in DEMONYMS.values() else "")
    level, word = _level(label, noun), kinds.head_word(noun or "")
    short = name.partition(", ")[0] if level else ""
    forms = tuple(filter(None, dict.fromkeys([text, name, short, modifier, adjective])))
    is_venue = word in kinds.VENUES or not kinds.VENUES.isdisjoint(name.lower().split())
    is_venue |= name.startswith(("Stad", "Estad", "Estád")) or name.lower().endswith("stadion")
    return Value(
        text, NAME, forms, kinds.sort_of(noun), level, is_venue and not level, adjective, modifier
    )


def _level(label: str, noun: str | None) -> int:
    word, sort = kinds.head_word(noun or ""), kinds.sort_of(noun)
    if label in DEMONYMS or word == "country":
        return COUNTRY
    if sort not in (kinds.PLACE, kinds.NONE):
        return 0
    if word in kinds.COUNTIES or not kinds.COUNTIES.isdisjoint(
        label.lower().replace(",", "").split()
    ):
        return COUNTY
    if word in kinds.SETTLEMENTS or (re.search(r", [A-Z][a-z]{3}", label) and sort == kinds.NONE):
        return SETTLEMENT
    return REGION if word in kinds.REGIONS else 0


def _unit_name(datatype: str) -> str:
    """`square kilometres` for squareKilometre, and `US dollars` for usDollar."""
    unit, per, rest = " ".join(label_words(datatype)).partition(" per ")
    return plural(re.sub("^us ", "US ", unit)).replace("hertzs", "hertz") + per + rest


def _amount(number: Decimal, unit: str) -> str:
    """A measurement is rounded to four digits, since most were converted from another unit."""
    if not unit:
        return f"{number.normalize():,f}"
    for least, factor, larger in _LARGER_UNITS.get(unit, ()):
        if abs(number) >= least:
            number, unit = number / factor, larger
            break
    if number != number.to_integral():
        number = round(number, max(0, 3 - number.adjusted()))
    if number == 1:
        unit = re.sub(r"s\b", "", unit, count=1)
    return f"{number.normalize():,f} {unit}"


def nearly_equal(one: Value, other: Value) -> bool:
    """Whether two amounts are one measurement, as converted from feet and as given in metres."""
    (a, _, unit), (b, _, other_unit) = (
        v.text.replace(",", "").partition(" ") for v in (one, other)
    )
    return bool(unit) and unit == other_unit and math.isclose(float(a), float(b), rel_tol=0.01)


def span(start: Value, end: Value) -> Value:
    """One value for both ends of a period or a route: "1991 to 1993"."""
    is_dated = start.kind != NAME and start.modifier != end.modifier
    ends = [v.modifier if is_dated and v.modifier else v.text for v in (start, end)]
    forms = tuple(link.join(ends) for link in (" to ", " until ", " through ", " and ", "–", "-"))
    return Value(forms[0], NAME, forms, kinds.WORK, triples=start.triples + end.triples)
