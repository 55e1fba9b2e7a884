"""What every corpus build shares: its options, and how a corpus replaces the one before."""

from pathlib import Path
from typing import Any

import luigi

from pipeline.build import destination
from pipeline.build.card import closing_table
from pipeline.errors import TriplepointError
from pipeline.format.corpus import CorpusFolder, Manifest
from pipeline.runtime import cache
from pipeline.workflow.base import Goal, TaskGroups, with_requirements
from pipeline.workflow.config import SECTION

LARGEST_Q = 50


def config_path(name: str) -> Any:
    """Lets the `[triplepoint]` section of luigi.cfg set an option for every build."""
    return {"section": SECTION, "name": name}


class CorpusGoal(Goal):
    out = luigi.Parameter()
    cache = luigi.Parameter(
        default=cache.DEFAULT,
        config_path=config_path("cache"),
        description="Folder for downloads and finished stages, shared between corpora",
    )
    q = luigi.OptionalIntParameter(default=None, description="Set Q instead of computing it")

    @property
    def cache_folder(self) -> Path:
        return Path(self.cache).expanduser().absolute()

    @property
    def out_folder(self) -> Path:
        return Path(self.out).expanduser().resolve()

    def fingerprint(self) -> str | None:
        """What the manifest should say, or None while the inputs are not at hand."""
        raise NotImplementedError

    def prepare(self) -> TaskGroups:
        """Yield the stages that the corpus needs."""
        raise NotImplementedError

    def write(self, out: Path) -> None:
        raise NotImplementedError

    def is_reached(self) -> bool:
        corpus = CorpusFolder(self.out_folder)
        return (
            corpus.manifest.fingerprint == self.fingerprint()
            and destination.is_settled(self.out_folder)
            and destination.is_undamaged(corpus.path, corpus.manifest.checksums)
        )

    def run(self) -> TaskGroups:
        out = self.out_folder
        if self.q is not None and not 1 <= self.q <= LARGEST_Q:
            raise TriplepointError(f"--q must be from 1 to {LARGEST_Q}, not {self.q}.")
        if self.cache_folder.resolve().is_relative_to(out):
            raise TriplepointError(
                f"--cache lies inside --out {self.out}. Give each its own folder."
            )
        destination.check_destination(out)
        for stages in self.prepare():
            yield with_requirements(stages)
        with destination.lock(out, self.cache_folder):
            destination.recover(out)
            if not self.complete():
                with destination.new_corpus(out) as partial:
                    self.write(partial)

    def on_success(self) -> None:
        print(closing_table(Manifest.load(self.out_folder), Path(self.out)), flush=True)


@CorpusGoal.event_handler(luigi.Event.DEPENDENCY_PRESENT)
def _report_nothing_to_do(task: CorpusGoal) -> None:
    print("Nothing to do: the inputs and settings have not changed.")
    task.on_success()
