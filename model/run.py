"""A run folder: training into one, and generating from one. See docs/training.md."""

import json
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from model.inputs.reslot import reslot
from model.system import PRESETS, Facts, Generation, System
from model.systems import SYSTEMS, default_system, registration, system_class
from pipeline.errors import TriplepointError
from pipeline.format.corpus import LEXICON, SPLITS, CorpusFolder, Manifest
from pipeline.format.input import INPUT_COLUMNS
from pipeline.format.slots import Lexicon
from pipeline.format.traits import Traits
from pipeline.runtime.files import PARTIAL, replacing
from pipeline.runtime.progress import say

FORMAT_VERSION = 2
RECORD = "run.json"
LOCK = "run.lock"
WIDEST_BEAM = 512
UNLIMITED = 2**31 - 1


@dataclass(frozen=True)
class Record:
    """How a run was trained."""

    system: str
    preset: str
    settings: dict[str, Any]
    corpus_name: str
    corpus_fingerprint: str
    traits: Traits
    """The corpus's."""
    finished: bool = False
    epochs: int = 0
    seconds: float = 0.0
    validation_loss: float | None = None
    format_version: int = FORMAT_VERSION

    def save(self, folder: Path) -> None:
        with replacing(folder / RECORD) as partial:
            partial.write_text(json.dumps(asdict(self), indent=2) + "\n", "utf-8")

    @classmethod
    def load(cls, folder: Path) -> "Record":
        if not (folder / RECORD).is_file():
            cause = f"it has no {RECORD}" if folder.is_dir() else "there is no such folder"
            raise TriplepointError(
                f"{folder} is not a run: {cause}. "
                "Make one with `triplepoint train CORPUS --out RUN`."
            )
        try:
            fields = json.loads((folder / RECORD).read_bytes())
            if fields["format_version"] > FORMAT_VERSION:
                raise TriplepointError(
                    f"{folder} has the newer run format {fields['format_version']}; this release "
                    f"reads up to {FORMAT_VERSION}. Upgrade Triplepoint."
                )
            stored = fields.get("traits")
            traits = Traits(**stored) if stored else Traits.of_format_1(fields["corpus_name"])
            return cls(**fields | {"traits": traits, "settings": _unfolded(fields["settings"])})
        except (ValueError, KeyError, TypeError) as error:
            raise TriplepointError(
                f"{folder} is not a run, or its {RECORD} is damaged ({error!r}). "
                "Train into a new folder."
            ) from error

    def differences(self, other: "Record") -> list[str]:
        """What keeps `other` from being the same training, in words."""
        if self.corpus_fingerprint != other.corpus_fingerprint:
            return ["another corpus"]
        mine, theirs = ({"system": r.system, "preset": r.preset} for r in (self, other))
        if mine == theirs:
            mine, theirs = self.settings, json.loads(json.dumps(other.settings))
        return [f"{k} {mine.get(k)}, not {v}" for k, v in theirs.items() if mine.get(k, v) != v]


def _unfolded(settings: dict[str, Any]) -> dict[str, Any]:
    """Format 1 had one setting, `paper`, for what are now several."""
    if (paper := settings.pop("paper", None)) is None:
        return settings
    ours = ("scaled", "frequency_bias", "mixed_precision", "lazy_updates", "constrained")
    theirs = {"batch_norm": paper, "constant_rate": paper, "uniform_init": 0.1 if paper else 0.0}
    return settings | dict.fromkeys(ours, not paper) | theirs | {"beta2": 0.999 if paper else 0.99}


@dataclass(frozen=True)
class Run:
    """A trained system."""

    path: Path
    record: Record
    lexicon: Lexicon
    model: System

    @classmethod
    def load(cls, path: str | Path, device: str = "auto") -> "Run":
        """The run in a folder, or by its name a system that needs no training."""
        if is_untrained_system(path):
            return cls._untrained(str(path), device)
        path = Path(path)
        record = Record.load(path)
        unfinished = f"The training of {path} has not finished"
        try:
            lexicon = Lexicon.load(path / LEXICON)
            model = system_class(record.system)(
                path, lexicon, record.settings, device, record.traits
            )
            model.load()
        except TriplepointError:
            raise
        except Exception as error:  # each library that reads a file has errors of its own
            raise TriplepointError(
                f"{path} is damaged ({error}). Copy the run again, or train into a new folder."
                if record.finished
                else f"{unfinished}. Repeat its `triplepoint train` command to go on."
            ) from error
        if not record.finished:
            say(f"{unfinished}. Using its best weights so far.")
        return cls(path, record, lexicon, model)

    @classmethod
    def _untrained(cls, system: str, device: str) -> "Run":
        record = Record(system, "default", {}, "", "", Traits(), finished=True)
        lexicon = Lexicon(q=1, e_max=UNLIMITED, forms={})
        model = system_class(system)(Path(system), lexicon, {}, device, record.traits)
        model.load()
        return cls(Path(system), record, lexicon, model)

    def __repr__(self) -> str:
        return f"Run({str(self.path)!r}, system={self.system!r})"

    @property
    def system(self) -> str:
        return self.record.system

    def generate(
        self,
        rows: pa.Table,
        lexicon: Lexicon,
        beam: int = 8,
        seed: int = 0,
        trace: bool = False,
        facts: Facts = None,
    ) -> list[Generation]:
        """A summary for each row of a corpus whose lexicon is `lexicon`."""
        if not 1 <= beam <= WIDEST_BEAM:
            raise TriplepointError(f"The beam must be from 1 to {WIDEST_BEAM} wide, not {beam}.")
        if not len(rows):
            return []
        return self.model.describe(self.inputs(rows, lexicon), beam, seed, trace, facts)

    def inputs(self, rows: pa.Table, lexicon: Lexicon) -> pa.Table:
        """The rows as the system reads them: what a word's `slot` and `triple` count in."""
        rows = rows.select(INPUT_COLUMNS)
        if lexicon == self.lexicon or not registration(self.system).needs_training:
            return rows
        return reslot(rows, lexicon, self.lexicon)


