"""A phrase's values in words: their articles, and lists and chains of several."""

from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from pipeline.english import values
from pipeline.english.articles import is_plural_team, takes_the, usually_takes_the
from pipeline.english.facts import Fact
from pipeline.english.frames import Frame
from pipeline.english.values import Value
from pipeline.english.words import indefinite_article, plural, singular


class Piece(NamedTuple):
    """A word, or a value of any length."""

    text: str
    fact: Fact | None = None
    value: Value | None = None


COMMA, AND, THE = Piece(","), Piece("and"), Piece("the")


def listed(items: list[list[Piece]]) -> list[Piece]:
    """`a, b and c`, with a comma before "and" if an item has an "and" or a comma of its own."""
    if len(items) == 1:
        return items[0]
    is_long = any(p in (AND, COMMA) or ", " in p.text for item in items[:-1] for p in item)
    pieces: list[Piece] = []
    for index, item in enumerate(items):
        is_last = index == len(items) - 1
        if index and (is_long or not is_last):
            pieces.append(COMMA)
        pieces += [AND, *item] if is_last else item
    return pieces


def values_in(fact: Fact, frame: Frame) -> list[Piece]:
    """The fact's values as the frame's placeholder wants them, and the frame's words after it."""
    if frame.placeholder in ("yes", "no"):
        return []
    if frame.is_chain:
        return _places(fact)
    written: dict[tuple[str, str], Value] = {}
    for value in fact.values:
        written.setdefault(_written(value, frame.placeholder), value)
    items = [
        [Piece(article), Piece(text, fact, value)] if article else [Piece(text, fact, value)]
        for (article, text), value in written.items()
    ]
    after = frame.after
    if frame.placeholder == "number" and fact.values[0].text == "1":
        after = singular(after)
    elif frame.placeholder == "modifier" and items[1:] and after not in ("", "food"):
        after = plural(after)
    return listed(items) + [Piece(word, fact) for word in after.split()]


def _written(value: Value, placeholder: str) -> tuple[str, str]:
    """The article, if any, and the form."""
    if placeholder == "adjective":
        return "", value.adjective
    if placeholder in ("modifier", "year"):
        return "", value.modifier
    if placeholder in ("quote", "flag"):
        return "", '"' + value.text.removesuffix(".") + '"'
    if placeholder == "a":
        return indefinite_article(value.modifier), value.modifier
    if placeholder == "the":
        has_article = usually_takes_the(value.text)
    elif placeholder == "team":
        has_article = is_plural_team(value.text) and not value.text.startswith("The ")
    else:
        is_name = placeholder != "title" and value.kind == values.NAME
        has_article = is_name and takes_the(value.text, value.sort)
    return "the" if has_article else "", value.text


def by_level(places: Iterable[Value]) -> list[list[Value]]:
    """From the smallest up. A place of unknown size may be above a town, so it goes beside one."""
    ordered = sorted(places, key=lambda place: place.shape.level)
    levels = groupby(ordered, lambda place: max(place.shape.level, values.SETTLEMENT))
    return [list(some) for _, some in levels]


def _places(fact: Fact) -> list[Piece]:
    """A chain from the smallest place to the largest. Places of one level are listed with "and"."""
    levels = by_level(fact.values)
    pieces: list[Piece] = []
    for index, some in enumerate(levels):
        # "Lima, Ohio" before "Allen County, Ohio" needs no "Ohio" of its own.
        later = {
            part for above in levels[index + 1 :] for v in above for part in v.text.split(", ")
        }
        is_above = all(below.may_lie_in(some[0]) for below in levels[index - 1])
        is_chained = index > 0 and len(some) == 1 and is_above
        items = []
        for value in some:
            first, *others = value.text.split(", ")
            text = ", ".join([first, *(part for part in others if part not in later)])
            is_town = value.shape.level == values.SETTLEMENT and " of " not in text
            has_article = not (is_chained or is_town) and takes_the(text, value.sort)
            items.append([THE] * has_article + [Piece(text, fact, value)])
        if index:
            pieces += [COMMA] if is_chained else [COMMA, *[AND] * (not is_above), Piece("in")]
        pieces += listed(items)
    return pieces
