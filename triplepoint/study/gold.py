"""Gold questions, whose answers are known: reading the researcher's file, and marking."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pipeline.errors import TriplepointError
from triplepoint.inspection.facts import Fact
from triplepoint.study.design import Answer, Question, Task

GOLD = "gold.json"
SEPARATOR = " | "
FACT_LISTS = {
    Task.COVERAGE: ("present", "absent"),
    Task.CONTRADICTION: ("contradicted", "not_contradicted"),
}
HINTS = {
    Task.FLUENCY: "One text is in good order, and one is a jumble of words. Read them all again.",
    Task.COVERAGE: "Look for each fact in the text. It is present only if the text tells you it.",
    Task.CONTRADICTION: (
        "A fact is contradicted if the text gives another name, date or number for it. "
        "A fact that the text leaves out is not contradicted."
    ),
    Task.UNSUPPORTED: "Part of this text is backed by no fact. Mark that part, and no more.",
}
_MARKED = re.compile(r"\[\[(.+?)\]\]")


@dataclass(frozen=True)
class Gold:
    question: Question
    answer: Answer
    """For fluency, only the first and last ranks count."""
    hint: str
    """What a rater who fails it is told."""

    def passes(self, given: Answer) -> bool:
        """One slip is allowed among facts or words, as in the paper. Marking nothing fails."""
        pairs = list(zip(self.answer, given, strict=True))
        if self.question.task == Task.FLUENCY:
            return all(right == rank for right, rank in pairs if right in (1, len(pairs)))
        found = (1, 1) in pairs or 1 not in self.answer
        if self.question.task == Task.UNSUPPORTED:
            return found and pairs.count((0, 1)) <= 1
        return found and pairs.count((0, 1)) + pairs.count((1, 0)) <= 1

    @classmethod
    def of(cls, task: Task, fields: dict[str, Any]) -> "Gold":
        """From an entry of the file, whose order would give the answer away and so is changed."""
        hint = _text(fields.get("hint", HINTS[task]))
        if task == Task.FLUENCY:
            ranked = list(map(_text, _list(fields["best_to_worst"])))
            if len(set(ranked)) < max(2, len(ranked)):
                raise ValueError("it needs two or more texts that all differ")
            texts = sorted(ranked, key=lambda text: Question(task, [text]).id)
            return cls(Question(task, texts), [ranked.index(text) + 1 for text in texts], hint)
        if task == Task.UNSUPPORTED:
            parts = _MARKED.split(_text(fields["text"]))
            letters = [(letter, i % 2) for i, part in enumerate(parts) for letter in part]
            words = re.finditer(r"\S+", text := "".join(parts))
            answer = [max(mark for _, mark in letters[slice(*word.span())]) for word in words]
            return cls(Question(task, [text], _facts(fields["facts"])), answer, hint)
        marked, others = (_facts(fields[name]) for name in FACT_LISTS[task])
        if not (facts := sorted(marked + others, key=lambda fact: fact[1].lower())):
            raise ValueError("it has no fact")
        question = Question(task, [_text(fields["text"])], facts)
        return cls(question, [int(fact in marked) for fact in facts], hint)


def load_gold(folder: Path) -> dict[Task, list[Gold]]:
    path, where = folder / GOLD, ""
    gold: dict[Task, list[Gold]] = {task: [] for task in Task}
    try:
        for name, entries in dict(json.loads(path.read_bytes())).items():
            if name not in gold:
                where = ""
                raise ValueError(f"there is no task {name!r}")
            for number, fields in enumerate(_list(entries), 1):
                where = f", {name} question {number}"
                gold[name].append(Gold.of(Task(name), dict(fields)))
    except (ValueError, KeyError, TypeError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise TriplepointError(f"Cannot read {path}{where}: {cause}. Mend the file.") from error
    return gold


def _facts(lines: object) -> list[Fact]:
    facts = [[part.strip() for part in _text(line).split("|", 2)] for line in _list(lines)]
    if short := [fact for fact in facts if len(fact) < 3]:
        raise ValueError(f"{SEPARATOR.join(short[0])!r} is not 'subject | predicate | object'")
    return list(facts)


def _text(value: object) -> str:
    if not isinstance(value, str) or not value.strip():
        raise ValueError(f"{json.dumps(value)[:60]} is not a text")
    return value


def _list(value: object) -> list:
    if not isinstance(value, list):
        raise ValueError(f"{json.dumps(value)[:60]} is not a list")
    return value
