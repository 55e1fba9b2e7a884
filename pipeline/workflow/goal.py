"""A build, from any source: fetch its files, run its stages and the shared ones, and publish."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import luigi

from pipeline.build.learn import learnt_traits
from pipeline.build.publish import Provenance, publish
from pipeline.format.corpus import FORMAT_VERSION
from pipeline.languages import ENGLISH, check_language
from pipeline.runtime import cache
from pipeline.workflow.base import REVISION, TaskGroups
from pipeline.workflow.builds import CorpusGoal
from pipeline.workflow.stages import Align, Learn, Source


class SourceDetails(NamedTuple):
    """What a source adds to the manifest. See `pipeline.format.corpus.Manifest`."""

    about: str
    linker: str
    inputs: dict[str, dict[str, Any]]
    notes: list[str]


class SourceGoal(CorpusGoal):
    corpus_name: str

    language = luigi.Parameter(default=ENGLISH, description="The texts' language, such as de or ru")

    def downloads(self) -> Sequence[luigi.Task]:
        """The tasks that put the source's files in the cache."""
        return []

    def check_options(self) -> None:
        """Refuse a mistaken option before any download."""
        check_language(self.language)

    def article_source(self) -> Source:
        """Called only once the downloads are done."""
        raise NotImplementedError

    def settings(self) -> dict[str, object]:
        """The options that change the corpus."""
        return {"q": self.q}

    def describe(self, source: Any, out: Path) -> SourceDetails:
        """Called once the stages are done. It may add files to the corpus folder `out`."""
        raise NotImplementedError

    def fingerprint(self) -> str | None:
        if not all(task.complete() for task in self.downloads()):
            return None
        source = self.article_source()
        inputs = source.first_stage(self.cache_folder).folder.name
        settings = self.corpus_name, self.settings(), asdict(source.traits)
        return cache.fingerprint(REVISION, FORMAT_VERSION, settings, inputs)

    def prepare(self) -> TaskGroups:
        self.check_options()
        yield self.downloads()
        source = self.article_source()
        yield source.first_stage(self.cache_folder)
        yield Align(self.cache_folder, source, 0).siblings()

    def write(self, out: Path) -> None:
        source = self.article_source()
        learnt = Learn(self.cache_folder, source).folder
        provenance = Provenance(
            name=self.corpus_name,
            fingerprint=self.fingerprint() or "",
            settings=self.settings(),
            traits=learnt_traits(learnt),
            **self.describe(source, out)._asdict(),
        )
        shards = Align(self.cache_folder, source, 0).siblings()
        publish([stage.folder for stage in shards], learnt, provenance, out)
