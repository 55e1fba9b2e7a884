"""The stages of a DBpedia corpus, as Luigi tasks.

Parse (each dump) -> Join -> Names -> Link (each shard) -> Count (each shard)
                                      -> Learn -> Align (each shard)
"""

import json
import time
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

import luigi
import pandas  # noqa: F401  Arrow loads it on first use; once here spares every forked worker.

from pipeline.build import articles
from pipeline.build.align import align_shard
from pipeline.build.learn import Findings, count_shard, learn_lexicon
from pipeline.format.corpus import LEXICON
from pipeline.format.slots import Lexicon
from pipeline.runtime import cache, progress
from pipeline.sources.dbpedia.dumps.ontology import parse_ontology
from pipeline.sources.dbpedia.dumps.parse import parse_dump
from pipeline.sources.dbpedia.graph.build import SOURCES, build_graph
from pipeline.sources.dbpedia.graph.store import Graph, Shard
from pipeline.sources.dbpedia.linking.dictionary import Dictionary, build_dictionary
from pipeline.sources.dbpedia.linking.link import ShardLinker
from pipeline.sources.dbpedia.spotlight import Spotlight
from pipeline.text.words import tokenizer
from pipeline.workflow.base import Stage
from pipeline.workflow.downloads import discarding_if_bad

_STARTED = time.time()


@dataclass(frozen=True)
class Recipe:
    """All that a build was asked for. It travels with each task, so any start method works."""

    files: tuple[tuple[str, str, str], ...]
    """Each dump's name, path and SHA-256."""
    biographies: bool
    paper: bool
    limit: int | None
    q: int | None
    spotlight: Spotlight | None


class RecipeParameter(luigi.Parameter[Recipe]):
    def serialize(self, x: Recipe) -> str:
        return json.dumps(asdict(x))

    def parse(self, x: str) -> Recipe:
        fields = json.loads(x)
        if spotlight := fields["spotlight"]:
            fields["spotlight"] = Spotlight(**spotlight | {"urls": tuple(spotlight["urls"])})
        return Recipe(**fields | {"files": tuple(map(tuple, fields["files"]))})


class DumpStage(Stage):
    recipe = RecipeParameter()


class Parse(DumpStage):
    dump = luigi.Parameter()

    @cached_property
    def file(self) -> tuple[Path | None, str | None]:
        found = {name: (Path(path), sha256) for name, path, sha256 in self.recipe.files}
        return found.get(self.dump, (None, None))

    @property
    def priority(self) -> int:  # type: ignore[override]
        return int(self.dump == "long_abstracts")  # the longest job starts first

    def settings(self) -> object:
        return self.dump, self.file[1]

    def write(self, out: Path) -> None:
        path = self.file[0]
        with discarding_if_bad(path, self.cache):
            if path and self.dump == "ontology":
                parse_ontology(path, out)
            else:
                parse_dump(self.dump, path, out)


class Join(DumpStage):
    def requires(self) -> dict[str, Parse]:
        return {name: self.clone(Parse, dump=name) for name in SOURCES}

    def write(self, out: Path) -> None:
        build_graph({name: stage.folder for name, stage in self.requires().items()}, out)

    @cached_property
    def shards(self) -> list[Shard]:
        return Graph(self.folder).shards(self.recipe.limit, self.recipe.biographies)


class Names(DumpStage):
    def requires(self) -> list[Stage]:
        return [self.clone(Join), self.clone(Parse, dump="anchor_text")]

    def write(self, out: Path) -> None:
        graph, anchors = (stage.folder for stage in self.requires())
        build_dictionary(graph, anchors, out)


class ShardStage(DumpStage):
    number = luigi.IntParameter()

    @property
    def shard(self) -> Shard:
        return self.clone(Join).shards[self.number]

    @property
    def is_wanted(self) -> bool:
        return self.shard.people or not self.recipe.biographies

    def graph(self) -> Graph:
        return Graph(self.clone(Join).folder)

    def articles(self) -> articles.Articles:
        if self.is_wanted:
            return articles.linked(self.graph(), self.shard, self.clone(Link).folder)
        others = articles.unlinked(self.graph(), self.shard, dropped="not_a_biography")
        return articles.Articles(list(others.values()), {})

    def siblings(self) -> list["ShardStage"]:
        return [self.clone(number=number) for number in range(len(self.clone(Join).shards))]

    def on_success(self) -> None:
        """Report the whole stage's progress, as the cache shows it: other hosts may be helping."""
        sizes = {s.folder: s.shard.stop - s.shard.start for s in self.siblings() if s.is_wanted}
        times = {folder: folder.stat().st_mtime for folder in sizes if folder.exists()}
        fresh = [folder for folder, time in times.items() if time > _STARTED]
        inputs = [s.folder.stat().st_mtime for s in luigi.task.flatten(self.requires()[0])]
        if fresh and self.is_wanted and len(sizes) > 1:
            rate = sum(map(sizes.__getitem__, fresh)) / (time.time() - max(_STARTED, *inputs))
            done = sum(map(sizes.__getitem__, times))
            progress.report(self.task_family, done, sum(sizes.values()), rate, "articles")


class Link(ShardStage):
    def requires(self) -> list[Stage]:
        return [self.clone(Names)]

    def settings(self) -> object:
        spotlight = self.recipe.spotlight
        return self.shard, spotlight and (
            spotlight.confidence,
            spotlight.support,
            self.recipe.paper,
        )

    def write(self, out: Path) -> None:
        linker = ShardLinker(self.graph(), Dictionary(self.clone(Names).folder), self.shard)
        if spotlight := self.recipe.spotlight:
            answers = cache.folder(self.cache, "spotlight")
            linker.write(linker.spotlight(spotlight, answers, self.recipe.paper), out)
        else:
            linker.write(linker.builtin(), out)


class Count(ShardStage):
    def requires(self) -> list[Stage]:
        return [self.clone(Names), self.clone(Link)]

    def settings(self) -> object:
        return self.recipe.paper

    def write(self, out: Path) -> None:
        count_shard(self.articles(), self.recipe.paper, out)


class Learn(DumpStage):
    def requires(self) -> list[ShardStage]:
        return [count for count in self.clone(Count, number=0).siblings() if count.is_wanted]

    def settings(self) -> object:
        return self.recipe.q

    def write(self, out: Path) -> None:
        shards = [count.folder for count in self.requires()]
        classes = Graph(self.clone(Join).folder).classes
        learn_lexicon(shards, out, paper=self.recipe.paper, q=self.recipe.q, classes=classes)


class Align(ShardStage):
    def requires(self) -> list[Stage]:
        return [self.clone(Learn), *([self.clone(Link)] if self.is_wanted else [])]

    def settings(self) -> object:
        return self.shard

    def write(self, out: Path) -> None:
        learnt = self.clone(Learn).folder
        lexicon, e_min = Lexicon.load(learnt / LEXICON), Findings.load(learnt).e_min
        align_shard(self.articles(), lexicon, e_min, out)


@Align.event_handler(luigi.Event.DEPENDENCY_DISCOVERED)
def _load_spacy(task: Align, dependency: Stage) -> None:
    """Luigi's parent process calls this as it schedules, so its workers need not each import."""
    tokenizer()
