"""What every system implements, and what it hands back. See docs/systems.md."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Literal

import pyarrow as pa

from pipeline.errors import TriplepointError
from pipeline.format.corpus import CorpusFolder, Manifest
from pipeline.format.slots import Lexicon
from pipeline.format.tokens import detokenise
from pipeline.format.traits import Traits
from pipeline.languages import ENGLISH

PRESETS = ("default", "paper", "small")

Facts = int | Literal["all"] | None
"""How many facts a summary should say. None leaves that to the planner."""


@dataclass(frozen=True)
class Word:
    """One generated token, and where it came from."""

    token: str
    """As the system wrote it, such as `[ext_10]`."""
    text: str
    slot: int | None = None
    """The copied entry of the row's `slots`, from 1."""
    triple: int | None = None
    """The row's triple that it realises, from 1."""
    p_gen: float | None = None
    """Eq. 11. Like `attention`, it is set only in a trace, by a system that has it."""
    attention: list[float] | None = None
    """Eq. 5: one weight for each of the row's triples."""


@dataclass(frozen=True)
class Generation:
    text: str
    words: list[Word]
    said: list[int]
    """The row's triples that the text states, from 1."""
    sentences: int = 0
    """How many a system that checks its sentences wrote. Other systems do not count them."""
    fallbacks: int = 0
    """How many of those `plain` wrote in its place."""

    @classmethod
    def of(cls, words: list[Word], language: str = ENGLISH) -> "Generation":
        """The text of these words, which is taken to state each triple that it copies from."""
        said = sorted({word.triple for word in words if word.triple})
        return cls(detokenise((word.text for word in words), language), words, said)

    @property
    def tokens(self) -> list[str]:
        return [word.token for word in self.words]


@dataclass(frozen=True)
class Outcome:
    """What a finished training reports. A system without epochs leaves all of it out."""

    epochs: int = 0
    seconds: float | None = None
    """Over all sittings. None means that there was one, which the caller has timed."""
    validation_loss: float | None = None
    """Of the best weights, in nats a token."""


class System(ABC):
    """A way to write summaries, whose files lie in the run folder `folder`."""

    reads_any_predicate: ClassVar[bool] = False
    """Whether it can use a triple whose predicate was rare in training, or absent."""
    plans: ClassVar[bool] = False
    """Whether it chooses its facts itself, from any number of triples. It then has `describe`."""

    def __init__(
        self,
        folder: Path,
        lexicon: Lexicon,
        settings: Mapping[str, Any],
        device: str,
        traits: Traits,
    ) -> None:
        self.folder, self.lexicon, self.raw_settings, self.device = (
            folder,
            lexicon,
            settings,
            device,
        )
        self.traits = traits
        """Of the corpus that it learns from."""

    @classmethod
    def choose_settings(
        cls, preset: str, corpus: Manifest, changes: Mapping[str, Any]
    ) -> dict[str, Any]:
        """The settings that the run records, as JSON. `changes` holds the user's own."""
        if unknown := sorted(changes.keys() - {"seed", "epochs"}):
            raise TriplepointError(f"This system has no setting {unknown[0]!r}. Leave it out.")
        return {"seed": changes.get("seed", 0)}

    @abstractmethod
    def train(self, corpus: CorpusFolder) -> Outcome:
        """Write the system's files. After an interruption it is called again on the same folder."""

    @abstractmethod
    def load(self) -> None:
        """Read what `train` wrote."""

    @abstractmethod
    def generate(self, rows: pa.Table, beam: int, seed: int, trace: bool) -> list[Generation]:
        """A summary for each row. `rows` has the INPUT_COLUMNS, slotted with `self.lexicon`."""

    def describe(
        self, rows: pa.Table, beam: int, seed: int, trace: bool, facts: Facts
    ) -> list[Generation]:
        """As `generate`, with the user's choice of how many facts to say."""
        if facts is not None:
            raise TriplepointError(
                "This run's system has no planner, so it cannot be told how many facts to say. "
                "Leave out --facts, or use `plain` or a `grounded` run."
            )
        return self.generate(rows, beam, seed, trace)
