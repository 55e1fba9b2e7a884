"""A corpus's language, as an ISO 639 code. What is known of each comes from Babel's CLDR data."""

from functools import cache
from typing import TYPE_CHECKING

from pipeline.errors import TriplepointError

if TYPE_CHECKING:
    from babel import Locale

ENGLISH = "en"
MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July"),
    *("August", "September", "October", "November", "December"),
)
_WITHOUT_SPACES = frozenset(("bo", "dz", "ja", "km", "lo", "my", "th", "yue", "zh"))


def check_language(language: str) -> None:
    """Refuse a language that no corpus can be built in."""
    name = language_name(language)
    if language in _WITHOUT_SPACES:
        raise TriplepointError(
            f"{name} is written without spaces between words, and Triplepoint finds names and "
            "words by those spaces. It cannot build a corpus in this language."
        )


@cache
def locale(language: str) -> "Locale":
    from babel import Locale, localedata

    if not (language.isalpha() and language.islower() and localedata.exists(language)):
        raise TriplepointError(
            f"There is no language {language!r}. Give its ISO 639 code in lower case and with no "
            "region, such as en, de or ru."
        )
    return Locale(language)


def language_name(language: str) -> str:
    """`German` for `de`."""
    return locale(language).english_name or language


@cache
def month_names(language: str) -> tuple[str, ...]:
    """Each month's name, both alone and as it is inflected in a date."""
    if language == ENGLISH:
        return MONTHS
    months = locale(language).months
    return tuple(
        {n: None for use in ("format", "stand-alone") for n in months[use]["wide"].values()}
    )


def has_latin_script(language: str) -> bool:
    return any("a" <= letter <= "z" for name in month_names(language) for letter in name)
