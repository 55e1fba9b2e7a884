"""Flags and amounts, restated as a text says them. The NLI model knows no arithmetic."""

import re
from decimal import Decimal

from model.inputs.triple_labels import Labels
from pipeline.format.literals import YES_OR_NO

_POWERS = {"thousand": 3, "million": 6, "billion": 9, "trillion": 12}
_NUMBER = r"\d+(?:,\d{3})*(?:\.\d+)?"
_AMOUNT = re.compile(rf"(?<![\w.,])({_NUMBER})(?: ({'|'.join(_POWERS)})\b)?")
_ADJECTIVE = re.compile(r"(?:ly|ble|ed|ive|ous|al|ic|ant|ent|free|open)$")
_DENIALS = {"is": "is not", "was": "was not", "can": "can not", "has": "has no", "had": "had no"}


def restated(triple: Labels, text: str) -> Labels:
    subject, predicate, object_ = triple
    if object_ in YES_OR_NO:
        return subject, *_flag(predicate, object_.lower() in ("yes", "true"))
    if re.fullmatch(_NUMBER, object_):
        for amount in _AMOUNT.finditer(text):
            is_respelt = amount[2] or ("." in amount[1] and amount[1].endswith("0"))
            if is_respelt and _value(amount[1], amount[2]) == _value(object_):
                return subject, predicate, amount[0]
    return triple


def _flag(predicate: str, holds: bool) -> tuple[str, str]:
    """`family friendly: no` is "is not", "family friendly", and `wifi: yes` is "has", "wifi"."""
    verb, _, rest = predicate.partition(" ")
    if verb not in _DENIALS or not rest:
        verb, rest = "is" if _ADJECTIVE.search(predicate) else "has", predicate
    return verb if holds else _DENIALS[verb], rest


def _value(digits: str, multiple: str | None = None) -> Decimal:
    return Decimal(digits.replace(",", "")) * 10 ** _POWERS.get(multiple or "", 0)
