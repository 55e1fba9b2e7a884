"""Building WebSplit."""

import shlex
from functools import cached_property
from pathlib import Path

import luigi

from pipeline.build import destination
from pipeline.errors import TriplepointError
from pipeline.format.corpus import WEBSPLIT_TASK
from pipeline.format.websplit import SplitManifest
from pipeline.runtime import cache
from pipeline.sources.webnlg.release import Entry, Release
from pipeline.sources.websplit.write import write_websplit
from pipeline.workflow.base import REVISION, TaskGroups
from pipeline.workflow.builds import CorpusGoal

RELEASE = "release_v2"


class WebSplitGoal(CorpusGoal):
    source = luigi.Parameter(default="", description="WebNLG release 2: a folder or a zip")
    q = None  # WebSplit has no slots

    def fingerprint(self) -> str:
        return cache.fingerprint(REVISION, WEBSPLIT_TASK, repr(self._entries))

    def is_reached(self) -> bool:
        out = self.out_folder
        manifest = SplitManifest.find(out)
        return (
            manifest is not None
            and manifest.fingerprint == self.fingerprint()
            and destination.is_settled(out)
            and destination.is_undamaged(out, manifest.checksums)
        )

    def prepare(self) -> TaskGroups:
        yield from ()

    def write(self, out: Path) -> None:
        write_websplit(self._entries, self.fingerprint(), out)

    def on_success(self) -> None:
        if manifest := SplitManifest.find(self.out_folder):
            print(f"WebSplit is in {self.out}\n\n{'':<12}{'sentences':>11}{'pairs':>11}")
            for split, sentences, pairs, _ in manifest.rows():
                print(f"  {split:<10}{sentences:>11,}{pairs:>11,}")
            print(f"\nLook at it: triplepoint inspect {shlex.quote(str(self.out))}", flush=True)

    @cached_property
    def _entries(self) -> list[Entry]:
        if not self.source:
            raise TriplepointError(f"Give --source, the folder of WebNLG's {RELEASE}.")
        release = Release(Path(self.source).expanduser(), wanted=RELEASE)
        return [entry for entries in release.entries().values() for entry in entries]
