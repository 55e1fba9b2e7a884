"""The entity that a text is about: what kind of thing it is, and how to refer to it again."""

import re
from collections.abc import Mapping, Sequence, Set
from functools import lru_cache
from typing import NamedTuple

from pipeline.english import kinds
from pipeline.english.articles import is_plural_team, takes_the, usually_takes_the
from pipeline.english.merging import Grouped
from pipeline.english.relations import normal_label
from pipeline.english.values import NAME, THIS_YEAR, Shape, Value
from pipeline.english.words import DEMONYMS, PREPOSITIONS, common_noun, word_set
from pipeline.names import without_bracket

MOST_NOUNS = 3
_BYGONE = re.compile(r"historical (?:country|state|region|unrecognized)|ancient (?:city|civili)")
LAST_LIVING_BIRTH_YEAR = 1910
"""Somebody with a date before it is described in the past tense, even with no date of death."""

ByRole = Mapping[str, Sequence[Value]]
"""The values of the predicates that tell about the subject as a whole, by their role."""

_ROLES = {
    **dict.fromkeys(("type", "instance of", "settlement type", "eat type"), "type"),
    **dict.fromkeys(("genre", "literary genre"), "genre"),
    **dict.fromkeys(("occupation", "has occupation", "profession", "job title"), "occupation"),
    "field": "field",
    **dict.fromkeys(("description", "short description"), "description"),
    **dict.fromkeys(("gender", "sex or gender", "sex"), "gender"),
    **dict.fromkeys(("surname", "family name", "last name"), "surname"),
}
PRONOUNS = {"male": ("he", "his", "him"), "female": ("she", "her", "hers")}
_VAGUE = word_set("person place settlement organisation organization work event building product")
# An occupation such as "acting" or "interior design" is no noun for a person.
_JOB = re.compile(
    r"(?!soccer|theater|business|chess|water)\w*(?:er|or|ist|ian|ant|[^m]ent|man|eur|ete|ot|ess|ect|ee|spy|nun|monk)$"
)
# Things whose names take "the": "the Ford Escort", "the Rhine".
_MODELS = word_set(
    "aircraft airliner helicopter automobile car locomotive weapon gun rifle pistol missile tank "
    "howitzer stream river"
)
_NAMED_ALONE = (" Creek", " Brook", " Run", " Burn", " Beck")
_DESCRIBED = re.compile(
    r" (?:road|motorway|line|railway|language|languages|people|team)$|Journal|-class "
)
# A description is a noun phrase after "is a" unless it ranks, dates or lists.
_DESCRIPTION = re.compile(
    r"(?!.*\b(?:[a-z]+est|most|first|capital|Wiki\w+|one)\b|[Aa]n? |[Tt]he )"
    r"[^\W\d_][\w'-]*(?: [^\W\d_][\w'-]*){0,5}"
)
_PERSONAL_NAME = re.compile(r"(?:[^\W\d_][\w.'’-]* ){1,3}([^\W\d_][\w'’-]+)")
# Names whose last word is no surname: they start with a title or with the family name.
_NO_SURNAME = re.compile(
    r"\b(?:of|the|The|El|al|bin|ibn|van|Van|von|"
    r"[dD][aei]|[dD]el(?:la)?|[lL][ae]|der|[IVX]+$|Jr|Sr)\b|-[a-z]"
    r"|^(?:King|Queen|Prince|Princess|Emperor|Empress|Pope|Saint|Lady|Lord|Big|Lil|Little|DJ|MC"
    r"|Kim|Park|Mao|Deng|Xi|Lee|"
    r"Choi|Li|Wang|Zhang|Liu|Chen|Yang|Huang|Zhao|Wu|Zhou|Xu|Yu|Sun|Lin|Nguy\w+) "
)
# The listed relations that say nothing on whether their subject is a person.
_OF_ANYBODY = frozenset(["nationality", "award", "known for", "height", "weight", "alias", "team"])


class Subject(NamedTuple):
    name: str
    """With its article, if it takes one."""
    sort: str
    nouns: Sequence[Value]
    """What it is, as in "a village" or "a writer and poet". Empty if the input does not say."""
    pronoun: str
    """Or a person's surname, where the input gives no gender."""
    possessive: str
    is_past: bool
    is_plural: bool
    """Whether its name is, as a team's may be. Its pronoun never is."""
    gender: tuple[int, ...] = ()
    """The triple that its pronoun states, if any."""
    is_former: bool = False
    """Whether it is a living person whose career the input ends."""


