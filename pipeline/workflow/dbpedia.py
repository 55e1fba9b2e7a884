"""Building a corpus from the DBpedia dumps."""

import json
from pathlib import Path

import luigi

from pipeline.build.publish import Provenance, publish
from pipeline.errors import TriplepointError
from pipeline.format.corpus import FORMAT_VERSION, MALFORMED
from pipeline.format.traits import WIKIPEDIA
from pipeline.runtime import cache
from pipeline.sources.dbpedia.dumps.catalogue import DEFAULT_URL, locate
from pipeline.sources.dbpedia.dumps.parse import COUNTS
from pipeline.sources.dbpedia.spotlight import Spotlight
from pipeline.workflow.base import REVISION, Steps
from pipeline.workflow.builds import CorpusGoal, setting
from pipeline.workflow.downloads import Demo, DownloadDumps, is_url
from pipeline.workflow.stages import Align, Join, Learn, Names, Parse, Recipe


class DBpediaGoal(CorpusGoal):
    corpus_name: str

    dumps = luigi.Parameter(
        default=DEFAULT_URL,
        config_path=setting("dumps"),
        description="Base URL of a release, a folder of dumps, or `demo`",
    )
    spotlight = luigi.Parameter(
        default="",
        config_path=setting("spotlight"),
        description="URL of a DBpedia Spotlight server, or several with commas between",
    )
    confidence = luigi.FloatParameter(
        default=0.5, config_path=setting("confidence"), description="Spotlight's confidence"
    )
    support = luigi.IntParameter(
        default=0, config_path=setting("support"), description="Spotlight's support"
    )
    paper = luigi.BoolParameter(description="Treat literals and slots exactly as the paper does")
    limit = luigi.OptionalIntParameter(default=None, description="Use a sample of N articles")

    def fingerprint(self) -> str | None:
        if not all(task.complete() for task in self._fetch()):
            return None
        checksums = [(name, sha256) for name, _, sha256 in self._recipe().files]
        parts = REVISION, FORMAT_VERSION, self.corpus_name, self._settings(), checksums
        return cache.fingerprint(*parts)

    def prepare(self) -> Steps:
        if self.limit is not None and self.limit < 1:
            raise TriplepointError(f"--limit must be at least 1, not {self.limit}.")
        self._spotlight()  # a mistyped URL is refused before any download
        yield self._fetch()
        common = {"cache": self.cache_folder, "recipe": self._recipe()}
        yield Names(**common)
        if not any(shard.people or self.corpus_name == "full" for shard in Join(**common).shards):
            raise TriplepointError("No article's class descends from dbo:Person. Check --dumps.")
        yield Align(**common, number=0).siblings()

    def write(self, out: Path) -> None:
        recipe = self._recipe()
        common = {"cache": self.cache_folder, "recipe": recipe}
        inputs = {}
        for name, path, sha256 in recipe.files:
            parsed, file = Parse(**common, dump=name).folder, Path(path).name
            counts = json.loads((parsed / COUNTS).read_bytes())
            inputs[name] = {"file": file, "sha256": sha256, **counts}
            if counts["malformed"]:
                with (
                    (out / MALFORMED).open("ab") as record,
                    (parsed / MALFORMED).open("rb") as lines,
                ):
                    record.writelines(file.encode() + b":" + line for line in lines)
        linker = "spotlight" if self.spotlight else "built-in"
        made = Provenance(
            self.corpus_name, self.fingerprint() or "", linker, self._settings(), inputs, WIKIPEDIA
        )
        shards = [stage.folder for stage in Align(**common, number=0).siblings()]
        publish(shards, Learn(**common).folder, made, out)

    def _fetch(self) -> list[Demo | DownloadDumps]:
        """The task that puts the dumps in the cache, unless they are in a folder of the user's."""
        if self.dumps == "demo":
            return [Demo(cache=self.cache_folder)]
        return [DownloadDumps(self.cache_folder, self.dumps)] if is_url(self.dumps) else []

    def _spotlight(self) -> Spotlight | None:
        urls = tuple(self.spotlight.replace(",", " ").split())
        return Spotlight(urls, self.confidence, self.support) if self.spotlight else None

    def _recipe(self) -> Recipe:
        fetched = self._fetch()
        folder = fetched[0].folder if fetched else Path(self.dumps).expanduser().absolute()
        files = tuple(
            (name, str(path), cache.checksum(path, self.cache_folder))
            for name, path in locate(folder).items()
        )
        biographies = self.corpus_name == "biographies"
        return Recipe(files, biographies, self.paper, self.limit, self.q, self._spotlight())

    def _settings(self) -> dict[str, object]:
        settings: dict[str, object] = {"paper": self.paper, "limit": self.limit, "q": self.q}
        if self.spotlight:
            settings |= {"confidence": self.confidence, "support": self.support}
        return settings | {"demo": self.dumps == "demo"}
