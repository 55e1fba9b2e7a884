"""CompareSystems: TrainSystem -> DecodeSystem -> ScoreSystem for each system, then the report."""

import json
from functools import cached_property
from pathlib import Path
from typing import Any

import luigi

from model import run
from model.backbones import require_extra
from model.evaluation.results import Results
from model.evaluation.split import Split
from model.metrics import overlap
from model.system import PRESETS
from model.systems import SYSTEMS, registration, systems_to_compare
from pipeline.errors import TriplepointError
from pipeline.format.corpus import Manifest
from pipeline.runtime import cache
from pipeline.runtime.cores import threads
from pipeline.runtime.progress import say
from pipeline.workflow.base import Goal, Stage, Task, TaskGroups
from triplepoint.comparison import steps
from triplepoint.comparison.code import code_version
from triplepoint.comparison.report import FILES, Entrant, print_summary, write_report

STATE = ".comparison.json"
"""Marks a folder as ours, and says which results its report shows."""


class SystemTask(Task):
    cache = luigi.PathParameter()
    corpus = luigi.PathParameter()
    version = luigi.Parameter(description="The corpus's fingerprint")
    system = luigi.Parameter()
    given = luigi.BoolParameter(description="`system` is the path of a run or a file of outputs")
    preset = luigi.Parameter(description="Empty leaves it to the device and the corpus")
    epochs = luigi.IntParameter(description="0 leaves it to the preset")
    split = luigi.Parameter()
    device = luigi.Parameter(significant=False)
    threads = luigi.IntParameter(significant=False)


class TrainSystem(SystemTask):
    """Trains one system. An unfinished run is kept, so that training resumes from it."""

    @property
    def folder(self) -> Path:
        parts = _code_of(self.system), self.version, self.preset, self.epochs
        return cache.folder(self.cache.with_name("runs"), self.system, *parts)

    def complete(self) -> bool:
        if not (self.folder / run.RECORD).exists():
            return False
        record = run.Record.load(self.folder)
        return record.finished and not record.damaged_files(self.folder)

    def run(self) -> None:
        say(f"Training {self.system} in {self.folder}")
        options = self.system, self.preset or None, self.epochs or None, self.device
        with cache.lock(self.folder):
            if not self.complete():
                steps.run_in_subprocess(self.threads, run.train, self.corpus, self.folder, *options)


class DecodeSystem(SystemTask, Stage):
    def requires(self) -> list[TrainSystem]:
        return [] if self.given else [self.clone(TrainSystem)]

    @property
    def source(self) -> Path:
        return Path(self.system) if self.given else self.clone(TrainSystem).folder

    def settings(self) -> object:
        files = sorted(self.source.iterdir()) if self.source.is_dir() else [self.source]
        given = [cache.checksum(f, self.cache) for f in files if self.given and f.is_file()]
        is_run = self.given and self.source.is_dir()
        system = _code_of(run.Record.load(self.source).system) if is_run else None
        return self.version, self.split, given, system, code_version(run.__name__)

    def write(self, out: Path) -> None:
        say(f"{'Reading' if self.source.is_file() else 'Decoding with'} {self.system}")
        arguments = self.source, self.corpus, self.split, self.device, out
        steps.run_in_subprocess(self.threads, steps.decode, *arguments)


class ScoreSystem(SystemTask, Stage):
    measures = luigi.ListParameter()
    check = luigi.BoolParameter()

    def requires(self) -> DecodeSystem:
        return self.clone(DecodeSystem)

    def settings(self) -> object:
        return self.measures, self.check, code_version(steps.__name__)

    def write(self, out: Path) -> None:
        say(f"Scoring {self.system}")
        arguments = self.requires().folder, self.corpus, self.split, list(self.measures)
        check_on = self.device if self.check else None
        steps.run_in_subprocess(self.threads, steps.count, *arguments, check_on, out)


