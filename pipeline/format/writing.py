"""The ways in which a language writes a date or a number, by style, the likeliest first."""

from datetime import date
from decimal import Decimal

from pipeline.languages import ENGLISH, MONTHS, locale

_SCALES = ((10**12, "trillion"), (10**9, "billion"), (10**6, "million"))
_LEAP_YEAR = 2000


def year_form(year: int, language: str) -> str:
    if year >= 0:
        return str(year)
    return f"{-year} {'BC' if language == ENGLISH else locale(language).eras['abbreviated'][0]}"


def date_forms(year: int, month: int, day: int, language: str) -> dict[str, str]:
    """A `day` of 0 is unknown."""
    y, iso = year_form(year, language), f"{year:04}-{month:02}-{day:02}"
    if language != ENGLISH:
        month_only = _formatted(year, month, 1, language, my="yMMMM")
        if not day:
            return month_only | {"year": y}
        whole = _formatted(year, month, day, language, long=None, numeric="yMd")
        return whole | {"year": y} | month_only | {"iso": iso}
    m = MONTHS[month - 1]
    if not day:
        return {"my": f"{m} {y}", "year": y}
    th = "th" if day in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(day % 10, "th")
    return {
        "dmy": f"{day} {m} {y}",
        "mdy": f"{m} {day}, {y}",
        "year": y,
        "my": f"{m} {y}",
        "mdy-ordinal": f"{m} {day}{th}, {y}",
        "dmy-ordinal": f"{day}{th} of {m} {y}",
        "iso": iso,
    }


def day_forms(month: int, day: int, language: str) -> dict[str, str]:
    """A day that recurs each year, or with a `day` of 0, a month."""
    if language == ENGLISH:
        m = MONTHS[month - 1]
        return {"dmy": f"{day} {m}", "mdy": f"{m} {day}"} if day else {"month": m}
    if not day:
        return {"month": locale(language).months["stand-alone"]["wide"][month]}
    return _formatted(_LEAP_YEAR, month, day, language, long="MMMMd")


def number_forms(number: Decimal, language: str) -> dict[str, str]:
    short = number.normalize()
    forms = {"grouped": f"{short:,f}", "plain": f"{short:f}", "given": f"{number:f}"}
    if language != ENGLISH:
        return _local_number_forms(short, forms, language)
    for scale, word in _SCALES:
        if abs(short) >= scale:
            forms["scaled"] = f"{(short / scale).normalize():f} {word}"
            break
    return forms


def _formatted(
    year: int, month: int, day: int, language: str, **skeletons: str | None
) -> dict[str, str]:
    """A form for each CLDR skeleton, where None is the long date. An impossible day has none."""
    from babel.dates import format_date, format_skeleton

    try:
        when = date(year, month, day)
    except ValueError:
        return {}
    forms = {
        style: format_skeleton(skeleton, when, locale=language)
        if skeleton
        else format_date(when, "long", language)
        for style, skeleton in skeletons.items()
    }
    # CLDR ends a Russian date with an abbreviation for "year", which texts spell in many ways.
    return {style: form.partition("\u202f")[0] for style, form in forms.items()}


def _local_number_forms(number: Decimal, english: dict[str, str], language: str) -> dict[str, str]:
    from babel import numbers

    # Texts have a plain space where CLDR groups digits with one that does not break.
    group = numbers.get_group_symbol(language)
    marks = {",": " " if group.isspace() else group, ".": numbers.get_decimal_symbol(language)}
    forms = {style: form.translate(str.maketrans(marks)) for style, form in english.items()}
    if 10**6 <= abs(number) < 10**15:
        forms["scaled"] = numbers.format_compact_decimal(
            number, format_type="long", locale=language, fraction_digits=12
        )
    return forms | {"decimal-point": english["given"]}
