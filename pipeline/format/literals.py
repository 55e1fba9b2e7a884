"""Literals as the encoder sees them and as people write them."""

import re
import unicodedata
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from pipeline.format.predicates import takes_years
from pipeline.format.tokens import NUMBER, YEAR
from pipeline.format.writing import date_forms, day_forms, number_forms, year_form
from pipeline.languages import ENGLISH, MONTHS
from pipeline.names import XSD

DATE = "<date>"
STRING = "<string>"
OPAQUE = "<opaque>"

LONGEST_STRING = 200

_YEAR_TYPE, _MONTH_TYPE = XSD + "gYear", XSD + "gYearMonth"
_DATE_TYPES = {
    *(_YEAR_TYPE, _MONTH_TYPE, XSD + "date", XSD + "dateTime", XSD + "dateTimeStamp"),
    *(f"{scheme}://schema.org/Date{time}" for scheme in ("http", "https") for time in ("", "Time")),
}
_NUMBER_TYPE = re.compile(
    rf"{XSD}(?:\w*[iI]nteger|(?:unsigned)?(?i:int|long|short|byte)|decimal|double|float)"
)
_ZONE = r"(?:Z|[-+]\d\d:\d\d)?"
_TIME = rf"(?:T.*| \d\d?:\d\d.*|{_ZONE})"
_DATE = re.compile(rf"([-+]?\d{{1,4}})(?:-(0?\d|1[0-2])(?:-([0-2]?\d|3[01]))?)?{_TIME}")
_ISO_DATE = re.compile(rf"\d{{4}}-\d\d-\d\d{_TIME}")
_MONTH = re.compile(rf"--(0[1-9]|1[0-2])(?:-(\d\d)|--)?{_ZONE}")
_WHOLE_YEAR = re.compile(r"(?:-\d{1,4}|[12]?\d{1,3})(?:\.0+)?")
YES_OR_NO = {"yes", "no", "true", "false", "Yes", "No", "True", "False", "TRUE", "FALSE", "YES"}
"""Strings that are read as booleans. "NO" is left out, since it is Norway's code."""
_BOOLEANS = {"1": "true", "0": "false", "yes": "true", "no": "false"}
_WIKIDATA = "http://www.wikidata.org/prop/"
_NUMBER = re.compile(r"[-+]?(?:\d{1,30}(?:\.\d{0,30})?|\.\d{1,30})(?:[eE][-+]?0?\d\d?)?")
_MEASURE = re.compile(r"(-?\d{1,30}(?:\.\d{1,30})?) ?\(([a-z][A-Za-z ]+)\)")  # 1.8 (metres)
_URL_OR_FILE = re.compile(
    r"^(?:\w+://|www\.|(?:File|Image):)|\.(?:jpe?g|png|svg|gif|tiff?|ogg|pdf|webm)$", re.I
)


class Value(NamedTuple):
    token: str
    """What the encoder reads."""
    forms: dict[str, str]
    """Ways to write it, by the name of their style, the likeliest first."""


def is_url_or_file(text: str) -> bool:
    return ("." in text or ":" in text) and bool(_URL_OR_FILE.search(text))


def exact_datatype(predicate: str, literal: str, datatype: str) -> str:
    """The datatype that the literal should have had, given its predicate (an IRI or a label).

    `foundingYear 1782` is an integer to Turtle, but nobody writes that year "1,782". Wikidata's
    triples pad a year or a month to its first day, and do not say that they did.
    """
    if predicate.startswith(_WIKIDATA) and "-01T00:00:00" in literal and datatype in _DATE_TYPES:
        return _YEAR_TYPE if "-01-01T" in literal else _MONTH_TYPE
    if takes_years(predicate) and _NUMBER_TYPE.fullmatch(datatype):
        return _YEAR_TYPE if _WHOLE_YEAR.fullmatch(literal.strip()) else datatype
    return datatype


