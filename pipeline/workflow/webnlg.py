"""Building the WebNLG corpus."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import luigi

from pipeline.sources.pairs.entry import Entry
from pipeline.sources.webnlg.release import Release
from pipeline.workflow.downloads import DownloadArchive, discarding_if_bad, is_url
from pipeline.workflow.entries import EntryGoal, EntrySource
from pipeline.workflow.goal import SourceDetails

_COMMIT = "587fa698bec705efbefe72a235a6019c2b9b8b6c"
_ARCHIVE = (
    f"https://gitlab.com/shimorina/webnlg-dataset/-/archive/{_COMMIT}/webnlg-dataset-{_COMMIT}.zip"
)
_ABOUT = (
    "The WebNLG corpus of Gardent, Shimorina, Narayan and Perez-Beltrachini, with texts by their "
    "crowd workers. Its licence, CC BY-NC-SA 4.0, allows non-commercial use only."
)


@dataclass(frozen=True, kw_only=True)
class WebNLGSource(EntrySource):
    path: str

    webnlg_terms = True

    def entries(self, out: Path) -> Iterator[tuple[str, Entry]]:
        for split, entries in Release(Path(self.path), self.traits.language).entries().items():
            yield from ((split, entry) for entry in entries)


class WebNLGGoal(EntryGoal):
    corpus_name = "webnlg"

    source = luigi.Parameter(default=_ARCHIVE, description="URL of a zip, a zip, or a folder")

    def downloads(self) -> list[DownloadArchive]:
        return [DownloadArchive(self.cache_folder, self.source)] if is_url(self.source) else []

    def article_source(self) -> WebNLGSource:
        return self._release

    def describe(self, source: WebNLGSource, out: Path) -> SourceDetails:
        inputs = {"release": {"file": Path(source.path).name, "sha256": source.sha256}}
        return SourceDetails(_ABOUT, "string-matching", inputs, [])

    @cached_property
    def _release(self) -> WebNLGSource:
        fetched = self.downloads()
        path = fetched[0].folder / fetched[0].NAME if fetched else Path(self.source).expanduser()
        with discarding_if_bad(path, self.cache_folder):
            release = Release(path, self.language)
        return WebNLGSource(
            path=str(path.absolute()), sha256=release.sha256, traits=release.traits, q=self.q
        )