@lru_cache(maxsize=1 << 12)
def role_of(predicate_label: str) -> str | None:
    return _ROLES.get(normal_label(predicate_label))


def gender_in(by_role: ByRole) -> list[Value]:
    """The subject's gender, if it is one that tells which pronouns to use."""
    return [value for value in by_role["gender"][:1] if value.text.lower() in PRONOUNS]


def nouns_of(
    label: str, noun: str | None, by_role: ByRole, implied: Set[str | None]
) -> tuple[list[Value], str]:
    """The most telling nouns that the class, the label and the triples give, and their sort.

    A value counts only if it is a noun for the same sort of thing as the class: a school is
    a "public school", not a "mixed-sex education". `implied` has the sorts that the predicates
    point to, which count where there is no class.
    """
    sort, is_person = kinds.sort_of(noun), kinds.PERSON in implied
    if is_person and sort in (kinds.NONE, kinds.WORK, kinds.PLACE):
        noun, sort = None, kinds.PERSON  # a film is not born
    head = kinds.head_word(noun or "")
    # DBpedia gives "Mathematician" as a field, too.
    fields = [v for v in by_role["field"] if sort == kinds.PERSON == kinds.sort_of(v.text)]
    jobs = list(filter(_is_job, [*by_role["occupation"], *fields]))
    if jobs and sort in (kinds.PERSON, kinds.NONE):
        distinct = {kinds.head_word(job.text): job for job in reversed(jobs)}
        return (
            [  # "film actor" states "actor" too
                job.stating(*(v for v in jobs if job.text.endswith(f" {v.text}")))
                for job in jobs
                if job in distinct.values()
            ][:MOST_NOUNS],
            kinds.PERSON,
        )
    offered = [*by_role["type"], *(by_role["genre"] if noun == "book" else ())]
    if not noun or noun in _VAGUE:
        offered += [value for value in by_role["description"] if _DESCRIPTION.fullmatch(value.text)]
        bracket = label[len(without_bracket(label)) :].strip(" ()")
        offered += [_noun(common_noun(bracket))] if bracket.rpartition(" ")[2].islower() else []
    for value in offered:
        if _names_a_kind(value, sort, head):
            return [value], kinds.sort_of(value.text)
    if not noun:
        return [], _likely_sort(label, implied) if sort == kinds.NONE else sort
    # "Dalen railway station" is a railway station.
    own = label.endswith(noun) and re.search(rf" ((?:[a-z]+ )+{re.escape(noun)})$", label)
    noun = own[1] if own and PREPOSITIONS.isdisjoint(own[1].split()) else noun
    return [_noun(noun)], kinds.PERSON if is_person and sort == kinds.OTHER else sort


@lru_cache(maxsize=1 << 12)
def _noun(text: str) -> Value:
    return Value(text, Shape(NAME), (text,))


def _is_job(value: Value) -> bool:
    word = kinds.head_word(value.text)
    is_job = kinds.sort_of(word) == kinds.PERSON or (
        kinds.sort_of(word) == kinds.OTHER and _JOB.match(word)
    )
    return bool(is_job) and value.kind == NAME and word in value.text and word != "military"


def _names_a_kind(value: Value, sort: str, head: str) -> bool:
    own, word = kinds.sort_of(value.text), kinds.head_word(value.text)
    # With its capital, the last word is part of a name: "Newark Public School".
    if value.kind != NAME or word not in value.text or (own == kinds.OTHER and word != head):
        return False
    return own == sort or sort == kinds.NONE


def _likely_sort(label: str, implied: Set[str | None]) -> str:
    """With no class, "Aarhus Airport" is still a place, and its `director` is no film's."""
    if kinds.WORK in implied:
        return kinds.WORK
    named = kinds.sort_of(without_bracket(label).partition(", ")[0])
    if named in (kinds.PLACE, kinds.GROUP) and len(label.split()) > 2:  # not "Ann Hill"
        return named
    return kinds.PLACE if kinds.PLACE in implied or label in DEMONYMS else kinds.NONE


