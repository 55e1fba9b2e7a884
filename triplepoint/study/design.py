"""What a study asks: its inputs, each system's frozen texts, and the questions made from them."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from functools import cached_property
from pathlib import Path

from pipeline.errors import TriplepointError
from triplepoint.inspection.facts import Fact

FORMAT_VERSION = 1
DESIGN = "study.json"
REFERENCES = "(references)"
"""Stands for the corpus's own texts, which are judged like a system's but not ranked."""

Answer = list[int]
"""A rank from 1 for each text of a fluency question. Otherwise 1 or 0 for each fact or word."""


class Task(StrEnum):
    FLUENCY = "fluency"
    COVERAGE = "coverage"
    CONTRADICTION = "contradiction"
    UNSUPPORTED = "unsupported"


@dataclass(frozen=True)
class Question:
    """All that a rater sees of a question. Systems that wrote the same text share one."""

    task: Task
    texts: Sequence[str]
    """Several to rank, or one to judge against the facts."""
    facts: Sequence[Fact] = ()
    input: int | None = None
    """Its place among the study's inputs. A gold question has none."""

    @cached_property
    def id(self) -> str:
        """It gives away neither the system nor whether the question is gold."""
        content = json.dumps([self.task, self.texts, self.facts, self.input])
        return "q" + hashlib.sha256(content.encode()).hexdigest()[:12]

    @property
    def words(self) -> list[str]:
        return self.texts[0].split()

    @property
    def size(self) -> int:
        """How many values an answer has."""
        if self.task == Task.FLUENCY:
            return len(self.texts)
        return len(self.words if self.task == Task.UNSUPPORTED else self.facts)

    def accepts(self, answer: object, partial: bool = False) -> bool:
        """Whether `answer` has the right form. A partial one holds None where it is undecided."""
        if not isinstance(answer, list) or len(answer) != self.size:
            return False
        given = [value for value in answer if not (partial and value is None)]
        if not all(type(value) is int for value in given):
            return False
        if self.task == Task.FLUENCY:
            return len(set(given) & set(range(1, self.size + 1))) == len(given)
        return set(given) <= {0, 1}


@dataclass(frozen=True)
class StudyInput:
    item: str
    row: int
    """In the corpus's test split, from 0."""
    type: str | None
    facts: list[Fact]
    classes: list[Fact]
    """The entities' classes. They are part of an input, so they support words too."""
    texts: dict[str, str]
    """By system."""


@dataclass(frozen=True)
class Study:
    """One that holds only imported ratings has no inputs."""

    corpus: str | None = None
    corpus_fingerprint: str | None = None
    systems: list[str] = field(default_factory=list)
    tasks: list[Task] = field(default_factory=list)
    raters: int = 0
    """How many are to answer each question."""
    inputs: list[StudyInput] = field(default_factory=list)
    format_version: int = FORMAT_VERSION

    @cached_property
    def questions(self) -> dict[str, Question]:
        """By id."""
        asked = (
            question
            for task in self.tasks
            for number in range(len(self.inputs))
            for _, question in self.questions_on(task, number)
        )
        least = dict.fromkeys(Task, 1) | {Task.FLUENCY: 2}
        return {q.id: q for q in asked if q.size >= least[q.task]}

    def questions_on(self, task: Task, number: int) -> Iterator[tuple[str, Question]]:
        """Each system, with the question that judges its text for input `number`."""
        input_ = self.inputs[number]
        if task == Task.FLUENCY:
            texts = sorted({input_.texts[system] for system in self.systems}, key=_scrambled)
            yield from ((system, Question(task, texts, (), number)) for system in self.systems)
        else:
            facts = input_.facts + (input_.classes if task == Task.UNSUPPORTED else [])
            for system, text in input_.texts.items():
                yield system, Question(task, [text], facts, number)

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        text = json.dumps(asdict(self), indent=1, ensure_ascii=False)
        (folder / DESIGN).write_text(text + "\n", "utf-8")

    @classmethod
    def load(cls, folder: Path) -> "Study":
        if not (folder / DESIGN).is_file():
            raise TriplepointError(
                f"{folder} is not a study: it has no {DESIGN}. Make one with "
                "`triplepoint study new STUDY CORPUS --systems RUN,RUN`."
            )
        try:
            fields = json.loads((folder / DESIGN).read_bytes())
            if fields["format_version"] > FORMAT_VERSION:
                raise TriplepointError(f"{folder} has a newer study format. Upgrade Triplepoint.")
            inputs = [StudyInput(**input_) for input_ in fields["inputs"]]
            return cls(**fields | {"inputs": inputs, "tasks": list(map(Task, fields["tasks"]))})
        except (ValueError, KeyError, TypeError) as error:
            raise TriplepointError(
                f"{folder / DESIGN} is damaged ({error!r}). Restore it from a copy."
            ) from error


def check_unused(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        holds = "already holds a study" if (folder / DESIGN).exists() else "exists and is in use"
        raise TriplepointError(f"{folder} {holds}. Choose a new or empty folder.")


def _scrambled(text: str) -> bytes:
    """A sort key that puts texts in an order unrelated to their systems."""
    return hashlib.sha256(text.encode()).digest()
