"""A system that counts what it needs in one pass, and keeps it in one JSON file."""

import gzip
import json
from abc import abstractmethod
from typing import Any

import pyarrow as pa

from model.system import Generation, Outcome, System, Word
from model.systems.webnlg.facts import TRAINING_COLUMNS, Facts
from pipeline.format.corpus import CorpusFolder
from pipeline.runtime.files import replacing
from pipeline.runtime.progress import Progress

LEARNT = "learnt.json.gz"


class CountedSystem(System):
    learnt: dict[str, Any]

    @abstractmethod
    def learn(self, examples: list[Facts], corpus: CorpusFolder) -> dict[str, Any]:
        """All that the run must keep, from the corpus's training examples."""

    @abstractmethod
    def write(self, facts: Facts, beam: int) -> list[Word]:
        """The text for an input that has at least one triple."""

    def train(self, corpus: CorpusFolder) -> Outcome:
        examples = Facts.all_of(corpus.read("train", TRAINING_COLUMNS))
        learnt = json.dumps(self.learn(examples, corpus)).encode()
        with replacing(self.folder / LEARNT) as partial:
            partial.write_bytes(gzip.compress(learnt, 1, mtime=0))
        return Outcome()

    def load(self) -> None:
        self.learnt = json.loads(gzip.decompress((self.folder / LEARNT).read_bytes()))

    def generate(self, rows: pa.Table, beam: int, seed: int, trace: bool) -> list[Generation]:
        progress, generations = Progress("Summarising", len(rows), "inputs"), []
        for facts in Facts.all_of(rows):
            generations.append(Generation.of(self.write(facts, beam) if facts.triples else []))
            progress.advance(1)
        return generations
