"""Values and relations that one phrase says together, so that no fact is said twice."""

import math
from dataclasses import replace
from itertools import islice

from pipeline.english import frames, kinds, relations
from pipeline.english.relations import Relation
from pipeline.english.values import AMOUNT, NAME, PERIOD, Shape, Value

Grouped = dict[Relation, list[Value]]
COMPARED = 20
"""Past so many values of one relation, only exact repeats merge."""


def distinct(given: list[Value]) -> list[Value]:
    """Of two values where one states the other, as "Lima, Ohio" does "Ohio", keep the fuller."""
    if len(given) == 1:
        return given
    kept: dict[str, Value] = {}
    for value in given:
        near = [kept[value.text]] if value.text in kept else list(islice(kept.values(), COMPARED))
        if fuller := next((other for other in near if _states(other, value)), None):
            kept[fuller.text] = fuller.stating(value)
        else:
            implied = [kept.pop(other.text) for other in near if _states(value, other)]
            kept[value.text] = value.stating(*implied) if implied else value
    return list(kept.values())


def _states(value: Value, other: Value) -> bool:
    if other.kind == NAME:
        is_part = f", {other.text}, " in f", {value.text}, "
        return value.text == other.text or (is_part and value.shape.level > 0)
    if value.kind == AMOUNT == other.kind:
        return value.text == other.text or _nearly_equal(value.text, other.text)
    return value.text == other.text or (other.kind == PERIOD and other.text in value.forms)


def _nearly_equal(*amounts: str) -> bool:
    """Whether two amounts are one measurement, as converted from feet and as given in metres."""
    (a, _, unit), (b, _, other) = (text.replace(",", "").partition(" ") for text in amounts)
    is_rounded = "." in a + b
    return (
        bool(unit)
        and is_rounded
        and unit == other
        and math.isclose(float(a), float(b), rel_tol=0.01)
    )


def absorbed(nouns: list[Value], found: Grouped) -> list[Value]:
    """The nouns, which take over each value that they already state: "Indian politician"."""
    if not nouns or " " not in nouns[0].text:
        return nouns
    first, words = nouns[0], f" {nouns[0].text} "
    for relation, some in found.items():
        if relation.frames[-1].role == frames.MODIFIER or relation.name == "nationality":
            stated = [v for v in some if words.startswith(f" {v.adjective or v.modifier} ")]
            first, some[:] = first.stating(*stated), [v for v in some if v not in stated]
    return [first, *nouns[1:]]


def paired(found: Grouped) -> Grouped:
    """Join the relations that one phrase says best, such as "from 1991 to 1993"."""
    # A date that is still to come has its own relation, and joins no phrase in the past tense.
    named = {r.name: r for r, some in found.items() if some and not some[0].is_future}
    for first, how, second, relation in relations.pairings():
        if first not in named or second not in named:
            continue
        joined = _joined(found[named[first]], how, found[named[second]])
        if joined and relation.frames[0].fits(joined[0].shape):
            found[relation] = joined
            for name in (first,) if how == relations.GIVEN else (first, second):
                del found[named.pop(name)]
    return found


def _joined(one: list[Value], how: str, other: list[Value]) -> list[Value]:
    if how == relations.GIVEN:
        return one
    if how == relations.RANGE:
        is_span = len(one) == len(other) == 1 and one[0].text != other[0].text
        return [_span(one[0], other[0])] if is_span else []
    twins = {value.text: value for value in other}
    is_same = twins.keys() == {value.text for value in one}
    return [value.stating(twins[value.text]) for value in one] if is_same else []


def _span(start: Value, end: Value) -> Value:
    """One value for both ends of a period or a route: "1991 to 1993"."""
    by_year = start.kind != NAME and start.modifier != end.modifier
    ends = [v.modifier if by_year and v.modifier else v.text for v in (start, end)]
    forms = tuple(link.join(ends) for link in (" to ", " until ", " through ", " and ", "–", "-"))
    span = Value(forms[0], Shape(NAME), forms, kinds.WORK)
    return replace(span, triples=start.triples + end.triples)
