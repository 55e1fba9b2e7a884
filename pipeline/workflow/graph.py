"""Building a corpus from a user's RDF graph with descriptions.

Load -> Gather (each part) -> Merge, which gives the tables that DBpedia's dumps give
"""

import math
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import luigi

from pipeline.errors import TriplepointError
from pipeline.format.corpus import MALFORMED
from pipeline.sources.graph.entities import Gathered, gather
from pipeline.sources.graph.load import Loaded, load_graph
from pipeline.sources.graph.merge import merge, notes
from pipeline.sources.pairs.read import is_pairs
from pipeline.sources.rdf.reader import FORMATS, suffix_of
from pipeline.workflow.base import Stage
from pipeline.workflow.goal import SourceDetails
from pipeline.workflow.linking import LinkedGoal, LinkedSource
from pipeline.workflow.own_files import File, OwnFilesGoal
from pipeline.workflow.stages import SourceStage

_MOST_PARTS = 16


@dataclass(frozen=True, kw_only=True)
class GraphSource(LinkedSource):
    files: tuple[File, ...]
    text_file: File | None
    text_predicate: str
    parts: int
    """How many workers can gather facts at once. The corpus does not depend on it."""

    measures_completeness = True
    least_shard = 3000

    def table(self, cache: Path, name: str) -> tuple[Stage, Path]:
        stage = Merge(cache, self)
        return stage, stage.folder / name

    def term_labels(self, cache: Path) -> Mapping[str, str]:
        return Gathered.total(Merge(cache, self).gathered).labels


class Load(SourceStage):
    def settings(self) -> object:
        source = self.source
        checksums = [(name, sha256) for name, _, sha256 in source.files]
        texts = source.text_file and source.text_file[2]
        return checksums, texts, source.text_predicate, source.traits.language

    def write(self, out: Path) -> None:
        source = self.source
        files = [(name, Path(path)) for name, path, _ in source.files]
        texts = Path(source.text_file[1]) if source.text_file else None
        load_graph(files, texts, source.text_predicate, source.traits.language, out)


class Gather(SourceStage):
    part = luigi.IntParameter()

    def requires(self) -> list[Stage]:
        return [self.clone(Load)]

    def settings(self) -> object:
        return self.part, self.source.parts

    def write(self, out: Path) -> None:
        language = self.source.traits.language
        gather(self.clone(Load).folder, language, self.part, self.source.parts, out)


class Merge(SourceStage):
    def requires(self) -> list[Stage]:
        return [self.clone(Gather, part=part) for part in range(self.source.parts)]

    @property
    def gathered(self) -> list[Path]:
        return [stage.folder for stage in self.requires()]

    def write(self, out: Path) -> None:
        loaded = Loaded.read(self.clone(Load).folder)
        merge(self.gathered, loaded, self.source.traits.language, out)


class GraphGoal(OwnFilesGoal, LinkedGoal):
    corpus_name = "graph"

    text = luigi.Parameter(default="", description="The predicate that holds the texts")
    texts = luigi.Parameter(default="", description="JSON Lines or CSV, with an id and a text")

    def check_options(self) -> None:
        super().check_options()
        if self.text and self.texts:
            raise TriplepointError("Give --text or --texts, not both.")
        if is_pairs(Path(self.source).expanduser()):
            raise TriplepointError(f"{self.source} holds pairs, not RDF. Use BuildPairsCorpus.")

    def settings(self) -> dict[str, object]:
        return super().settings() | {"limit": self.limit, "text": self.text or None}

    def article_source(self) -> GraphSource:
        texts = Path(self.texts).expanduser()
        size = sum(Path(path).stat().st_size for _, path, _ in self._files[0])
        return GraphSource(
            parts=min(1 + math.isqrt(size >> 21), _MOST_PARTS),
            files=self._files[0],
            text_file=self.file(texts, texts.name) if self.texts else None,
            text_predicate=self.text,
            traits=self.traits(chains=False, text=self.text),
            q=self.q,
            limit=self.limit,
        )

    def describe(self, source: GraphSource, out: Path) -> SourceDetails:
        loaded = Load(self.cache_folder, source).folder
        lines = Loaded.read(loaded).lines
        found = Gathered.total(Merge(self.cache_folder, source).gathered)
        inputs = {
            name: {"file": name, "sha256": sha256, **lines.get(name, {})}
            for name, _, sha256 in filter(None, (*source.files, source.text_file))
        }
        if (loaded / MALFORMED).stat().st_size:
            shutil.copyfile(loaded / MALFORMED, out / MALFORMED)
        about = "Descriptions of a graph's entities, aligned with the entities' triples."
        return SourceDetails(about, "built-in", inputs, self._files[1] + list(notes(found)))

    @cached_property
    def _files(self) -> tuple[tuple[File, ...], list[str]]:
        ignored = [Path(self.texts).expanduser()] if self.texts else []
        return self.source_files(_is_rdf, "RDF", *ignored)


def _is_rdf(path: Path) -> bool:
    return any(suffix_of(path) in known for known in FORMATS.values()) and not is_pairs(path)
