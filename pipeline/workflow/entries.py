"""The stages of a source that pairs each input with its texts.

the source's entries -> Read -> Match (each shard)
"""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import ClassVar

from pipeline.build.articles import Articles
from pipeline.errors import TriplepointError
from pipeline.sources.pairs import articles
from pipeline.sources.pairs.entry import Entry
from pipeline.sources.pairs.shards import read_shard, shard_sizes, write_shards
from pipeline.workflow.base import Stage
from pipeline.workflow.goal import SourceGoal
from pipeline.workflow.stages import ArticleStage, Source, SourceStage

_MENTIONS = "mentions.json"


@dataclass(frozen=True, kw_only=True)
class EntrySource(Source):
    sha256: str
    """Of all that `entries` reads."""

    whole_inputs = True
    webnlg_terms: ClassVar[bool] = False
    """Whether terms are spelt as in WebNLG. See `pipeline.sources.pairs.terms.graph_of`."""

    def entries(self, out: Path) -> Iterable[tuple[str, Entry]]:
        """Each entry with its split, in the corpus's order. `out` is a folder to work in."""
        raise NotImplementedError

    def first_stage(self, cache: Path) -> Stage:
        return Read(cache, self)

    def shards(self, cache: Path) -> list[ArticleStage]:
        return Read(cache, self).matches


class EntryGoal(SourceGoal):
    def check_options(self) -> None:
        super().check_options()
        if self.q == 1:
            raise TriplepointError("These inputs need --q 2 or more: a triple may offer both ends.")


class Read(SourceStage):
    def settings(self) -> object:
        return type(self.source).__name__, self.source.sha256, self.source.traits.language

    def write(self, out: Path) -> None:
        write_shards(self.source.entries(out), out)

    @cached_property
    def sizes(self) -> list[int]:
        return shard_sizes(self.folder)

    @cached_property
    def matches(self) -> list[ArticleStage]:
        return [self.clone(Match, number=number) for number in range(len(self.sizes))]


class Match(ArticleStage):
    """Finds each input's terms in its texts."""

    def requires(self) -> list[Stage]:
        return [self.clone(Read)]

    @property
    def size(self) -> int:
        return self.clone(Read).sizes[self.number]

    def settings(self) -> object:
        return self.number

    def write(self, out: Path) -> None:
        found = articles.link(self._unlinked(), self.source.traits.language)
        (out / _MENTIONS).write_text(json.dumps(found))

    def articles(self) -> Articles:
        shard = self._unlinked()
        found = json.loads((self.folder / _MENTIONS).read_bytes())
        for article, mentions in zip(shard.articles, found, strict=True):
            article.mentions = list(map(tuple, mentions))
        return shard

    def _unlinked(self) -> Articles:
        entries = read_shard(self.clone(Read).folder, self.number)
        return articles.unlinked(entries, self.source.webnlg_terms, self.source.traits.language)
