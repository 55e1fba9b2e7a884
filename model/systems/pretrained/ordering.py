"""The order in which to say a set of facts, learnt from the order in a corpus's texts.

A log-linear model picks the next fact among those that are left. It knows predicates by name, and
by how a fact links to those before it, which holds for predicates that it has never met.
"""

import json
import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from math import exp, log
from pathlib import Path

from model.inputs.triple_labels import Labels

EPOCHS, RATE = 2, 0.05
MOST_FACTS = 10
"""A longer list teaches nothing and keeps its own order: the work grows with its cube."""


@dataclass(frozen=True)
class Ordering:
    weights: dict[str, float] = field(default_factory=dict)

    @classmethod
    def learn(cls, orders: Iterable[Sequence[Labels]]) -> "Ordering":
        model = cls()
        examples = [list(facts) for facts in orders if 1 < len(facts) <= MOST_FACTS]
        for epoch in range(EPOCHS):
            random.Random(epoch).shuffle(examples)
            for facts in examples:
                for done in range(len(facts) - 1):
                    model._update(facts[:done], facts[done:], RATE / (epoch + 1))
        return model

    @classmethod
    def load(cls, path: Path) -> "Ordering":
        return cls(json.loads(path.read_bytes()))

    def best(self, facts: Sequence[Labels], count: int) -> list[tuple[float, list[Labels]]]:
        """Up to `count` orders, the likeliest first, each with its log probability."""
        facts = list(dict.fromkeys(facts))
        if len(facts) > MOST_FACTS:
            return [(0, facts)]
        beam: list[tuple[float, list[Labels]]] = [(0, [])]
        for _ in facts:
            longer = []
            for score, said in beam:
                left = [fact for fact in facts if fact not in said]
                chances = self._chances(_features(said, left))
                longer += [(score + log(p), [*said, f]) for f, p in zip(left, chances, strict=True)]
            beam = sorted(longer, key=lambda each: -each[0])[: max(count, 4)]
        return beam[:count]

    def _chances(self, choices: list[list[str]]) -> list[float]:
        odds = [exp(sum(self.weights.get(name, 0) for name in names)) for names in choices]
        total = sum(odds)
        return [each / total for each in odds]

    def _update(self, said: list[Labels], left: list[Labels], rate: float) -> None:
        """One step of gradient ascent on the likelihood that `left[0]` comes next."""
        choices = _features(said, left)
        for place, (names, chance) in enumerate(zip(choices, self._chances(choices), strict=True)):
            for name in names:
                self.weights[name] = self.weights.get(name, 0) + rate * ((place == 0) - chance)


def _features(said: list[Labels], left: list[Labels]) -> list[list[str]]:
    """For each fact that could come next."""
    last = said[-1] if said else ("", "", "")
    named = {term for subject, _, object_ in said for term in (subject, object_)}
    choices = []
    for fact in left:
        subject, predicate, object_ = fact
        others = [other for other in left if other is not fact]
        link = (
            not said,
            subject == last[0],
            subject == last[2],
            subject in named,
            any(subject == other[2] for other in others),
        )
        kind = "".join(str(int(each)) for each in link)
        leads_on = any(object_ == other[0] for other in others)
        choices.append(
            [
                f"link {kind}",
                f"link {kind} {leads_on}",
                f"link {kind} {any(other[0] == last[2] for other in others)} waits",
                f"repeats {predicate == last[1]} {object_ == last[2]}",
                f"{last[1]}\tthen\t{predicate}",
                f"{last[1].partition(' ')[0] == predicate.partition(' ')[0]} alike",
                *(f"word {word} {not said}" for word in predicate.split()),
                *(f"{predicate}\tbefore\t{other[1]}" for other in others),
            ]
        )
    return choices
