"""The special tokens of targets, and the way back from a target to ordinary text.

No word can be mistaken for a special token: the tokeniser splits brackets from words, and a
surface form tuple holds a space.
"""

import re
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache

from pipeline.languages import ENGLISH, MONTHS
from pipeline.names import expand, shorten

ITEM = "<item>"
LABEL_PART = "[label_"
"""How the token for a part of the item's label starts."""
YEAR = "<year>"
NUMBER = "0"
UNKNOWN_TYPE = "unknown_type"

_SLOT = re.compile(r"\[ext_(\d+)\]")
_YEAR = re.compile(r"1\d{3}|20\d\d")
_NUMBER = re.compile(r"[-+−]?\d+(?:[.,]\d+)*")
_JOINS_LEFT = re.compile(r"[.,;:!?%)\]}”’'…°]+|['’](?:s|re|ve|ll|d|m)|n['’]t|[-–—/]")
_JOINS_RIGHT = frozenset("([{“‘$£€#-–—/")
# Elsewhere a dash stands between spaces, and an elided word joins the next: "l'eau".
_JOINS_LEFT_ELSEWHERE = re.compile(r"[.,;:!?%)\]}…°،؛؟।]+|[-/]")
_JOINS_RIGHT_ELSEWHERE = re.compile(r"[-/(\[{¿¡]|[^\W\d]+['’]")
_LOW_QUOTES = frozenset(("bg", "cs", "de", "et", "is", "lt", "ru", "sk", "sl", "sr", "uk"))  # „so“
_RANGE = re.compile(r"(?<=\d) – (?=\d+\b(?!\.? \w+ \d))")
# What DBpedia leaves where a pronunciation was, and a model learns: "Name (; born 1942)".
_DEBRIS = re.compile(r" ?\([\s;,:/\[\]]*\)|(?<=\()[\s;,:]+")
_DASH_BETWEEN_DATES = re.compile(rf"[-–](?<=\d{{4}}.)(?=(?:\d\d? )?(?:{'|'.join(MONTHS)}))")


@cache
def slot_token(slot: int) -> str:
    """The token that copies the slot with this number, from 1."""
    return f"[ext_{slot}]"


def slot_of(token: str) -> int | None:
    match = _SLOT.fullmatch(token)
    return int(match[1]) if match else None


def tuple_token(entity: str, form: str) -> str:
    """A surface form tuple, such as `(dbr:Village, village)`."""
    return f"({shorten(entity)}, {form})"


def tuple_of(token: str) -> tuple[str, str] | None:
    """The entity's IRI and the form, if `token` is a surface form tuple."""
    entity, comma, form = token[1:-1].partition(", ")
    return (expand(entity), form) if comma and token[0] == "(" else None


def mask_number(word: str) -> str:
    """The paper's treatment of a word: `<year>` for a year, `0` for any other number."""
    if _YEAR.fullmatch(word):
        return YEAR
    return NUMBER if _NUMBER.fullmatch(word) else word


def token_text(token: str, name: str, slots: Sequence[str | None]) -> str:
    """What one target token reads as, for an item called `name` with these slots."""
    if token == ITEM:
        return name
    if slot := slot_of(token):
        return slots[slot - 1] or ""
    pair = tuple_of(token)
    return pair[1] if pair else token


def detokenise(words: Iterable[str], language: str = ENGLISH) -> str:
    """Join words with the spaces that the language puts around punctuation."""
    text, joins, quoting = "", True, False
    for word in filter(None, words):
        if word == '"':
            quoting = not quoting
            left, right = not quoting, quoting
        else:
            left, right = _joins(word, language)
        # "Jr." at the end of a sentence takes no second full stop.
        if word != "." or not text.endswith("."):
            text += word if joins or left else f" {word}"
        joins = right
    text = _DEBRIS.sub("", text) if "(" in text else text
    return _DASH_BETWEEN_DATES.sub(_spaced, text) if language == ENGLISH else _RANGE.sub("–", text)


def _spaced(dash: re.Match[str]) -> str:
    return f" {dash[0]} "


@lru_cache(maxsize=1 << 14)
def _joins(word: str, language: str) -> tuple[bool, bool]:
    """Whether the word joins the one before it, and the one after."""
    if language == ENGLISH:
        return bool(_JOINS_LEFT.fullmatch(word)), word in _JOINS_RIGHT
    if language == "fr" and word in "«»;:!?%":
        return False, False
    opening, closing = ("„«", "»“”") if language in _LOW_QUOTES else ("„«“", "»”")
    left = word in closing or bool(_JOINS_LEFT_ELSEWHERE.fullmatch(word))
    return left, word in opening or bool(_JOINS_RIGHT_ELSEWHERE.fullmatch(word))
