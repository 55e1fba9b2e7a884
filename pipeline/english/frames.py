"""A frame is one wording of a relation, such as `was directed by {}`. See docs/plain.md."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property

from pipeline.english import values
from pipeline.english.values import Shape
from pipeline.english.words import PREPOSITIONS

ASIDE, MODIFIER, PHRASE, VERB, POSSESSIVE = "aside", "modifier", "phrase", "verb", "possessive"
"""Where a frame stands: in brackets after the name, before the class's noun, after that noun, as
a verb phrase, or as a clause that starts with "its"."""

_PLACEHOLDER = re.compile(r"\{(\w*)\}")
_FITS: dict[str, Callable[[Shape], bool]] = {
    **dict.fromkeys(("", "title"), lambda shape: shape.kind not in (values.YES, values.NO)),
    "date": lambda shape: shape.kind in (values.DATE, values.PERIOD),
    "year": lambda shape: shape.has_year,
    "number": lambda shape: shape.kind == values.AMOUNT,
    "place": lambda shape: shape.level > 0,
    "area": lambda shape: shape.kind == values.NAME and not shape.is_venue,
    "venue": lambda shape: shape.is_venue,
    "adjective": lambda shape: shape.has_adjective,
    **dict.fromkeys(
        ("the", "team"), lambda shape: shape.kind == values.NAME and not shape.is_agent
    ),
    "flag": lambda shape: shape.kind in (values.YES, values.NO),
    "yes": lambda shape: shape.kind == values.YES,
    "no": lambda shape: shape.kind == values.NO,
}
"""The values that each placeholder takes. Any other takes names."""


@dataclass(frozen=True, eq=False)
class Frame:
    text: str
    role: str
    before: tuple[str, ...]
    """The words before the value. `be` is the copula, and `plays/played` gives both tenses."""
    placeholder: str
    after: str

    def fits(self, shape: Shape) -> bool:
        if self.role == MODIFIER and self.placeholder == "modifier":
            return shape.has_modifier
        fits = _FITS.get(self.placeholder)
        return fits(shape) if fits else shape.kind == values.NAME

    @cached_property
    def is_clause(self) -> bool:
        return self.role in (VERB, POSSESSIVE)

    @cached_property
    def reduced(self) -> tuple[str, ...]:
        """The words that attach it to a noun with no verb, if any do: "(a film) directed by"."""
        if self.role == PHRASE:
            return self.before
        if self.role != VERB or len(self.before) < 2 or self.placeholder in ("yes", "no"):
            return ()
        verb, word = self.before[:2]
        if verb == "has/had" and word in ("a", "an", "music", "lyrics"):
            return ("with", *self.before[1:])
        if verb in ("be", "was") and self.before[-1] in PREPOSITIONS:
            return () if word in ("a", "an", "the", "part", "also") else self.before[1:]
        return ()

    @cached_property
    def verb(self) -> tuple[str, ...]:
        """The words before its preposition, if another frame could share them: "was born"."""
        is_shared = self.role == VERB and self.before[-1] in PREPOSITIONS and "a" not in self.before
        return self.before[:-1] if is_shared and self.before[:-1] not in (("be",), ("was",)) else ()

    @cached_property
    def is_chain(self) -> bool:
        """Whether its values are places, which run from the smallest to the largest."""
        return self.placeholder in ("place", "places", "area")

    @cached_property
    def is_bare(self) -> bool:
        """Whether its reduced form starts with a preposition: "(a school) in"."""
        return bool(self.reduced) and self.reduced[0] in PREPOSITIONS - {"with"}

    @cached_property
    def cues(self) -> tuple[str, ...]:
        """How a text may lead up to the value in this frame, in lower case."""
        words = self.before
        if self.role == POSSESSIVE:
            noun = " ".join(words[1:-1])
            endings = (" is", " was", " are", " were", " include", "s are", "s were", "s include")
            return tuple(f" {noun}{ending}".lower() for ending in endings)
        if len(words) > 1 and words[0] in ("be", "was", "has/had"):
            words = words[2:] if words[1] in ("a", "an") and words[2:] else words[1:]
        if not words:
            return ()
        verbs = tuple(form.rpartition("_")[2] for form in words[0].split("/"))
        cues = [" ".join(["", verb, *words[1:]]).lower() for verb in verbs]
        if self.placeholder == "date":
            cues += [cue[:-2] + "in" for cue in cues if cue.endswith(" on")]
        return tuple(cues)


@cache
def frame(text: str) -> Frame:
    before, placeholder, after = _PLACEHOLDER.split(text, maxsplit=1)
    after, words = after.strip(), before.lstrip("+(").split()
    if text.startswith("("):
        role, after = ASIDE, ""
    elif after == "*":
        role, after = MODIFIER, ""
    else:
        role = PHRASE if text.startswith("+") else POSSESSIVE if words[0] == "its" else VERB
    if words[:1] == ["has"]:
        words[0] = "has/had"
    return Frame(text, role, tuple(words), placeholder, after)
