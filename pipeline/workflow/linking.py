"""The stages of a source that is a graph with descriptions.

the source's tables -> Join -> Names -> Link (each shard)
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import ClassVar

import luigi

from pipeline.build.articles import Articles
from pipeline.errors import TriplepointError
from pipeline.format.slots import Entity
from pipeline.runtime import cache
from pipeline.sources.dbpedia import articles
from pipeline.sources.dbpedia.graph.build import SOURCES, build_graph
from pipeline.sources.dbpedia.graph.store import SHARD_ARTICLES, JoinedGraph, Shard
from pipeline.sources.dbpedia.linking.dictionary import Dictionary, build_dictionary
from pipeline.sources.dbpedia.linking.link import ShardLinker
from pipeline.sources.dbpedia.spotlight import Spotlight
from pipeline.workflow.base import Stage
from pipeline.workflow.goal import SourceGoal
from pipeline.workflow.stages import ArticleStage, Source, SourceStage


@dataclass(frozen=True, kw_only=True)
class LinkedSource(Source):
    limit: int | None = None
    biographies: bool = False
    spotlight: tuple[tuple[str, ...], float, int] | None = None
    """The servers' URLs, the confidence and the support."""

    least_shard: ClassVar[int] = SHARD_ARTICLES
    """A smaller shard lets more workers share a small corpus."""

    def table(self, cache: Path, name: str) -> tuple[Stage, Path]:
        """The stage that writes the table of the dump `name`, and the folder that then holds it."""
        raise NotImplementedError

    def term_labels(self, cache: Path) -> Mapping[str, str]:
        """The labels of the predicates and classes whose IRIs do not spell them."""
        return {}

    def first_stage(self, cache: Path) -> Stage:
        return Names(cache, self)

    def shards(self, cache: Path) -> list[ArticleStage]:
        return Join(cache, self).links

    def classes(self, cache: Path) -> Mapping[str, int]:
        return JoinedGraph(Join(cache, self).folder).classes


class LinkedGoal(SourceGoal):
    limit = luigi.OptionalIntParameter(default=None, description="Use a sample of N articles")

    def check_options(self) -> None:
        super().check_options()
        if self.limit is not None and self.limit < 1:
            raise TriplepointError(f"--limit must be at least 1, not {self.limit}.")


class Join(SourceStage):
    def requires(self) -> list[Stage]:
        return list(dict.fromkeys(self.source.table(self.cache, name)[0] for name in SOURCES))

    def write(self, out: Path) -> None:
        build_graph({name: self.source.table(self.cache, name)[1] for name in SOURCES}, out)

    @cached_property
    def shards(self) -> list[Shard]:
        source = self.source
        shards = JoinedGraph(self.folder).shards(
            source.limit, source.biographies, source.least_shard
        )
        if self.source.biographies and not any(shard.people for shard in shards):
            raise TriplepointError("No article's class descends from dbo:Person. Check --dumps.")
        return shards

    @cached_property
    def links(self) -> list[ArticleStage]:
        return [self.clone(Link, number=number) for number in range(len(self.shards))]


class Names(SourceStage):
    def requires(self) -> list[Stage]:
        return [self.clone(Join), self.source.table(self.cache, "anchor_text")[0]]

    def write(self, out: Path) -> None:
        anchors = self.source.table(self.cache, "anchor_text")[1]
        build_dictionary(self.clone(Join).folder, anchors, out, self.source.traits.language)


class Link(ArticleStage):
    def requires(self) -> list[Stage]:
        return [self.clone(Names)]

    @property
    def span(self) -> Shard:
        return self.clone(Join).shards[self.number]

    @property
    def size(self) -> int:
        is_wanted = self.span.people or not self.source.biographies
        return self.span.stop - self.span.start if is_wanted else 0

    def process_resources(self) -> dict[str, int]:
        """Luigi runs one such task at a time, which is enough to keep every server busy."""
        return {"spotlight": 1} if self.source.spotlight else {}

    def settings(self) -> object:
        spotlight = self.source.spotlight
        return self.span, self.size, spotlight and (*spotlight[1:], self.source.paper)

    def write(self, out: Path) -> None:
        if not self.size:
            return
        graph = JoinedGraph(self.clone(Join).folder)
        linker = ShardLinker(graph, Dictionary(self.clone(Names).folder), self.span)
        if self.source.spotlight:
            urls, confidence, support = self.source.spotlight
            server = Spotlight(urls, confidence, support, self.source.traits.language)
            answers = cache.folder(self.cache, "spotlight")
            linker.write(linker.spotlight(server, answers, self.source.paper), out)
        else:
            linker.write(linker.builtin(self.source.traits.language), out)

    def articles(self) -> Articles:
        graph = JoinedGraph(self.clone(Join).folder)
        if not self.size:
            others = articles.unlinked(graph, self.span, "not_a_biography")
            return Articles(list(others.values()), {})
        shard = articles.linked(graph, self.span, self.folder, self.source.traits.incoming)
        for iri, label in self.source.term_labels(self.cache).items():
            shard.entities.setdefault(iri, Entity(label))
        return shard
