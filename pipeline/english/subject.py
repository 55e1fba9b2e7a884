"""The entity that a text is about: what kind of thing it is, and how to refer to it again."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from pipeline.english import kinds
from pipeline.english.articles import is_plural_team, takes_the
from pipeline.english.values import NAME, Value
from pipeline.english.words import PREPOSITIONS, common_noun, word_set
from pipeline.names import without_bracket

MOST_NOUNS = 3
_PRONOUNS = {"male": ("he", "his"), "female": ("she", "her")}
_VAGUE = word_set("person place settlement organisation organization work event building product")
# Things whose names take "the": "the Ford Escort", "the Rhine".
_MODELS = word_set(
    "aircraft airliner helicopter automobile car locomotive weapon gun rifle pistol missile tank "
    "howitzer stream river language journal"
)
_NAMED_ALONE = re.compile(r" (?:Creek|Brook|Run|Burn|Beck)$|^[A-Z]\w+(?:ese|ish|ian)$")
# A description is a noun phrase after "is a" unless it ranks, dates or lists.
_DESCRIPTION = re.compile(
    r"(?!.*\b(?:\w+est|most|first|capital|Wiki\w+|one)\b)(?:[^\W\d_][\w'-]* ?){1,6}"
)
_PERSONAL_NAME = re.compile(r"(?:[^\W\d_][\w.'’-]* ){1,3}([^\W\d_][\w'’-]+)")
# Names whose last word is no surname: they start with a title or with the family name.
_NO_SURNAME = re.compile(
    r"\b(?:of|the|The|El|Al|bin|ibn|van|von|de|da|di|del|la|le|der|[IVX]+|Jr|Sr)\b|-[a-z]"
    r"|^(?:King|Queen|Prince|Princess|Emperor|Empress|Pope|Saint|Lady|Lord|Big|Lil|Little|DJ|MC"
    r"|Kim|Park|Lee|Choi|Li|Wang|Zhang|Liu|Chen|Yang|Huang|Zhao|Wu|Zhou|Xu|Sun|Lin|Nguy\w+) "
)


@dataclass(frozen=True)
class Subject:
    name: str
    """With its article, if it takes one."""
    sort: str
    nouns: tuple[Value, ...]
    """What it is, as in "a village" or "a writer and poet". Empty if the input does not say."""
    pronoun: str
    possessive: str
    is_past: bool
    is_plural: bool
    """Whether its name is, as a team's may be. Its pronoun never is."""


def nouns_of(
    label: str, noun: str | None, types: Sequence[Value], descriptions: Sequence[Value]
) -> list[Value]:
    """The most telling nouns that the class, the label's bracket and the triples give.

    `types` are the values of predicates such as `type` and `occupation`. Only those that are
    nouns for the same sort of thing count: a school is a "public school", not a "co-education".
    """
    sort, head = kinds.sort_of(noun), kinds.head_word(noun or "")
    fitting = [value for value in types if _names_a_kind(value, sort, head)]
    distinct = {kinds.head_word(value.text): value for value in reversed(fitting)}
    chosen = [value for value in fitting if value in distinct.values()]
    if chosen:
        return chosen[: MOST_NOUNS if kinds.sort_of(chosen[0].text) == kinds.PERSON else 1]
    if not noun or noun in _VAGUE:
        bracket = label[len(without_bracket(label)) :].strip(" ()")
        hints = [Value(bracket, NAME, (bracket,))] if bracket[-1:].islower() else []
        hints = [*(value for value in descriptions if _DESCRIPTION.fullmatch(value.text)), *hints]
        for hint in hints:
            if _names_a_kind(hint, sort, head):
                return [hint._replace(text=common_noun(hint.text))]
    # "Dalen railway station" is a railway station.
    own = re.search(rf" ((?:[a-z]+ )+{re.escape(noun)})$", without_bracket(label)) if noun else None
    noun = own[1] if own and PREPOSITIONS.isdisjoint(own[1].split()) else noun
    return [Value(noun, NAME, (noun,))] if noun else []


def _names_a_kind(value: Value, sort: str, head: str) -> bool:
    own = kinds.sort_of(value.text)
    if (
        value.kind != NAME
        or value.level == 4
        or (own == kinds.OTHER and kinds.head_word(value.text) != head)
    ):
        return False
    return own == sort or sort == kinds.NONE


def subject_of(
    label: str, sort: str, nouns: Sequence[Value], gender: str, surname: str, is_past: bool
) -> Subject:
    name = without_bracket(label)
    noun = kinds.head_word(nouns[0].text) if nouns else ""
    is_team = noun in ("team", "club") and is_plural_team(name) and not name.endswith(" team")
    is_plural = is_team or (noun == "band" and bool(re.fullmatch(r"The .*[^su]s", name)))
    is_model = noun in _MODELS and not _NAMED_ALONE.search(name)
    has_article = is_team or is_model or (sort != kinds.NONE and takes_the(name, sort))
    if has_article and not name.startswith("The "):
        name = f"the {name}"
    if sort == kinds.PERSON and gender in _PRONOUNS:
        pronoun, possessive = _PRONOUNS[gender]
    elif sort == kinds.PERSON or (
        sort == kinds.NONE and _PERSONAL_NAME.fullmatch(name) and name.istitle()
    ):
        # With no gender in the input, "he" or "she" would be a guess.
        pronoun = name if sort == kinds.NONE or noun == "character" else _surname(name, surname)
        possessive = f"{pronoun}'s"
    elif is_plural:
        pronoun, possessive = f"the {noun}", f"the {noun}'s"
    else:
        pronoun, possessive = "it", "its"
    return Subject(name, sort, tuple(nouns), pronoun, possessive, is_past, is_plural)


def _surname(name: str, given: str) -> str:
    if given and given in name:
        return given
    match = _PERSONAL_NAME.fullmatch(name)
    return match[1] if match and match[1][0].isupper() and not _NO_SURNAME.search(name) else name
