"""Building a corpus from the DBpedia dumps."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import luigi
import pyarrow.compute as pc

from pipeline.format.corpus import MALFORMED
from pipeline.format.traits import WIKIPEDIA
from pipeline.languages import ENGLISH
from pipeline.names import RDFS
from pipeline.runtime import cache
from pipeline.sources.dbpedia.dumps import ntriples
from pipeline.sources.dbpedia.dumps.catalogue import DEFAULT_URL, DUMPS, locate
from pipeline.sources.dbpedia.dumps.ontology import parse_ontology
from pipeline.sources.dbpedia.dumps.parse import COUNTS, parse_dump
from pipeline.sources.dbpedia.spotlight import Spotlight
from pipeline.workflow.base import Stage
from pipeline.workflow.builds import config_path
from pipeline.workflow.downloads import Demo, DownloadDumps, discarding_if_bad, is_url
from pipeline.workflow.goal import SourceDetails
from pipeline.workflow.linking import LinkedGoal, LinkedSource
from pipeline.workflow.stages import SourceStage

_ABOUT = (
    "The first two sentences of Wikipedia articles, aligned with DBpedia triples. Text and facts "
    "are by Wikipedia's and DBpedia's contributors, under CC BY-SA 3.0."
)
_ABOUT_DEMO = "Triplepoint's demo corpus. Every name and fact in it is made up."


@dataclass(frozen=True, kw_only=True)
class DumpSource(LinkedSource):
    files: tuple[tuple[str, str, str], ...]
    """Each dump's name, path and SHA-256."""

    def table(self, cache: Path, name: str) -> tuple[Stage, Path]:
        stage = Parse(cache, self, name)
        return stage, stage.folder

    def term_labels(self, cache: Path) -> Mapping[str, str]:
        """The ontology's IRIs are English words, so only another language needs its labels."""
        path, language = Parse(cache, self, "ontology").file[0], self.traits.language
        if path is None or language == ENGLISH:
            return {}
        wanted = (pc.field("predicate") == RDFS + "label") & (pc.field("language") == language)
        rows = (
            row for block in ntriples.read(path) for row in block.triples.filter(wanted).to_pylist()
        )
        return {row["subject"]: row["object"] for row in rows}


class Parse(SourceStage):
    dump = luigi.Parameter()

    @cached_property
    def file(self) -> tuple[Path | None, str | None]:
        found = {name: (Path(path), sha256) for name, path, sha256 in self.source.files}
        return found.get(self.dump, (None, None))

    @property
    def priority(self) -> int:  # type: ignore[override]
        return int(self.dump == "long_abstracts")  # the longest job starts first

    def settings(self) -> object:
        return self.dump, self.file[1], self.source.traits.language

    def write(self, out: Path) -> None:
        path = self.file[0]
        with discarding_if_bad(path, self.cache):
            if path and self.dump == "ontology":
                parse_ontology(path, out)
            else:
                parse_dump(self.dump, path, out, self.source.traits.language)


class DBpediaGoal(LinkedGoal):
    biographies_only = False

    dumps = luigi.Parameter(
        default=DEFAULT_URL,
        config_path=config_path("dumps"),
        description="Base URL of a release, a folder of dumps, or `demo`",
    )
    spotlight = luigi.Parameter(
        default="",
        config_path=config_path("spotlight"),
        description="URL of a DBpedia Spotlight server, or several with commas between",
    )
    confidence = luigi.FloatParameter(
        default=0.5, config_path=config_path("confidence"), description="Spotlight's confidence"
    )
    support = luigi.IntParameter(
        default=0, config_path=config_path("support"), description="Spotlight's support"
    )
    paper = luigi.BoolParameter(description="Treat literals and slots exactly as the paper does")

    def check_options(self) -> None:
        super().check_options()
        if spotlight := self._spotlight():
            Spotlight(*spotlight)  # refuses a mistyped URL

    def downloads(self) -> list[Demo | DownloadDumps]:
        if self.dumps == "demo":
            return [Demo(cache=self.cache_folder)]
        if is_url(self.dumps):
            return [DownloadDumps(self.cache_folder, self.dumps, self.language)]
        return []

    def article_source(self) -> DumpSource:
        fetched = self.downloads()
        folder = fetched[0].folder if fetched else Path(self.dumps).expanduser().absolute()
        licence = "other" if self.dumps == "demo" else WIKIPEDIA.licence
        replicates = self.corpus_name if self.language == WIKIPEDIA.language else None
        traits = replace(WIKIPEDIA, licence=licence, language=self.language, replicates=replicates)
        return DumpSource(
            files=tuple(
                (name, str(path), cache.checksum(path, self.cache_folder))
                for name, path in locate(folder, self.language).items()
            ),
            traits=replace(traits, incoming=self.paper),
            q=self.q,
            paper=self.paper,
            limit=self.limit,
            biographies=self.biographies_only,
            spotlight=self._spotlight(),
        )

    def settings(self) -> dict[str, object]:
        settings: dict[str, object] = {"paper": self.paper, "limit": self.limit, "q": self.q}
        if self.spotlight:
            settings |= {"confidence": self.confidence, "support": self.support}
        return settings | {"demo": self.dumps == "demo"}

    def describe(self, source: DumpSource, out: Path) -> SourceDetails:
        inputs = {}
        for name, path, sha256 in source.files:
            parsed, file = Parse(self.cache_folder, source, name).folder, Path(path).name
            counts = json.loads((parsed / COUNTS).read_bytes())
            inputs[name] = {"file": file, "sha256": sha256, **counts}
            if counts["malformed"]:
                with (
                    (out / MALFORMED).open("ab") as record,
                    (parsed / MALFORMED).open("rb") as lines,
                ):
                    record.writelines(file.encode() + b":" + line for line in lines)
        return SourceDetails(
            _ABOUT_DEMO if self.dumps == "demo" else _ABOUT,
            "spotlight" if self.spotlight else "built-in",
            inputs,
            [f"There was no {n} dump: {DUMPS[n].without}." for n in DUMPS if n not in inputs],
        )

    def _spotlight(self) -> tuple[tuple[str, ...], float, int] | None:
        urls = tuple(self.spotlight.replace(",", " ").split())
        return (urls, self.confidence, self.support) if self.spotlight else None
