"""Content selection: the facts that the corpus's writers would mention, in their order."""

import json
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from model.system import Facts
from pipeline.english import values
from pipeline.english.extract import Found
from pipeline.english.facts import Description, Fact, Learnt, describe
from pipeline.english.frames import ASIDE, frame
from pipeline.english.kinds import PERSON
from pipeline.english.lists import by_level
from pipeline.english.values import Value
from pipeline.format.input import Input

LEAST_RATE = 0.08
"""A relation is planned if the corpus mentions it this often, when an input has it."""
LEAST_UNLISTED_RATE = 0.25
"""The same for one that has only its label for a wording, and so reads less well."""
FEWEST, MOST = 3, 6
"""Relations in a plan, if the input has so many that are worth saying."""
SMALL_INPUT = 7
"""Without training, so few triples are all said: somebody picked them."""
LONGEST_LIST, CUT_LIST = 5, 4
"""A relation with more values than the first is said with as many as the second."""
PRIOR_WEIGHT = 20
"""How many inputs of a class it takes for their rate to count as much as all classes' does."""


class Tally(NamedTuple):
    """How a corpus's texts treat one relation."""

    inputs: int
    mentions: int
    framed: int
    """The mentions in one of its frames. Only these tell where such a phrase belongs."""
    offsets: int
    """The sum, over those, of the characters before them."""


@dataclass(frozen=True)
class Planner:
    tallies: dict[str, Tally] = field(default_factory=dict)
    """By a relation's name, and by that name with a class's noun. Empty before any training."""

    frames: dict[str, list[str]] = field(default_factory=dict)
    """The frames that the corpus has taught, by the name of their relation."""

    @classmethod
    def load(cls, path: Path) -> "Planner":
        stored = json.loads(path.read_bytes())
        return cls({key: Tally(*each) for key, each in stored["tallies"].items()}, stored["frames"])

    @cached_property
    def learnt(self) -> Learnt:
        return {name: list(map(frame, texts)) for name, texts in self.frames.items()}

    def plan(self, source: Input, facts: Facts) -> list[Description]:
        """The item with its chosen facts in order, then any other subject that has some chosen."""
        own = describe(source, source.item, self.learnt)
        is_small = not self.tallies and len(source.triples) <= SMALL_INPUT
        others = [t.subject for t in source.triples if t.subject != source.item]
        subjects = [
            own,
            *(describe(source, iri) for iri in dict.fromkeys(others) if facts or is_small),
        ]
        if facts == "all" or (facts is None and is_small):
            chosen = [description.facts for description in subjects]
        elif facts is None:
            chosen = [self._usual(own)]
        else:
            chosen = self._first(subjects, facts)
        return [
            Description(each.subject, self._ordered(some, each))
            for each, some in zip(subjects, chosen, strict=True)
            if some or each is own
        ]

    def _usual(self, description: Description) -> list[Fact]:
        chosen: list[Fact] = []
        # The corpus's rates tell what to leave out only of an entity like its own.
        is_foreign = not all(self._has_met(f) or f.relation.is_detail for f in description.facts)
        for fact in self._ranked(description):
            relation, rate = fact.relation, self._rate(fact, description)
            has_wording = self._has_wording(fact)
            is_wanted = rate >= (LEAST_RATE if has_wording else LEAST_UNLISTED_RATE)
            is_spare = is_foreign or len(chosen) < (FEWEST if has_wording else 1)
            if not relation.is_detail and (is_wanted or is_spare):
                chosen.append(_shortened(fact))
        for fact in reversed(chosen[:]):
            if self._is_echo(fact, chosen, description):
                chosen.remove(fact)
        if not chosen and not description.subject.nouns:  # a detail is better than no text
            return list(map(_shortened, description.facts[:2]))
        return chosen[:MOST]

    def _is_echo(self, fact: Fact, chosen: list[Fact], description: Description) -> bool:
        """A place, a date or an odd predicate whose values another fact has mostly repeats it."""
        is_place = fact.clause.is_chain or bool(fact.values[0].adjective)
        may_echo = fact.values[0].shape.has_year or not fact.relation.is_listed
        may_echo |= is_place and description.subject.sort != PERSON
        others = {value.text for each in chosen if each is not fact for value in each.values}
        return may_echo and all(value.text in others for value in fact.values)

    def _first(self, subjects: list[Description], count: int) -> list[list[Fact]]:
        """The `count` most telling values: a few of each relation before many of any."""
        ranked = [fact for description in subjects for fact in self._ranked(description)]
        pairs = [(n >= CUT_LIST, f, v) for f in ranked for n, v in enumerate(f.values)]
        taken = defaultdict(list)
        for _, fact, value in sorted(pairs, key=lambda pair: pair[0])[:count]:
            taken[fact].append(value)
        return [[f.only(taken[f]) for f in each.facts if f in taken] for each in subjects]

    def _ranked(self, description: Description) -> list[Fact]:
        """From the most telling down. Equal ones keep the order of `relations.txt`."""
        return sorted(
            description.facts,
            key=lambda f: (
                f.relation.is_detail,
                not self._has_wording(f),
                -(self._rate(f, description) if self._has_met(f) else LEAST_RATE),
            ),
        )

    def _has_met(self, fact: Fact) -> bool:
        return fact.relation.name in self.tallies

    def _has_wording(self, fact: Fact) -> bool:
        return fact.relation.is_listed or fact.relation.name in self.frames

    def _ordered(self, facts: list[Fact], description: Description) -> list[Fact]:
        """In the order of the corpus's texts, but with the dated ones in the order of time."""
        facts = sorted(facts, key=lambda fact: fact.relation.rank)
        offsets, offset = {}, math.inf
        for fact in reversed(facts):  # one with no tally stays before its neighbour in rank
            offsets[fact] = offset = self._offset(fact, description) or offset
        ordered = sorted(facts, key=lambda fact: (_part_of_text(fact), offsets[fact]))
        dated = [fact for fact in ordered if _is_event(fact)]
        in_time = iter(sorted(dated, key=lambda f: (int(f.values[0].modifier), f.relation.rank)))
        return [next(in_time) if fact in dated else fact for fact in ordered]

    def _rate(self, fact: Fact, description: Description) -> float:
        """How often texts mention it. A relation that training never met is worth a mention."""
        rate = LEAST_UNLISTED_RATE
        for key in (fact.relation.name, _with_class(fact.relation.name, description)):
            if tally := self.tallies.get(key):
                rate = (tally.mentions + PRIOR_WEIGHT * rate) / (tally.inputs + PRIOR_WEIGHT)
        return rate

    def _offset(self, fact: Fact, description: Description) -> float | None:
        """How far into a text its phrase usually stands, in characters."""
        for key in (_with_class(fact.relation.name, description), fact.relation.name):
            tally = self.tallies.get(key)
            if tally and tally.framed >= PRIOR_WEIGHT // 2:
                return tally.offsets / tally.framed
        return None


