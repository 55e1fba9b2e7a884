"""Building the WebNLG corpus."""

import hashlib
from functools import cached_property
from pathlib import Path

import luigi

from pipeline.build.publish import Provenance
from pipeline.errors import TriplepointError
from pipeline.format.corpus import FORMAT_VERSION
from pipeline.format.traits import WEBNLG_2017
from pipeline.runtime import cache
from pipeline.sources.webnlg.build import build_corpus
from pipeline.sources.webnlg.release import Entry, read_release
from pipeline.workflow.base import REVISION, Steps
from pipeline.workflow.builds import CorpusGoal
from pipeline.workflow.downloads import DownloadArchive, discarding_if_bad, is_url

_COMMIT = "587fa698bec705efbefe72a235a6019c2b9b8b6c"
_ARCHIVE = (
    f"https://gitlab.com/shimorina/webnlg-dataset/-/archive/{_COMMIT}/webnlg-dataset-{_COMMIT}.zip"
)


class WebNLGGoal(CorpusGoal):
    source = luigi.Parameter(default=_ARCHIVE, description="URL of a zip, a zip, or a folder")

    def fingerprint(self) -> str | None:
        if not all(task.complete() for task in self._fetch()):
            return None
        return cache.fingerprint(REVISION, FORMAT_VERSION, "webnlg", self.q, self._checksum)

    def prepare(self) -> Steps:
        if self.q == 1:
            raise TriplepointError("WebNLG needs --q 2 or more: a triple may offer both its ends.")
        yield self._fetch()

    def write(self, out: Path) -> None:
        inputs = {"release": {"file": self._path.name, "sha256": self._checksum}}
        made = Provenance(
            "webnlg",
            self.fingerprint() or "",
            "string-matching",
            {"q": self.q},
            inputs,
            WEBNLG_2017,
        )
        build_corpus(self._release, self.q, made, out)

    def _fetch(self) -> list[DownloadArchive]:
        return [DownloadArchive(self.cache_folder, self.source)] if is_url(self.source) else []

    @property
    def _path(self) -> Path:
        fetched = self._fetch()
        return fetched[0].folder / fetched[0].NAME if fetched else Path(self.source).expanduser()

    @cached_property
    def _release(self) -> dict[str, list[Entry]]:
        with discarding_if_bad(self._path, self.cache_folder):
            return read_release(self._path)

    @cached_property
    def _checksum(self) -> str:
        """Of the entries, so a folder and its archive agree."""
        return hashlib.sha256(repr(self._release).encode()).hexdigest()
