"""An input's triples as facts that English can state: merged, and without duplicates."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from pipeline.english import kinds, relations, values
from pipeline.english.frames import Frame
from pipeline.english.relations import Relation, normal_label
from pipeline.english.subject import Subject, nouns_of, subject_of
from pipeline.english.values import Value, entity_value, literal_value
from pipeline.format.input import Input
from pipeline.format.slots import InputTriple
from pipeline.names import XSD

LAST_LIVING_BIRTH_YEAR = 1910
"""Somebody born before it is described in the past tense, even with no date of death."""

# Predicates that tell about the subject as a whole, by their labels.
_ROLES = {
    **dict.fromkeys(("type", "instance of", "occupation", "profession", "settlement type"), "type"),
    **dict.fromkeys(("job title", "eat type", "literary genre"), "type"),
    **dict.fromkeys(("description", "short description"), "description"),
    **dict.fromkeys(("gender", "sex or gender", "sex"), "gender"),
    **dict.fromkeys(("surname", "family name", "last name"), "surname"),
}
# The level of a place, where its predicate tells and its class does not.
_LEVELS = {
    **dict.fromkeys(("city", "town", "location city", "address locality"), values.SETTLEMENT),
    **dict.fromkeys(("county", "district"), values.COUNTY),
    **dict.fromkeys(("state", "province", "address region", "is part of"), values.REGION),
    **dict.fromkeys(("country", "location country", "address country"), values.COUNTRY),
    **dict.fromkeys(("nationality", "citizenship", "country of citizenship"), values.COUNTRY),
}
# A genre before any other noun would claim too much: "a jazz actor".
_HAVE_GENRES = frozenset(["band", "group", "musician", "singer", "rapper", "songwriter", "duo"])


@dataclass(frozen=True, eq=False)
class Fact:
    """One relation of the subject, with all the values that one phrase can list."""

    relation: Relation
    values: tuple[Value, ...]
    frames: tuple[Frame, ...]
    """Those of the relation's that fit these values and this subject."""
    is_partial: bool = False
    """Whether the input has more values than these."""

    @property
    def triples(self) -> list[int]:
        return [number for value in self.values for number in value.triples]

    @property
    def clause(self) -> Frame:
        """The plainest wording."""
        return next(frame for frame in self.frames if frame.is_clause)

    def only(self, some: Sequence[Value]) -> "Fact":
        is_partial = self.is_partial or len(some) < len(self.values)
        return replace(self, values=tuple(some), is_partial=is_partial)


class Description(NamedTuple):
    subject: Subject
    facts: list[Fact]
    """In the order of `relations.txt`, and then of the input."""


def describe(
    source: Input, iri: str | None = None, learnt: Mapping[str, Sequence[Frame]] = {}
) -> Description:
    """What the input says of its item, or of its other subject `iri`.

    `learnt` has more frames for relations, by their names.
    """
    iri = iri or source.item
    own = [
        (n, t, source.label_of(t.predicate))
        for n, t in enumerate(source.triples, 1)
        if t.subject == iri
    ]
    told: dict[str, list[Value]] = defaultdict(list)
    for number, triple, label in own:
        role = _role(label)
        if role and (value := _value(source, triple, role != "surname")):
            told[role].append(value._replace(triples=(number,)))
    noun = kinds.class_noun(source.label_of(class_) if (class_ := _class_of(source, iri)) else "")
    nouns = nouns_of(source.label_of(iri), noun, told["type"], told["description"])
    sort = kinds.sort_of(nouns[0].text if nouns else None)
    head = kinds.head_word(nouns[0].text) if nouns else ""
    gender = told["gender"][0].text.lower() if told["gender"] else ""
    if sort in (kinds.NONE, kinds.OTHER) and any(
        _is_personal(t.predicate, label) for _, t, label in own
    ):
        sort = kinds.PERSON
    used = {value.triples[0] for value in nouns if value.triples}
    if sort == kinds.PERSON and gender in ("male", "female"):
        used.add(told["gender"][0].triples[0])

    found = _by_relation(source, [each for each in own if each[0] not in used], sort, head)
    is_past = any(_has_ended(relation, some) for relation, some in found.items())
    surname = told["surname"][0].text if told["surname"] else ""
    nouns = _absorbing(nouns, found)
    subject = subject_of(_name(source.label_of(iri), found), sort, nouns, gender, surname, is_past)
    facts = [
        fact
        for relation, some in _paired(found).items()
        for fact in _facts(relation, some, subject, learnt.get(relation.name, ()))
    ]
    return Description(subject, sorted(facts, key=lambda fact: fact.relation.rank))


@lru_cache(maxsize=1 << 12)
def _role(label: str) -> str | None:
    return _ROLES.get(normal_label(label))


@lru_cache(maxsize=1 << 12)
def _level(label: str) -> int:
    return _LEVELS.get(normal_label(label), 0)


def _is_personal(predicate: str, label: str) -> bool:
    relation = relations.relation(predicate, label, kinds.PERSON)
    return bool(relation and "person" in relation.options and relation.name != "team")


def _class_of(source: Input, iri: str) -> str | None:
    if iri == source.item:
        return source.type
    return next((t.type for t in source.triples if t.type and t.term(0) == iri), None)


