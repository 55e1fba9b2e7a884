"""Predicate-argument templates, and their words as pyrealb inflects them."""

import re
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import pyrealb

PREPOSITIONS = ("in", "on", "at", "to", "of", "by", "for", "from", "with", "as", "@")


class Frame(NamedTuple):
    """A line of templates.txt, which explains the fields."""

    form: str
    head: str
    complement: str
    people: str = ""

    @property
    def is_passive(self) -> bool:
        return self.form in ("is", "was")

    def verb(self) -> list[str]:
        if self.is_passive:
            return [self.form, _inflected(self.head, "pp")]
        return [_inflected(self.head, "p" if self.form == "does" else "ps")]

    def noun(self, plural: bool) -> list[str]:
        words = self.head.split()
        at = words.index("of") - 1 if words[1:2] == ["of"] and words[0].islower() else -1
        words[at] = _plural(words[at]) if plural else words[at]
        return words


def frame_of(name: str) -> Frame:
    """A property with no template is read as a noun, unless it ends in a preposition."""
    if frame := templates().get(key(name)):
        return frame
    first, *rest = name.split() or ["value"]
    if first in ("is", "was", "has") and rest:
        head = "have" if first == "has" else "be"
        return Frame("did" if first == "was" else "does", head, " ".join([*rest, "_"]))
    if rest and rest[-1] in PREPOSITIONS:
        if first.endswith("s") and rest[-1] != "of" and "V" in _lexicon().get(first[:-1], ()):
            return Frame("does", first[:-1], " ".join([*rest, "_"]))  # "works for"
        return Frame("does", "be", f"{name} _")
    return Frame("noun", " ".join([first, *rest]), "")


def key(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


@cache
def templates() -> dict[str, Frame]:
    found = {}
    for line in files(__package__).joinpath("templates.txt").read_text("utf-8").splitlines():
        if line and not line.startswith("#"):
            form, head, complement, names = (part.strip() for part in line.split("|"))
            for name in names.split(", "):
                found[key(name)] = Frame(form, head, complement, name[len(name.rstrip("<>")) :])
    return found


@cache
def _lexicon() -> dict:
    pyrealb.loadEn()
    return pyrealb.getLexicon()


def _plural(noun: str) -> str:
    if noun not in _lexicon():
        return noun if noun.endswith("s") else f"{noun}s"
    is_countable = _lexicon()[noun].get("N", {}).get("cnt", "no") != "no"
    return pyrealb.N(noun).n("p").realize() if is_countable else noun


@cache
def _inflected(verb: str, tense: str) -> str:
    return pyrealb.V(verb).t(tense).realize() if "V" in _lexicon().get(verb, ()) else verb