def subject_of(
    label: str, sort: str, nouns: Sequence[Value], by_role: ByRole, found: Grouped
) -> Subject:
    name = without_bracket(label)
    short, _, region = name.partition(", ")
    # "Lima, Ohio" is "Lima" where the text goes on to say that it is in Ohio.
    places = (
        v.text for relation, some in found.items() if relation.name == "location" for v in some
    )
    name = short if region and any(place.endswith(region) for place in places) else name
    noun = kinds.head_word(nouns[0].text) if nouns else ""
    needs_noun = sort == kinds.EVENT or name.endswith(f"-class {noun}")
    if nouns and not needs_noun:
        name = name.removesuffix(f" {nouns[0].text}")  # "Dalen is a railway station"
    is_team = noun in ("team", "club") and is_plural_team(name) and not name.endswith(" team")
    is_plural = is_team or (noun == "band" and bool(re.fullmatch(r"The .*[^su]s", name)))
    if (is_team or _has_article(name, sort, noun)) and not name.startswith("The "):
        name = f"the {name}"
    if is_plural:
        pronouns = f"the {noun}", f"the {noun}'s"
    elif sort == kinds.PERSON or (sort == kinds.NONE and _may_be_person(name, found)):
        pronouns = _personal_pronouns(
            name, by_role, is_surnamed=sort == kinds.PERSON and noun != "character"
        )
    else:
        pronouns = "it", "its"
    gender = [v for v in gender_in(by_role) if pronouns[0] in PRONOUNS[v.text.lower()]]
    is_past = _has_ended(found, sort) or (sort == kinds.EVENT and _is_past_year(label[:4]))
    is_past |= any(_BYGONE.match(each.text) for each in nouns)
    is_former = sort == kinds.PERSON and noun != "person" and not is_past and _has_retired(found)
    stated = gender[0].triples if gender else ()
    return Subject(name, sort, nouns, *pronouns, is_past, is_plural, stated, is_former)


def _has_article(name: str, sort: str, noun: str) -> bool:
    if sort in (kinds.NONE, kinds.PERSON) or (noun in kinds.SETTLEMENTS and " of " not in name):
        return False
    if sort == kinds.EVENT:
        return usually_takes_the(name) and " " in name
    is_model = noun in _MODELS and not name.endswith(_NAMED_ALONE)
    return is_model or bool(noun and _DESCRIBED.search(name)) or takes_the(name, sort)


def _may_be_person(name: str, found: Grouped) -> bool:
    is_thing = any(r.is_listed and r.name not in _OF_ANYBODY for r in found)
    is_name = name.istitle() and _PERSONAL_NAME.fullmatch(name)
    return bool(is_name) and not is_thing and kinds.sort_of(name) in (kinds.OTHER, kinds.PERSON)


def _personal_pronouns(name: str, by_role: ByRole, is_surnamed: bool) -> tuple[str, str]:
    """With no gender in the input, "he" or "she" would be a guess."""
    gender, surname = (
        by_role[role][0].text if by_role[role] else "" for role in ("gender", "surname")
    )
    if gender.lower() in PRONOUNS:
        return PRONOUNS[gender.lower()][:2]
    if surname and surname in name:
        name = surname
    elif is_surnamed and (match := _PERSONAL_NAME.fullmatch(name)) and not _NO_SURNAME.search(name):
        name = match[1] if match[1][0].isupper() else name
    return name, f"{name}'s"


def _has_ended(found: Grouped, sort: str) -> bool:
    years = {
        r.name: some[0].modifier
        for r, some in found.items()
        if r.is_listed and some and some[0].shape.has_year
    }
    if sort == kinds.PERSON and any(map(_is_long_ago, years.values())):
        return True
    return any("ended" in relation.options for relation in found)


def _has_retired(found: Grouped) -> bool:
    return any("retired" in relation.options for relation in found)


def _is_past_year(text: str) -> bool:
    return text.isdecimal() and 1000 < int(text) < THIS_YEAR


def _is_long_ago(year: str) -> bool:
    return year.endswith("BC") or (year.isdecimal() and int(year) < LAST_LIVING_BIRTH_YEAR)
