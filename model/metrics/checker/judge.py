"""The checker: two small logistic regressions over an NLI model's odds and the alignment."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from model.backbones import require_extra
from model.inputs.triple_labels import Labels
from model.metrics.checker.alignment import Alignment
from model.metrics.checker.questions import Question, about_sentence, about_triple
from model.metrics.checker.values import restated
from pipeline.errors import TriplepointError
from pipeline.runtime.progress import Progress, say

MODEL = "cross-encoder/nli-deberta-v3-xsmall"
TEXTS_AT_ONCE = 256
MOST_TRIPLES, LONGEST_TEXT = 1000, 20_000

# `python -m benchmarks.fit_checker` prints these. In order: the intercept, the log odds of
# entailment, and the question's own features.
TRIPLE_WEIGHTS = (-2.937, 0.987, 1.404, 1.438)
SENTENCE_WEIGHTS = (-0.162, 0.896, -0.424, -0.788)
WRONG_NUMBER = 0.25
"""The most that a probability can be where a number is wrong: to the model, 5,251 is 5,250."""

Pair = tuple[Sequence[Labels], str]
"""Triples and a text."""
Odds = Callable[[Sequence[tuple[str, str]]], np.ndarray]


@dataclass(frozen=True)
class Verdict:
    triple: Labels
    said: bool
    probability: float


@dataclass(frozen=True)
class Span:
    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Judgement:
    coverage: float
    """How much of the triples the text says: the mean of their probabilities."""
    support: float
    """How much of the text the triples bear out: its sentences' probabilities, by their length."""
    score: float
    """The geometric mean of the two."""
    triples: list[Verdict]
    unsupported: list[Span]


@dataclass(frozen=True)
class Checker:
    entailment: Odds

    @classmethod
    def load(cls, model: str | None = None, device: str = "auto") -> "Checker":
        """`model` is an NLI model's name on Hugging Face, or its folder."""
        require_extra("The checker")
        from model.metrics.checker.adapter import adapt
        from model.metrics.checker.entailment import Entailment

        entailment = Entailment(model or MODEL, device)
        if not adapt(entailment.model):
            say(f"The checker's adapter does not fit {model or MODEL}, which will judge worse.")
        return cls(entailment)

    def judge(self, pairs: Sequence[Pair]) -> list[Judgement]:
        for number, (triples, text) in enumerate(pairs, 1):
            if not 0 < len(triples) <= MOST_TRIPLES or len(text) > LONGEST_TEXT:
                raise TriplepointError(
                    f"Text {number} has {len(triples):,} triples and {len(text):,} characters. The "
                    f"checker takes 1 to {MOST_TRIPLES:,} triples and up to {LONGEST_TEXT:,} "
                    "characters. Split it, or leave it out."
                )
        progress = Progress("Checking", len(pairs), "texts")
        judgements: list[Judgement] = []
        for start in range(0, len(pairs), TEXTS_AT_ONCE):
            cases = [Case(*pair) for pair in pairs[start : start + TEXTS_AT_ONCE]]
            rows = self.features([question for case in cases for question in case.questions])
            ends = np.cumsum([len(case.questions) for case in cases])
            judgements += map(Case.judgement, cases, np.split(rows, ends[:-1]))
            progress.advance(len(cases))
        return judgements

    def features(self, questions: Sequence[Question]) -> np.ndarray:
        """A row for each question, in the order of the weights."""
        odds = self.entailment([(q.premise, q.hypothesis) for q in questions])
        rows = [(1, own, *q.features) for own, q in zip(odds, questions, strict=True)]
        return np.array(rows, float).reshape(-1, len(TRIPLE_WEIGHTS))


class Case:
    """One text with its triples. It has a question for each triple, then for each sentence."""

    def __init__(self, triples: Sequence[Labels], text: str) -> None:
        self.triples = triples
        triples = [restated(triple, text) for triple in triples]
        self.values = [value for _, _, value in triples]
        self.alignment = Alignment(triples, text)
        self.sentences = self.alignment.sentences()
        self.questions = [
            *(about_triple(t, self.alignment, self.sentences) for t in triples if self.sentences),
            *(about_sentence(places, triples, self.alignment) for places in self.sentences),
        ]

    def judgement(self, features: np.ndarray) -> Judgement:
        if not self.sentences:
            return Judgement(0, 0, 0, [Verdict(triple, False, 0) for triple in self.triples], [])
        said_at_most, supported_at_most = self._ceilings()
        count = len(self.triples)
        said = _sigmoid(features[:count] @ TRIPLE_WEIGHTS).clip(max=said_at_most).tolist()
        supported = _sigmoid(features[count:] @ SENTENCE_WEIGHTS).clip(max=supported_at_most)
        coverage = sum(said) / len(said)
        support = float(np.average(supported, weights=list(map(len, self.sentences))))
        verdicts = [Verdict(t, p >= 0.5, p) for t, p in zip(self.triples, said, strict=True)]
        doubted = (s for s, p in zip(self.sentences, supported, strict=True) if p < 0.5)
        spans = [span for sentence in doubted for span in self._blamed(sentence)]
        return Judgement(coverage, support, (coverage * support) ** 0.5, verdicts, spans)

    def _ceilings(self) -> tuple[np.ndarray, np.ndarray]:
        """For the triples and the sentences. Low where the text has one number for another."""
        stray = list(map(self.alignment.has_stray_number, self.sentences))
        lacking = [
            any(stray) and any(map(str.isdigit, value)) and self.alignment.share_named(value) < 1
            for value in self.values
        ]
        return np.where(lacking, WRONG_NUMBER, 1), np.where(stray, WRONG_NUMBER, 1)

    def _blamed(self, sentence: range) -> list[Span]:
        """The runs of words that the input lacks. With none, the whole sentence is at fault."""
        alignment, strays = self.alignment, set(self.alignment.strays)
        runs = [list(run) for stray, run in groupby(sentence, strays.__contains__) if stray]
        named = [run for run in runs if any(map(alignment.is_name_or_number, run))]
        places = [range(run[0], run[-1] + 1) for run in named or runs] or [sentence]
        spans = map(alignment.span, places)
        return [Span(start, end, alignment.text[start:end]) for start, end in spans]


def _sigmoid(logits: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-logits))
