"""An input's triples as facts that English can state: merged, and without duplicates."""

from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from pipeline.english import kinds, merging, relations, values
from pipeline.english.frames import Frame
from pipeline.english.relations import Relation
from pipeline.english.subject import Subject, gender_in, nouns_of, role_of, subject_of
from pipeline.english.values import Value, entity_value, literal_value
from pipeline.format.input import Input
from pipeline.format.slots import InputTriple
from pipeline.names import DBO, XSD

Learnt = Mapping[str, Sequence[Frame]]
"""Frames that a corpus has taught, by the name of their relation."""

# A genre before any other noun would claim too much: "a jazz actor".
_HAVE_GENRES = frozenset(["band", "group", "musician", "singer", "rapper", "songwriter", "duo"])


@dataclass(eq=False, slots=True)
class Fact:
    """One relation of the subject, with all the values that one phrase can list."""

    relation: Relation
    values: Sequence[Value]
    frames: Sequence[Frame]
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
        return Fact(self.relation, some, self.frames, is_partial)


class Description(NamedTuple):
    subject: Subject
    facts: list[Fact]
    """In the order of `relations.txt`, and then of the input."""

    @property
    def triples(self) -> list[int]:
        """All that its facts and its subject's nouns state."""
        own = [number for noun in self.subject.nouns for number in noun.triples]
        return own + [number for fact in self.facts for number in fact.triples]


def describe(
    source: Input,
    iri: str | None = None,
    learnt: Learnt | None = None,
    terms: Set[str] | None = None,
) -> Description:
    """What the input says of its item, or of its other subject `iri`.

    With `terms`, only the facts with those objects are wanted, and most others are left out.
    """
    iri = iri or source.item
    label, label_of = source.label_of(iri), source.label_of
    own = {
        number: (triple, label_of(triple.predicate))
        for number, triple in enumerate(source.triples, 1)
        if triple.subject == iri and triple.object != iri
    }
    by_role: dict[str, list[Value]] = defaultdict(list)
    for number, (triple, predicate) in own.items():
        role = role_of(predicate)
        if role and (value := _value(source, triple, role != "surname")):
            by_role[role].append(value.numbered(number))
    implied = {relations.implied_sort(triple.predicate, name) for triple, name in own.values()}
    nouns, sort = nouns_of(label, _class_noun(source, iri), by_role, implied)
    head = kinds.head_word(nouns[0].text) if nouns else ""
    # A gender that has pronouns shows in them.
    for value in [*nouns, *(gender_in(by_role) if sort == kinds.PERSON else ())]:
        for number in value.triples:
            del own[number]

    given: merging.Grouped = {}
    skipped = set()
    for number, (triple, predicate) in own.items():
        relation = relations.relation(triple.predicate, predicate, sort, head)
        if not relation:
            continue
        if terms is not None and triple.object not in terms and not relation.shapes_the_text:
            skipped.add(relation)
        elif triple.datatype and triple.object == label:
            continue  # it only repeats the name
        elif value := _value(source, triple, relation.is_common, relation.unit):
            level = relation.level_of(predicate)
            value = value.numbered(number, level)
            is_misplaced = relation.name == "location" and value.is_no_place
            if value.is_future:
                relation = relations.scheduled(predicate)
            elif is_misplaced or not _fitting(relation.frames, value.shape)[0]:
                relation = relations.from_label(predicate)
            elif relation.name == "location" and value.is_former_country(level):
                # Wikidata lists every state that a town was ever in.
                relation = relations.relation("", "former country", sort) or relation
            given.setdefault(relation, []).append(value)
    found = {relation: merging.distinct(some) for relation, some in given.items()}
    subject = subject_of(label, sort, merging.absorbed(nouns, found), by_role, found)
    facts = [
        fact
        for relation, some in merging.paired(found).items()
        for fact in _facts(relation, some, subject, learnt)
    ]
    for fact in facts:
        fact.is_partial = fact.relation in skipped
    facts.sort(key=lambda fact: fact.relation.rank)
    return Description(subject, facts)


def _class_noun(source: Input, iri: str) -> str | None:
    classes = (triple.type for triple in source.triples if triple.type and triple.term(0) == iri)
    class_ = source.type if iri == source.item else next(classes, None)
    return class_ and kinds.class_noun(source.label_of(class_))


def _value(source: Input, triple: InputTriple, common: bool, unit: str = "") -> Value | None:
    if triple.datatype:
        # WebNLG borrows DBpedia's predicates but not their units, and its numbers are decimals.
        if triple.datatype == XSD + "decimal" and triple.predicate.startswith(DBO):
            unit = unit if unit in ("", values.CODE) else values.COUNT
        return literal_value(triple.object, triple.datatype, unit, common)
    class_ = triple.points_at != "subject" and triple.type
    noun = kinds.class_noun(source.label_of(class_)) if class_ else None
    return entity_value(triple.object, source.label_of(triple.object), noun, common)


def _facts(
    relation: Relation, some: list[Value], subject: Subject, learnt: Learnt | None
) -> list[Fact]:
    """One fact, or several if the values need different frames, as a stadium and a town do."""
    frames = (*learnt.get(relation.name, ()), *relation.frames) if learnt else relation.frames
    if some[1:] and not relation.is_listed:  # several `readings` are no count of readings
        frames = tuple(frame for frame in frames if frame.placeholder != "number")
    by_clause: dict[Frame | None, list[Value]] = {}
    for value in some:
        by_clause.setdefault(_fitting(frames, value.shape)[0], []).append(value)
    only_clauses = not subject.nouns or (relation.name == "genre" and not _has_genres(subject))
    facts = []
    for own in by_clause.values():
        shared = frames
        for shape in {value.shape for value in own}:
            shared = _fitting(shared, shape)[1]
        facts.append(
            Fact(relation, own, [f for f in shared if f.is_clause] if only_clauses else shared)
        )
    return facts


@lru_cache(maxsize=1 << 14)
def _fitting(
    frames: tuple[Frame, ...], shape: values.Shape
) -> tuple[Frame | None, tuple[Frame, ...]]:
    """The first clause that fits a value of this shape, and all the frames that do."""
    fitting = tuple(frame for frame in frames if frame.fits(shape))
    return next((frame for frame in fitting if frame.is_clause), None), fitting


def _has_genres(subject: Subject) -> bool:
    noun = subject.nouns[0].text
    is_one_noun = len(subject.nouns) == 1 and " of " not in noun
    return is_one_noun and (subject.sort == kinds.WORK or kinds.head_word(noun) in _HAVE_GENRES)