class CompareSystems(Goal):
    """Train, decode and score systems on a corpus, and write a report."""

    corpus = luigi.Parameter(description="A corpus folder")
    systems = luigi.OptionalParameter(
        default=None, description="Names with commas between, or `none`; by default, all that suit"
    )
    also = luigi.Parameter(
        default="", description="Trained runs or files of outputs to add, with commas between"
    )
    preset = luigi.OptionalChoiceParameter(default=None, choices=PRESETS)
    epochs = luigi.OptionalIntParameter(default=None, description="The most epochs to train")
    split = luigi.ChoiceParameter(default="test", choices=("validation", "test"))
    check = luigi.BoolParameter(description="Add the fact checker's scores and verdicts")
    device = luigi.Parameter(default="auto", description="auto, cpu, cuda, ...")
    out = luigi.OptionalParameter(default=None, description="By default, CORPUS-comparison")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._workers = luigi.interface.core().workers  # a spawned worker cannot ask

    @cached_property
    def corpus_folder(self) -> Path:
        return Path(self.corpus).expanduser().resolve()

    @cached_property
    def folder(self) -> Path:
        return Path(self.out or f"{self.corpus_folder}-comparison").expanduser().resolve()

    def is_reached(self) -> bool:
        if not all((self.folder / name).exists() for name in (STATE, *FILES)):
            return False
        return (self.folder / STATE).read_text() == self._state(self._stages())

    def run(self) -> TaskGroups:
        stages = self._stages()
        self._claim_folder()
        self._say_left_out()
        decoded = {name: stage.requires() for name, stage in stages.items()}
        # The report reads the texts too, and Luigi looks no further than a complete score.
        yield [*decoded.values(), *stages.values()]
        counts = {name: steps.load_counts(stage.folder) for name, stage in stages.items()}
        results = Results(self._inputs, counts, overlap.absent(self._inputs.recipe.measures))
        entrants = {
            name: Entrant(stage.source, stage.folder / steps.TEXTS, stages[name].folder)
            for name, stage in decoded.items()
        }
        with cache.lock(self.folder / STATE):
            (self.folder / STATE).write_text("{}")
            write_report(results, entrants, self.folder)
            (self.folder / STATE).write_text(self._state(stages))

    def on_success(self) -> None:
        print_summary(self.folder)
        self._say_left_out()  # again, since hours of progress may have scrolled it away

    def _say_left_out(self) -> None:
        if self.systems is None:
            _, left_out = systems_to_compare(Manifest.load(self.corpus_folder).traits, self.preset)
            for name, reason in left_out.items():
                say(f"Left out {name}: {reason}.")

    @cached_property
    def _inputs(self) -> Split:
        return Split(self.corpus_folder, self.split)

    def _stages(self) -> dict[str, ScoreSystem]:
        if self.epochs is not None and self.epochs < 1:
            raise TriplepointError(f"--epochs must be at least 1, not {self.epochs}.")
        manifest = Manifest.load(self.corpus_folder)
        trained, given = self._trained(manifest), self._given()
        if not trained and not given:
            raise TriplepointError("There is nothing to compare. Give --systems or --also.")
        if self.check:
            require_extra("--check")
        measures = self._inputs.recipe.measures
        common = {
            "cache": self.folder / "cache",
            "corpus": self.corpus_folder,
            "version": manifest.fingerprint,
            "preset": self.preset or "",
            "epochs": self.epochs or 0,
            "split": self.split,
            "check": self.check,
            "device": self.device,
            "threads": max(1, threads() // min(self._workers, len(trained) or len(given))),
            "measures": [name for name in measures if name not in overlap.absent(measures)],
        }
        stages = {name: ScoreSystem(system=name, **common) for name in trained}
        for path in given:
            name = path.name if path.is_dir() else path.stem
            stages[str(path) if name in stages else name] = ScoreSystem(
                system=str(path), given=True, **common
            )
        return stages

    def _trained(self, manifest: Manifest) -> list[str]:
        if self.systems is None:
            return systems_to_compare(manifest.traits, self.preset)[0]
        names = [name for name in _listed(self.systems) if name != "none"]
        if unknown := next((name for name in names if name not in SYSTEMS), None):
            raise TriplepointError(
                f"There is no system {unknown!r}. Choose from {', '.join(SYSTEMS)}, or give a "
                "run or a file of outputs with --also."
            )
        return names

    def _given(self) -> list[Path]:
        """Checked now, so that a mistake does not show only after hours of training."""
        paths = [Path(name).expanduser().resolve() for name in _listed(self.also)]
        for path in paths:
            if path.is_dir():
                run.Record.load(path)
            else:
                self._inputs.outputs(path)
        return paths

    def _state(self, stages: dict[str, ScoreSystem]) -> str:
        results = {name: stage.folder.name for name, stage in stages.items()}
        return json.dumps({"results": results, "code": code_version(__name__)}, indent=2)

    def _claim_folder(self) -> None:
        taken = self.folder.is_file() or (self.folder.is_dir() and any(self.folder.iterdir()))
        if taken and not (self.folder / STATE).exists():
            raise TriplepointError(
                f"{self.folder} exists and is not a comparison, so it will not be overwritten. "
                "Choose another --out, or move it away."
            )
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / STATE).touch()


@CompareSystems.event_handler(luigi.Event.DEPENDENCY_PRESENT)
def _report_nothing_to_do(task: CompareSystems) -> None:
    print("Nothing to do: the corpus, systems, settings and code have not changed.")
    task.on_success()


def _code_of(system: str) -> str:
    return code_version(registration(system).path.partition(":")[0])


def _listed(names: str) -> list[str]:
    return list(dict.fromkeys(filter(None, map(str.strip, names.split(",")))))
