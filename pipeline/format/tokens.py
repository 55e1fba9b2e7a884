"""The special tokens of targets, and the way back from a target to ordinary text.

No word can be mistaken for a special token: the tokeniser splits brackets from words, and a
surface form tuple holds a space.
"""

import re
from collections.abc import Iterable, Sequence
from functools import cache

from pipeline.names import expand, shorten

ITEM = "<item>"
LABEL_PART = "[label_"
"""How the token for a part of the item's label starts."""
YEAR = "<year>"
NUMBER = "0"
UNKNOWN_TYPE = "unknown_type"

MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July"),
    *("August", "September", "October", "November", "December"),
)

_SLOT = re.compile(r"\[ext_(\d+)\]")
_YEAR = re.compile(r"1\d{3}|20\d\d")
_NUMBER = re.compile(r"[-+−]?\d+(?:[.,]\d+)*")
_JOINS_LEFT = re.compile(r"[.,;:!?%)\]}”’'…°]+|['’](?:s|re|ve|ll|d|m)|n['’]t|[-–—/]")
_JOINS_RIGHT = frozenset("([{“‘$£€#-–—/")
# What DBpedia leaves where a pronunciation was, and a model learns: "Name (; born 1942)".
_DEBRIS = re.compile(r" ?\([\s;,:/\[\]]*\)|(?<=\()[\s;,:]+")
_DASH_BETWEEN_DATES = re.compile(rf"(?<=\d{{4}})([-–])(?=(?:\d\d? )?(?:{'|'.join(MONTHS)}))")


@cache
def slot_token(slot: int) -> str:
    """The token of V^ext's entry `slot`, counted from 1."""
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
    """What one target token reads as, for an item called `name` with this V^ext."""
    if token == ITEM:
        return name
    if slot := slot_of(token):
        return slots[slot - 1] or ""
    pair = tuple_of(token)
    return pair[1] if pair else token


def detokenise(words: Iterable[str]) -> str:
    """Join words with the spaces that English puts around punctuation."""
    text, joins, quoting = "", True, False
    for word in filter(None, words):
        if word == '"':
            quoting = not quoting
            left, right = not quoting, quoting
        else:
            left, right = bool(_JOINS_LEFT.fullmatch(word)), word in _JOINS_RIGHT
        # "Jr." at the end of a sentence takes no second full stop.
        if word != "." or not text.endswith("."):
            text += word if joins or left else f" {word}"
        joins = right
    return _DASH_BETWEEN_DATES.sub(r" \1 ", _DEBRIS.sub("", text))