def count_mentions(texts: Iterable[tuple[Description, list[Found]]]) -> dict[str, Tally]:
    totals: dict[str, list[int]] = defaultdict(lambda: [0, 0, 0, 0])
    for description, found in texts:
        mentions = {each.phrase.fact.relation.name: each for each in found}
        for name in {fact.relation.name for fact in description.facts}:
            for key in (name, _with_class(name, description)):
                totals[key][0] += 1
                totals[key][1] += name in mentions
                if name in mentions and mentions[name].is_framed:
                    totals[key][2] += 1
                    totals[key][3] += mentions[name].spans[0][0]
    return {key: Tally(*counts) for key, counts in totals.items() if counts[0] > 2}


def _part_of_text(fact: Fact) -> int:
    """First what can stand before the class's noun. A life runs from one place to the other."""
    if any(each.role == ASIDE or each.text == "{adjective} *" for each in fact.frames):
        return 0
    return {"birth place": 1, "location": 1, "death place": 3}.get(fact.relation.name, 2)


def _is_event(fact: Fact) -> bool:
    """Whether it has a year, and is no part of the opening as a date of birth may be."""
    has_year = fact.values[0].shape.has_year and fact.values[0].modifier.isdecimal()
    return has_year and all(each.is_clause for each in fact.frames)


def _with_class(relation: str, description: Description) -> str:
    nouns = description.subject.nouns
    return f"{relation} of a {nouns[0].text if nouns else 'thing'}"


def _shortened(fact: Fact) -> Fact:
    """Of several dates or amounts, which disagree, the first. Of a long list, its start."""
    is_single = fact.values[0].kind != values.NAME and fact.relation.is_listed
    if is_single or "{a} " in fact.clause.text:  # "has a talk format"
        return fact.only(fact.values[:1])
    if fact.clause.is_chain:
        is_one_place = "person" in fact.relation.options  # of a birth or a death
        return fact.only(_one_chain(fact.values, 1 if is_one_place else CUT_LIST))
    if fact.relation.name == "genre":  # "punk rock" already says "rock"
        some = fact.values[:LONGEST_LIST]
        wider = {value.modifier.rpartition(" ")[2] for value in some if " " in value.modifier}
        own = [value for value in some if value.modifier not in wider][:2]
        return fact.only(own[:1] if any(" and " in value.text for value in own) else own)
    return fact.only(fact.values[:CUT_LIST]) if len(fact.values) > LONGEST_LIST else fact


def _one_chain(places: Sequence[Value], most: int) -> list[Value]:
    """The smallest places, and each level above them that has only one: which of two is unknown."""
    first, *above = by_level(places)
    return first[:most] + [
        some[0] for some in above if not some[1:] and first[0].may_lie_in(some[0])
    ]
