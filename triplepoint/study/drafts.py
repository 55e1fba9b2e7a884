"""Drafting gold questions: simple texts that are made from facts, so their answers are certain."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from pipeline.format.input import Input
from pipeline.format.literals import is_url_or_file
from triplepoint.inspection.facts import Fact, facts_of
from triplepoint.study.design import Study, Task
from triplepoint.study.gold import FACT_LISTS, HINTS, SEPARATOR

PER_TASK = 8
MOST_FACTS, FEWEST_FACTS = 6, 4
LONGEST_OBJECT = 60

_PREPOSITIONS = {"of", "by", "in", "to", "with", "at", "for", "from", "on", "as"}

Draft = dict[str, Any]


def draft_gold(
    study: Study, pool: list[tuple[Input, str]], chance: random.Random
) -> dict[Task, list[Draft]]:
    """The gold file's content. `pool` has inputs outside the study, with their human texts."""
    chance.shuffle(pool)
    clear = [_clear_facts(input_) for input_, _ in pool]
    objects = defaultdict(list)
    for _, predicate, object_ in (fact for facts in clear for fact in facts):
        objects[predicate].append(object_)
    usable = [facts for facts in clear if len(facts) >= FEWEST_FACTS]
    # An entity may well have a second team or location, but hardly a second birth date.
    numeric_first = sorted(usable, key=lambda facts: sum(map(_is_numeric, facts)) >= 2)[::-1]
    drafts: dict[Task, Iterable[Draft | None]] = {
        Task.FLUENCY: (_fluency(text, max(3, len(study.systems)), chance) for _, text in pool),
        Task.COVERAGE: (_coverage(facts, chance) for facts in usable),
        Task.CONTRADICTION: (_contradiction(facts, objects, chance) for facts in numeric_first),
        Task.UNSUPPORTED: (
            _unsupported(facts, chance) for facts in chance.sample(usable, len(usable))
        ),
    }
    return {
        task: [
            each | {"hint": HINTS[task]} for each in islice(filter(None, drafts[task]), PER_TASK)
        ]
        for task in study.tasks
    }


def _clear_facts(input_: Input) -> list[Fact]:
    """Facts about the item that share no predicate or word, so that none implies another."""
    own = [fact for fact in facts_of(input_) if fact[0] == input_.label]
    predicates = Counter(predicate for _, predicate, _ in own)
    clear, used = [], _stems(input_.label)
    for fact in own:
        words, object_ = _stems(fact[2]), fact[2]
        is_short = len(object_) <= LONGEST_OBJECT and not is_url_or_file(object_)
        is_plain = words and is_short and not re.search(r"[|\[\]]", "".join(fact))
        if predicates[fact[1]] == 1 and is_plain and not words & used:
            clear.append(fact)
            used |= words
    return clear[:MOST_FACTS]


def _fluency(text: str, size: int, chance: random.Random) -> Draft | None:
    """A human text, some with two words doubled, and its words in a jumble."""
    words = text.split()
    if not 12 <= len(words) <= 50:
        return None

    def stuttered() -> str:
        doubled = chance.sample(range(1, len(words) - 1), 2)
        return " ".join(f"{word} {word}" if i in doubled else word for i, word in enumerate(words))

    jumbled = " ".join(chance.sample(words, len(words)))
    texts = [" ".join(words), *(stuttered() for _ in range(size - 2)), jumbled]
    return {"best_to_worst": texts} if len(set(texts)) == size else None


def _coverage(facts: list[Fact], chance: random.Random) -> Draft:
    said = chance.sample(facts, len(facts) // 2)
    return _with_fact_lists(Task.COVERAGE, said, said, facts)


def _contradiction(
    facts: list[Fact], objects: dict[str, list[str]], chance: random.Random
) -> Draft | None:
    """Two facts get another entity's value. Dates and numbers make the clearest conflicts."""
    used = _stems(" ".join(part for fact in facts for part in fact))

    def falsified() -> Iterator[tuple[Fact, Fact]]:
        for fact in sorted(facts, key=_is_numeric, reverse=True):
            if others := [other for other in objects[fact[1]] if not _stems(other) & used]:
                yield fact, [*fact[:2], chance.choice(others)]

    if len(pairs := list(islice(falsified(), 2))) < 2:
        return None
    contradicted, said = [true for true, _ in pairs], [false for _, false in pairs]
    said.append(chance.choice([fact for fact in facts if fact not in contradicted]))
    return _with_fact_lists(Task.CONTRADICTION, chance.sample(said, 3), contradicted, facts)


def _unsupported(facts: list[Fact], chance: random.Random) -> Draft:
    """The text says three facts, of which one is then withheld."""
    said = chance.sample(facts, 3)
    withheld = chance.choice(said)
    text = " ".join(f"[[{_sentence(f)}]]" if f is withheld else _sentence(f) for f in said)
    return {"text": text, "facts": [SEPARATOR.join(f) for f in facts if f is not withheld]}


def _with_fact_lists(task: Task, said: list[Fact], marked: list[Fact], facts: list[Fact]) -> Draft:
    yes, no = FACT_LISTS[task]
    return {
        "text": " ".join(map(_sentence, said)),
        yes: [SEPARATOR.join(fact) for fact in facts if fact in marked],
        no: [SEPARATOR.join(fact) for fact in facts if fact not in marked],
    }


def _sentence(fact: Fact) -> str:
    subject, predicate, object_ = fact
    first, last = predicate.partition(" ")[0], predicate.rpartition(" ")[2]
    if first in ("is", "has", "was"):
        words = f"{subject} {predicate} {object_}"
    elif last in _PREPOSITIONS or predicate == "starring":
        words = f"{subject} is {predicate} {object_}"
    else:
        words = f"The {predicate} of {subject} is {object_}"
    return words.removesuffix(".") + "."


def _is_numeric(fact: Fact) -> bool:
    """Whether the object is a date or a number, unlike `U.S. Route 83`."""
    return fact[2][0].isdigit()


def _stems(text: str) -> set[str]:
    """Their first letters alone, so that `Italian` counts as `Italy`."""
    words = set(re.findall(r"\w+", text.lower())) - _PREPOSITIONS - {"the", "and"}
    return {word[:4] for word in words}
