"""The stages that every corpus goes through, as Luigi tasks, and what they need from a source.

a source's own stages -> its shards of articles -> Count (each shard) -> Learn -> Align (each shard)
"""

import json
import time
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, ClassVar

import luigi
import pandas  # noqa: F401  Arrow loads it on first use; once here spares every forked worker.

from pipeline.build.align import align_shard
from pipeline.build.articles import Articles
from pipeline.build.learn import Findings, count_shard, learn_lexicon, learnt_traits
from pipeline.format.corpus import LEXICON
from pipeline.format.slots import Lexicon
from pipeline.format.traits import Traits
from pipeline.runtime import progress
from pipeline.text.words import tokenizer
from pipeline.workflow.base import Stage

_STARTED = time.time()


@dataclass(frozen=True, kw_only=True)
class Source:
    """All that a build was asked for. It travels with each task, so any start method works.

    A subclass adds fields that JSON can hold, with tuples for lists.
    """

    traits: Traits
    q: int | None
    paper: bool = False

    measures_completeness: ClassVar[bool] = False
    """Whether the texts decide `complete_texts`, whatever `traits` says."""
    whole_inputs: ClassVar[bool] = False
    """Whether every input keeps all its triples, in place of Eq. 13."""
    kinds: ClassVar[dict[str, type["Source"]]] = {}

    def __init_subclass__(cls) -> None:
        Source.kinds[cls.__name__] = cls

    def first_stage(self, cache: Path) -> Stage:
        """The stage after which the shards are known."""
        raise NotImplementedError

    def shards(self, cache: Path) -> list["ArticleStage"]:
        raise NotImplementedError

    def classes(self, cache: Path) -> Mapping[str, int]:
        """Each class's depth in the ontology."""
        return {}


class SourceParameter(luigi.Parameter[Any]):
    def serialize(self, x: Source) -> str:
        return json.dumps([type(x).__name__, asdict(x)])

    def parse(self, x: str) -> Source:
        kind, fields = json.loads(x)
        fields = {name: _with_tuples(value) for name, value in fields.items()}
        return Source.kinds[kind](traits=Traits(**fields.pop("traits")), **fields)


def _with_tuples(value: Any) -> Any:
    return tuple(map(_with_tuples, value)) if isinstance(value, list) else value


class SourceStage(Stage):
    source = SourceParameter()


class ShardStage(SourceStage):
    number = luigi.IntParameter()

    @property
    def shard(self) -> "ArticleStage":
        return self.source.shards(self.cache)[self.number]

    def siblings(self) -> list[Any]:
        return [self.clone(number=shard.number) for shard in self.source.shards(self.cache)]

    def on_success(self) -> None:
        """Report the whole stage's progress, as the cache shows it: other hosts may be helping."""
        shards = [shard for shard in self.source.shards(self.cache) if shard.size]
        sizes = {self.clone(number=shard.number).folder: shard.size for shard in shards}
        times = {folder: folder.stat().st_mtime for folder in sizes if folder.exists()}
        fresh = [folder for folder, time in times.items() if time > _STARTED]
        if fresh and self.folder in sizes and len(sizes) > 1:
            started = max(_STARTED, self.requires()[0].folder.stat().st_mtime)
            rate = sum(map(sizes.__getitem__, fresh)) / (time.time() - started)
            done = sum(map(sizes.__getitem__, times))
            progress.report(self.task_family, done, sum(sizes.values()), rate, "articles")


class ArticleStage(ShardStage):
    """A source's last stage. Once it has run, it can give one shard's articles."""

    @property
    def size(self) -> int:
        """The articles to work on: 0 if the source drops them all unread."""
        raise NotImplementedError

    def articles(self) -> Articles:
        raise NotImplementedError


class Count(ShardStage):
    def requires(self) -> list[Stage]:
        return [self.source.first_stage(self.cache), self.shard]

    def settings(self) -> object:
        return self.source.paper, self.source.traits.incoming, self.source.traits.language

    def write(self, out: Path) -> None:
        count_shard(self.shard.articles(), self.source.paper, self.source.traits.language, out)


class Learn(SourceStage):
    def requires(self) -> list[Count]:
        shards = self.source.shards(self.cache)
        return [self.clone(Count, number=shard.number) for shard in shards if shard.size]

    def settings(self) -> object:
        return self.source.q, asdict(self.source.traits)

    def write(self, out: Path) -> None:
        source = self.source
        learn_lexicon(
            [count.folder for count in self.requires()],
            out,
            source.traits,
            paper=source.paper,
            q=source.q,
            classes=source.classes(self.cache),
            whole_inputs=source.whole_inputs,
            measure_completeness=source.measures_completeness,
        )


class Align(ShardStage):
    def requires(self) -> list[Stage]:
        return [self.clone(Learn), self.shard]

    def write(self, out: Path) -> None:
        learnt = self.clone(Learn).folder
        lexicon, e_min = Lexicon.load(learnt / LEXICON), Findings.load(learnt).e_min
        align_shard(self.shard.articles(), lexicon, learnt_traits(learnt), e_min, out)


@Align.event_handler(luigi.Event.DEPENDENCY_DISCOVERED)
def _load_spacy(task: Align, dependency: Stage) -> None:
    """Luigi's parent process calls this as it schedules, so its workers need not each import."""
    tokenizer(task.source.traits.language)
