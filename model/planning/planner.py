"""Content selection: the facts that the corpus's writers would mention, in their order."""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from model.system import Facts
from pipeline.english import values
from pipeline.english.extract import Found
from pipeline.english.facts import Description, Fact, describe
from pipeline.english.frames import Frame
from pipeline.format.input import Input

LEAST_RATE = 0.05
"""A relation is planned if the corpus mentions it this often, when an input has it."""
FEWEST, MOST = 4, 7
"""Relations in a plan, if the input has so many that are not details."""
LONGEST_LIST, CUT_LIST = 5, 4
"""A relation with more values than the first is said with as many as the second."""
PRIOR_WEIGHT = 20
"""How many inputs of a class it takes for their rate to count as much as all classes' does."""


class Habit(NamedTuple):
    """How a corpus's texts treat one relation."""

    inputs: int
    mentions: int
    offsets: int
    """The sum, over its mentions, of the characters before them."""


@dataclass(frozen=True)
class Planner:
    habits: dict[str, Habit] = field(default_factory=dict)
    """By a relation's name, and by that name with a class's noun. Empty before any training."""

    @classmethod
    def learn(cls, texts: Iterable[tuple[Description, list[Found]]]) -> "Planner":
        totals: dict[str, list[int]] = defaultdict(lambda: [0, 0, 0])
        for description, found in texts:
            starts = {each.phrase.fact.relation.name: each.spans[0][0] for each in found}
            for name in {fact.relation.name for fact in description.facts}:
                for key in (name, _with_class(name, description)):
                    totals[key][0] += 1
                    totals[key][1] += name in starts
                    totals[key][2] += starts.get(name, 0)
        return cls({key: Habit(*totals[key]) for key in sorted(totals) if totals[key][0] > 2})

    @classmethod
    def load(cls, path: Path) -> "Planner":
        return cls({key: Habit(*each) for key, each in json.loads(path.read_bytes()).items()})

    def plan(
        self, source: Input, facts: Facts, learnt: dict[str, list[Frame]] | None = None
    ) -> list[Description]:
        """The item with its chosen facts in order, then any other subject that has some chosen."""
        own = describe(source, source.item, learnt or {})
        # A few triples were picked by somebody, who wants them all said.
        is_small = not self.habits and len(source.triples) <= MOST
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
            Description(each.subject, sorted(some, key=lambda fact: self._position(fact, each)))
            for each, some in zip(subjects, chosen, strict=True)
            if some or each is own
        ]

    def _usual(self, description: Description) -> list[Fact]:
        ranked = self._ranked(description)
        wanted = [f for f in ranked if self._rate(f, description) >= LEAST_RATE]
        spare = [f for f in ranked if f not in wanted and not f.relation.is_detail]
        some = (wanted + spare)[: min(MOST, max(FEWEST, len(wanted)))]
        return [_shortened(fact) for fact in some or ranked[:2]]

    def _first(self, subjects: list[Description], count: int) -> list[list[Fact]]:
        """The `count` most telling values: a few of each relation before many of any."""
        ranked = [fact for description in subjects for fact in self._ranked(description)]
        pairs = [(n >= CUT_LIST, f, v) for f in ranked for n, v in enumerate(f.values)]
        taken = defaultdict(list)
        for _, fact, value in sorted(pairs, key=lambda pair: pair[0])[:count]:
            taken[fact].append(value)
        return [[f.only(taken[f]) for f in each.facts if f in taken] for each in subjects]

    def _ranked(self, description: Description) -> list[Fact]:
        return sorted(description.facts, key=lambda fact: -self._rate(fact, description))

    def _rate(self, fact: Fact, description: Description) -> float:
        """How often texts mention it. A relation that training never met is worth a mention."""
        rate = 0.0 if fact.relation.is_detail else 2 * LEAST_RATE
        for key in (fact.relation.name, _with_class(fact.relation.name, description)):
            if habit := self.habits.get(key):
                rate = (habit.mentions + PRIOR_WEIGHT * rate) / (habit.inputs + PRIOR_WEIGHT)
        return rate

    def _position(self, fact: Fact, description: Description) -> tuple[bool, float]:
        for key in (_with_class(fact.relation.name, description), fact.relation.name):
            habit = self.habits.get(key)
            if habit and habit.mentions >= PRIOR_WEIGHT // 2:
                return False, habit.offsets / habit.mentions
        return True, fact.relation.rank


def _with_class(relation: str, description: Description) -> str:
    nouns = description.subject.nouns
    return f"{relation} of a {nouns[0].text if nouns else 'thing'}"


def _shortened(fact: Fact) -> Fact:
    """Of several dates or amounts, which disagree, the first. Of a long list, its start."""
    if fact.values[0].kind != values.NAME:
        return fact.only(fact.values[:1])
    if fact.relation.name in ("birth place", "death place"):
        return fact.only([*{value.level: value for value in reversed(fact.values)}.values()])
    if fact.relation.name == "genre":
        return fact.only(fact.values[:2])
    return fact.only(fact.values[:CUT_LIST]) if len(fact.values) > LONGEST_LIST else fact