def _value(source: Input, triple: InputTriple, common: bool, unit: str = "") -> Value | None:
    if triple.datatype:
        # WebNLG borrows DBpedia's predicates but not their units, and its numbers are decimals.
        unit = (
            "" if triple.datatype == XSD + "decimal" and "://dbpedia" in triple.predicate else unit
        )
        return literal_value(triple.object, triple.datatype, unit, common)
    is_typed = triple.type and triple.points_at != "subject"
    noun = kinds.class_noun(source.label_of(triple.type or "")) if is_typed else None
    return entity_value(triple.object, source.label_of(triple.object), noun, common)


def _by_relation(
    source: Input, triples: list[tuple[int, InputTriple, str]], sort: str, head: str
) -> dict[Relation, list[Value]]:
    found: dict[Relation, list[Value]] = {}
    for number, triple, label in triples:
        relation = relations.relation(triple.predicate, label, sort, head)
        if not relation or triple.object == triple.subject:
            continue
        value = _value(source, triple, "common" in relation.options, relation.unit)
        if not value or value.text == source.label:
            continue
        level = _level(label) if value.sort in (kinds.NONE, kinds.PLACE) else 0
        value = Value(*value[:4], value.level or level, *value[5:-1], (number,))
        if not any(frame.is_clause and frame.fits(value) for frame in relation.frames):
            relation = relations.from_label(label)
        _add(found.setdefault(relation, []), value)
    return found


def _add(some: list[Value], value: Value) -> None:
    """Of two values where one states the other, as "Lima, Ohio" does "Ohio", keep the fuller."""
    for index, other in enumerate(some):
        for fuller, lesser in ((other, value), (value, other)):
            if _states(fuller, lesser):
                some[index] = fuller._replace(triples=fuller.triples + lesser.triples)
                return
    some.append(value)


def _states(value: Value, other: Value) -> bool:
    if value.kind == values.AMOUNT == other.kind:
        return value.text == other.text or values.nearly_equal(value, other)
    if other.kind == values.PERIOD:
        return other.text in value.forms
    return value.text == other.text or value.text.endswith(f", {other.text}")


def _has_ended(relation: Relation, some: list[Value]) -> bool:
    if relation.name == "birth date":
        year = some[0].modifier
        return year.endswith("BC") or (year.isdecimal() and int(year) < LAST_LIVING_BIRTH_YEAR)
    return "ended" in relation.options


def _name(label: str, found: dict[Relation, list[Value]]) -> str:
    """`Lima` for "Lima, Ohio", where the text will go on to say that it is in Ohio."""
    name, _, region = label.partition(", ")
    places = (v.text for r, some in found.items() if r.name == "location" for v in some)
    return name if region and any(place.endswith(region) for place in places) else label


def _absorbing(nouns: list[Value], found: dict[Relation, list[Value]]) -> list[Value]:
    """The nouns, which take over each value that they already state: "Indian politician"."""
    if not nouns or " " not in nouns[0].text:
        return nouns
    first, words = nouns[0], f" {nouns[0].text} "
    for relation, some in list(found.items()):
        if any(frame.role == "modifier" for frame in relation.frames):
            stated = [v for v in some if f" {v.adjective or v.modifier} " in words]
            first = first._replace(triples=sum((v.triples for v in stated), first.triples))
            found[relation] = [value for value in some if value not in stated]
    return [first, *nouns[1:]]


def _paired(found: dict[Relation, list[Value]]) -> dict[Relation, list[Value]]:
    """Join the relations that one phrase says best, such as "from 1991 to 1993"."""
    named = {relation.name: relation for relation, some in found.items() if some}
    for pair in relations.pairings():
        if pair.first not in named or pair.second not in named:
            continue
        one, other = found[named[pair.first]], found[named[pair.second]]
        if pair.how == relations.GIVEN:
            joined = one
        elif pair.how == relations.RANGE and len(one) == len(other) == 1:
            joined = [values.span(one[0], other[0])] if one[0].text != other[0].text else []
        elif pair.how == relations.SAME and {v.text for v in one} == {v.text for v in other}:
            twins = {value.text: value.triples for value in other}
            joined = [v._replace(triples=v.triples + twins[v.text]) for v in one]
        else:
            joined = []
        if joined and all(pair.relation.frames[0].fits(value) for value in joined):
            found[pair.relation] = joined
            for name in (pair.first, pair.second)[: 1 if pair.how == relations.GIVEN else 2]:
                del found[named.pop(name)]
    return found


def _facts(
    relation: Relation, some: list[Value], subject: Subject, learnt: Sequence[Frame]
) -> list[Fact]:
    """One fact, or several if the values need different frames, as a stadium and a town do."""
    frames = [*relation.frames, *learnt]
    if not subject.nouns or (relation.name == "genre" and not _has_genres(subject)):
        frames = [frame for frame in frames if frame.is_clause]
    by_clause: dict[Frame, list[Value]] = {}
    for value in some:
        clause = next(frame for frame in frames if frame.is_clause and frame.fits(value))
        by_clause.setdefault(clause, []).append(value)
    return [
        Fact(relation, tuple(own), tuple(f for f in frames if all(map(f.fits, own))))
        for own in by_clause.values()
    ]


def _has_genres(subject: Subject) -> bool:
    noun = subject.nouns[0].text
    is_one_noun = len(subject.nouns) == 1 and " of " not in noun
    return is_one_noun and (subject.sort == kinds.WORK or kinds.head_word(noun) in _HAVE_GENRES)