@lru_cache(maxsize=1 << 17)
def read(literal: str, datatype: str, language: str = ENGLISH) -> Value:
    """Our default reading: dates, numbers and short strings can all be copied."""
    text = " ".join(literal.split())
    if datatype == XSD + "boolean" or text in YES_OR_NO:
        return Value(f"<{_BOOLEANS.get(text.lower(), text.lower())}>", {})
    if date := _date(text, datatype):
        if not date[1]:
            return Value(YEAR, {"year": year_form(date[0], language)})
        return Value(DATE, date_forms(*date, language))
    if recurring := _MONTH.fullmatch(text):
        month, day = int(recurring[1]), int(recurring[2] or 0)
        return Value(DATE if day else f"<{MONTHS[month - 1]}>", day_forms(month, day, language))
    if _NUMBER.fullmatch(text):
        # A string of digits is a code: its leading zeros matter.
        is_text = datatype.endswith(("#string", "#langString"))
        return Value(NUMBER, {"plain": text} if is_text else number_forms(Decimal(text), language))
    if measure := _MEASURE.fullmatch(text):
        number, unit = measure.groups()
        with_unit = {"unit": f"{number} {_in_words(unit)}"} if language == ENGLISH else {}
        return Value(NUMBER, with_unit | number_forms(Decimal(number), language))
    if len(text) > LONGEST_STRING or _is_punctuation(text) or is_url_or_file(text):
        return Value(OPAQUE, {})
    forms = {"plain": text}
    if text[1:].islower():
        forms["lower"] = text.lower()
    return Value(STRING, forms)


def paper_parts(literal: str, datatype: str) -> list[tuple[str, str, str]]:
    """The paper's triples for one literal, as (suffix of the predicate, literal, datatype).

    A date becomes its month and its year, a number stays, and a string is left out.
    """
    if date := _date(literal.strip(), datatype):
        year, month, _ = date
        if not month:
            return [("", literal, datatype)]
        return [("Month", f"--{month:02}", XSD + "gMonth"), ("Year", f"{year:04}", XSD + "gYear")]
    return [("", literal, datatype)] if read(literal, datatype).token == NUMBER else []


def paper_form(value: Value) -> list[str]:
    """The one slot that the paper gives a literal: a year itself, or `0` for a number."""
    if value.token == YEAR:
        return [value.forms["year"]]
    return [NUMBER] if value.token == NUMBER else []


def _is_punctuation(text: str) -> bool:
    """Whether there is nothing to copy: "," would align with every comma, and "-" means "none"."""
    return all(unicodedata.category(character)[0] in "PZC" for character in text)


def _date(text: str, datatype: str) -> tuple[int, int, int] | None:
    """Year, month and day, with 0 for a part that is missing."""
    if datatype == _YEAR_TYPE and _WHOLE_YEAR.fullmatch(text):
        return int(Decimal(text)), 0, 0
    match = (datatype in _DATE_TYPES or _ISO_DATE.fullmatch(text)) and _DATE.fullmatch(text)
    if not match:
        return None
    year, month, day = (int(part or 0) for part in match.groups())
    # DBpedia pads a bare year in two ways. Neither is a valid xsd:date, as a real 1 January is.
    is_padded = datatype == XSD + "date" and (text.endswith("-1-1") or "-01-01T00:00" in text)
    if is_padded or datatype == _YEAR_TYPE:
        return year, 0, 0
    return year, month, 0 if datatype == _MONTH_TYPE else day


def _in_words(unit: str) -> str:
    """`kilometres per second` for WebNLG's `kilometrePerSeconds`."""
    words = re.sub(r"(?<=[a-z]{2})[A-Z](?=[a-z]{2})", lambda first: f" {first[0].lower()}", unit)
    return (
        re.sub(r"(?<=metre|.gram|meter) per (.*?)s?$", r"s per \1", words)
        if words != unit
        else unit
    )
