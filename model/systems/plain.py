"""`plain`: each fact in its plainest English wording, by rule. See docs/plain.md."""

from collections.abc import Iterable, Sequence

from model.planning.check import Request
from model.planning.system import Candidate, PlannedSystem
from model.system import Outcome
from pipeline.english.facts import Fact
from pipeline.format.corpus import CorpusFolder


class Plain(PlannedSystem):
    """The fall-back of every planned system, on its own: it proposes nothing."""

    def train(self, corpus: CorpusFolder) -> Outcome:
        return Outcome()

    def load(self) -> None:
        pass

    def can_word(self, fact: Fact) -> bool:
        return False

    def candidates(
        self, requests: Sequence[Request], beam: int, seed: int, trace: bool
    ) -> list[Iterable[Candidate]]:
        return [() for _ in requests]
