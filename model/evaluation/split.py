"""The split that systems are scored on: its inputs, references and groups, and the counting."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.evaluation.outputs import read_outputs
from model.evaluation.webnlg import group_subsets
from model.inputs.evidence import Evidence, Wording
from model.inputs.triple_labels import labels_with_class
from model.metrics import overlap, recipes
from model.metrics.checker.judge import Checker
from model.metrics.faithfulness import blemishes, grounding
from model.metrics.faithfulness.slot_ranks import count_slot_ranks
from model.metrics.measures import Counts
from model.run import Run, is_untrained_system
from model.systems import registration
from pipeline.errors import TriplepointError
from pipeline.format.corpus import CorpusFolder
from pipeline.format.input import INPUT_COLUMNS, Input
from pipeline.names import shorten, without_bracket

RANDOM_DRAWS = 10

Draws = list[list[str]]
"""A system's text for each row, once or for each of several seeds."""


class Split:
    def __init__(self, corpus: str | Path, name: str = "test") -> None:
        self.corpus, self.name = CorpusFolder(corpus), name
        columns = [*INPUT_COLUMNS, "summary", "references", "biography", "seen", "subset"]
        self.rows = self.corpus.read(name, columns)
        if not len(self.rows):
            raise TriplepointError(
                f"The {name} split of {corpus} is empty. Choose another --split, or build a "
                "larger corpus."
            )
        self.traits = self.corpus.manifest.traits
        self.recipe = recipes.recipe_for(self.traits, masked=self.corpus.lexicon.paper)

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def references(self) -> list[list[str]]:
        rows = self.rows.select(["summary", "references"]).to_pylist()
        return [row["references"] or [row["summary"] or ""] for row in rows]

    def require_references(self) -> None:
        if bare := sum(not "".join(texts).strip() for texts in self.references):
            raise TriplepointError(
                f"{bare:,} of the {len(self):,} {self.name} inputs of {self.corpus.path} have no "
                "reference text to be scored against. Choose another --split, or build the corpus "
                "from data with references."
            )

    @cached_property
    def inputs(self) -> list[Input]:
        return Input.all_of(self.rows.select(INPUT_COLUMNS))

    @cached_property
    def groups(self) -> dict[str, dict[str, np.ndarray]]:
        """For each break-down, the rows of each of its groups."""
        if self.traits.complete_texts:
            marks = self.rows.select(["subset", "seen"]).to_pylist()
            subsets = group_subsets([mark["subset"] or mark["seen"] for mark in marks])
        else:
            people = self.rows["biography"].to_pylist()
            subsets = _group(["biographies" if person else "other" for person in people])
        classes = pc.coalesce(self.rows["category"], self.rows["type"]).to_pylist()
        by_class = _group([shorten(name or "no class") for name in classes])
        by_size = _group(pc.list_value_length(self.rows["triples"]).to_pylist())
        return {
            "subset": subsets,
            "class": dict(sorted(by_class.items(), key=lambda group: -len(group[1]))),
            "triples": by_size,
        }

    def outputs(self, source: Path, beam: int = 8, device: str = "auto") -> Draws:
        """The texts that a run folder generates, or that a file holds."""
        if not is_run(source):
            return [read_outputs(source, len(self))]
        run = Run.load(source, device)
        seeds = range(RANDOM_DRAWS if registration(run.system).draws_at_random else 1)
        drawn = (run.generate(self.rows, self.corpus.lexicon, beam, seed) for seed in seeds)
        return [[generation.text for generation in draw] for draw in drawn]

    def count(
        self, systems: Sequence[Draws], measures: Sequence[str], checker: Checker | None = None
    ) -> list[Counts]:
        """Each system's counts: the overlap `measures`, the automatic ones, and the checker's."""
        self.require_references()
        outputs = [texts for draws in systems for texts in draws]
        tables = list(map(_table, self.inputs)) if set(recipes.PARENT) & set(measures) else []
        overlaps = iter(
            overlap.count_overlap(outputs, self.references, self.recipe, measures, tables)
        )
        counted = []
        for draws in systems:
            own = list(islice(overlaps, len(draws)))
            counts = {kind: np.concatenate([draw[kind] for draw in own]) for kind in own[0]}
            counts |= self._count_automatic(list(zip(*draws, strict=True)), mean=False)
            if _is_lowercased(draws[0]):
                del counts["unsupported"], counts["slot_ranks"]  # both go by capitals
            if checker:
                counts["check"] = np.array([self._count_checked(checker, each) for each in draws])
            counted.append(counts)
        return counted

    def checker(self, device: str = "auto") -> Checker:
        if self.traits.language != "en":
            raise TriplepointError(
                f"The checker reads English, and {self.corpus.path} is in {self.traits.language}. "
                "Leave out --check."
            )
        return Checker.load(device=device)

    def count_references(self) -> Counts:
        """The automatic measures of the references themselves. An input's several count as one."""
        return self._count_automatic(self.references, mean=True)

    def _count_checked(self, checker: Checker, texts: list[str]) -> list[tuple[float, ...]]:
        pairs = list(zip(map(labels_with_class, self.inputs), texts, strict=True))
        return [(each.score, each.coverage, each.support, 1) for each in checker.judge(pairs)]

    @cached_property
    def _evidence(self) -> list[Evidence]:
        batches: list[pa.RecordBatch] = self.rows.select(INPUT_COLUMNS).to_batches(1000)
        return [
            Evidence.of(Input.of(row), self.corpus.lexicon)
            for b in batches
            for row in b.to_pylist()
        ]

    def _count_automatic(self, texts: Sequence[Sequence[str]], mean: bool) -> Counts:
        """`texts` has each row's draws, or with `mean`, any number of texts to average."""
        columns = defaultdict(list)
        for some, evidence in zip(texts, self._evidence, strict=True):
            judged = [self._judge(text, evidence) for text in some]
            for kind in judged[0]:
                each: Any = [counts[kind] for counts in judged]
                columns[kind].append([np.mean(each, 0)] if mean and len(each) > 1 else each)
        return {kind: np.array(rows, float).swapaxes(0, 1) for kind, rows in columns.items()}

    def _judge(self, text: str, evidence: Evidence) -> dict[str, Sequence[int]]:
        wording = Wording(text)
        named = evidence.named_in(wording)
        counts: dict[str, Sequence[int]] = {
            "expressed": grounding.count_expressed(named, evidence),
            "unsupported": grounding.count_unsupported(wording, evidence),
            "placeholder": blemishes.count_placeholder(wording, evidence),
            "repetition": blemishes.count_repetition(wording, evidence),
            "slot_ranks": count_slot_ranks(text, evidence, self.corpus.lexicon.q),
        }
        if self.traits.complete_texts:  # a summary is free to leave entities out
            counts["missing"] = grounding.count_missing(named, evidence)
        return counts


def is_run(source: Path) -> bool:
    """Whether it is a run's folder, or the name of a system that needs no training."""
    return source.is_dir() or (is_untrained_system(source) and not source.exists())


def _table(source: Input) -> list[str]:
    """The input as PARENT reads it."""
    return [f"{without_bracket(s)} {without_bracket(o)}" for s, _, o in labels_with_class(source)]


def _is_lowercased(texts: list[str]) -> bool:
    """Real lowercased submissions still have a stray capital here and there."""
    return sum(text.islower() for text in texts) > sum(text.lower() != text for text in texts)


def _group(keys: Sequence[Any]) -> dict[str, np.ndarray]:
    rows = defaultdict(list)
    for row, key in enumerate(keys):
        rows[key].append(row)
    return {str(key): np.array(rows[key]) for key in sorted(rows)}