def is_untrained_system(path: str | Path) -> bool:
    """Whether this is the name of a system that needs no training, and not of a run folder."""
    is_name = str(path) in SYSTEMS and not registration(str(path)).needs_training
    return is_name and not (Path(path) / RECORD).exists()


def train(
    corpus: str | Path | Sequence[str | Path],
    out: str | Path,
    system: str | None = None,
    preset: str = "default",
    epochs: int | None = None,
    device: str = "auto",
    **changes: Any,
) -> Record:
    """Train `system` into the folder `out`, or resume it there. `changes` replace settings.

    Of several corpora, the first gives the run its lexicon and traits.
    """
    paths = [corpus] if isinstance(corpus, str | Path) else corpus
    sources, out = list(map(CorpusFolder, paths)), Path(out)
    system = system or default_system(preset)
    _check_request(system, preset, sources)
    manifest, lexicon = _joined([source.manifest for source in sources]), sources[0].lexicon
    changes |= {} if epochs is None else {"epochs": epochs}
    settings = system_class(system).choose_settings(preset, manifest, changes)
    record = Record(system, preset, settings, manifest.name, manifest.fingerprint, manifest.traits)
    record = _earlier(out, record)
    model = system_class(system)(out, lexicon, record.settings, device, manifest.traits)
    if int(os.environ.get("RANK", 0)):
        # Under torchrun, the first process keeps the folder.
        if not record.finished:
            model.train(*sources)
        return record
    with _claimed(out, record) as record:
        if record.finished:
            say(f"{out} is already trained.")
            return record
        record.save(out)
        with replacing(out / LEXICON) as partial:
            lexicon.save(partial)
        started = time.monotonic()
        outcome = model.train(*sources)
        outcome = replace(outcome, seconds=outcome.seconds or time.monotonic() - started)
        record = replace(record, finished=True, **asdict(outcome))
        record.save(out)
    return record


def _check_request(system: str, preset: str, sources: list[CorpusFolder]) -> None:
    facts = registration(system)
    if preset not in PRESETS:
        raise TriplepointError(f"There is no preset {preset!r}. Choose {', '.join(PRESETS)}.")
    if preset == "paper" and not facts.has_paper_preset:
        raise TriplepointError(
            f"`{system}` is not a paper's system, so it has no `paper` preset. "
            "Choose --system pointer, or another preset."
        )
    if not sources or (sources[1:] and not facts.several_corpora):
        able = [name for name in SYSTEMS if registration(name).several_corpora]
        other = f", or choose --system {' or '.join(able)}" if able else ""
        raise TriplepointError(
            f"`{system}` trains on one corpus, not {len(sources)}. Give one{other}."
        )
    for source in sources:
        if not source.manifest.splits.get("train"):
            raise TriplepointError(
                f"{source.path} has no training examples. Build a larger corpus."
            )


def _joined(manifests: list[Manifest]) -> Manifest:
    """The first corpus's manifest, with the names, fingerprints and sizes of all."""
    return replace(
        manifests[0],
        name="+".join(each.name for each in manifests),
        fingerprint="+".join(each.fingerprint for each in manifests),
        splits={name: sum(each.splits.get(name, 0) for each in manifests) for name in SPLITS},
    )


def _earlier(out: Path, wanted: Record) -> Record:
    """The record of the same training in `out`, or `wanted` if there is none yet."""
    if not (out / RECORD).exists():
        return wanted
    earlier = Record.load(out)
    if differences := earlier.differences(wanted):
        raise TriplepointError(
            f"{out} holds a run with {'; '.join(differences)}. "
            "Repeat its own command to resume it, or train into a new folder."
        )
    return earlier


@contextmanager
def _claimed(out: Path, wanted: Record) -> Iterator[Record]:
    """Hold a folder that is new, empty, or this training's own."""
    from filelock import FileLock, Timeout

    ours = {LOCK, RECORD + PARTIAL, ".DS_Store"}
    foreign = out.exists() and (not out.is_dir() or {path.name for path in out.iterdir()} - ours)
    if foreign and not (out / RECORD).exists():
        raise TriplepointError(f"{out} exists and is not a run. Train into a new or empty folder.")
    if (earlier := _earlier(out, wanted)).finished:
        yield earlier
        return
    out.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(out / LOCK).acquire(blocking=False)
    except Timeout:
        raise TriplepointError(
            f"Another process is training into {out}. Wait for it, or choose another folder."
        ) from None
    with held:
        yield _earlier(out, wanted)
