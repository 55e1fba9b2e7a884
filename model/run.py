"""A run folder: training into one, and generating from one. See docs/training.md."""

import errno
import os
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import pyarrow as pa

from model.inputs.reslot import reslot
from model.record import FORMAT_VERSION, LATEST, LOCK, RECORD, TENSORBOARD, Record
from model.system import PRESETS, Facts, Generation, System
from model.systems import SYSTEMS, default_system, registration, system_class
from pipeline.errors import TriplepointError
from pipeline.format.corpus import LEXICON, SPLITS, CorpusFolder, Manifest
from pipeline.format.input import INPUT_COLUMNS
from pipeline.format.slots import Lexicon
from pipeline.format.traits import Traits
from pipeline.runtime.files import PARTIAL, replacing
from pipeline.runtime.progress import say

WIDEST_BEAM = 512
UNLIMITED = 2**31 - 1
LARGE_CORPUS = 100_000
"""With fewer training examples, the `small` preset is chosen even on a GPU."""
MAY_BE_RAISED = ("epochs", "patience")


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
            if damaged := record.damaged_files(path):
                raise ValueError(f"{damaged[0]} is missing, or has changed since it was trained")
            lexicon = Lexicon.load(path / LEXICON)
            model = system_class(record.system)(
                path, lexicon, record.settings, device, record.traits
            )
            model.load()
        except TriplepointError:
            raise
        except Exception as error:  # each library that reads a file has errors of its own
            repairable = record.can_go_on(path)
            remedy = "repeat its training command" if repairable else "train into a new folder"
            raise TriplepointError(
                f"{path} is damaged ({error}). Copy the run again, or {remedy}."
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
    preset: str | None = None,
    epochs: int | None = None,
    device: str = "auto",
    tensorboard: bool = False,
    **changes: Any,
) -> Record:
    """Train `system` into the folder `out`, or resume it there. `changes` replace settings.

    Without a preset, it takes one that suits the device and the corpus. Of several corpora, the
    first gives the run its lexicon and traits.
    """
    paths = [corpus] if isinstance(corpus, str | Path) else corpus
    sources, out = list(map(CorpusFolder, paths)), Path(out)
    earlier = Record.load(out) if (out / RECORD).exists() else None
    preset = preset or (earlier.preset if earlier else _suitable_preset(sources, device))
    system = system or default_system(preset)
    _check_request(system, preset, sources)
    if tensorboard and not find_spec("tensorboard"):
        raise TriplepointError(
            "TensorBoard is missing. Run `pip install 'triplepoint[tensorboard]'`."
        )
    manifest, lexicon = _joined([source.manifest for source in sources]), sources[0].lexicon
    changes |= {} if epochs is None else {"epochs": epochs}
    settings = system_class(system).choose_settings(preset, manifest, changes)
    record = Record(system, preset, settings, manifest.name, manifest.fingerprint, manifest.traits)
    record = _continued(out, earlier, record, changes) if earlier else record
    is_first = not int(os.environ.get("RANK", 0))  # under torchrun, the first keeps the folder
    if record.finished:
        if is_first:
            say(f"{out} is already trained.")
        return record
    model = system_class(system)(out, lexicon, record.settings, device, manifest.traits)
    if not is_first:
        model.train(*sources)
        return record
    with _claimed(out, earlier):
        record.save(out)
        with replacing(out / LEXICON) as partial:
            lexicon.save(partial)
        if tensorboard:
            (out / TENSORBOARD).mkdir(exist_ok=True)
        started = time.monotonic()
        outcome = model.train(*sources)
        outcome = replace(outcome, seconds=outcome.seconds or time.monotonic() - started)
        record = replace(record.with_files(out), finished=True, **asdict(outcome))
        record.save(out)
    return record


def _suitable_preset(sources: list[CorpusFolder], device: str) -> str:
    rows = sum(source.manifest.splits.get("train", 0) for source in sources)
    if rows < LARGE_CORPUS or device == "cpu":
        return "small"
    import torch  # only now, since most baselines do without it

    return "default" if torch.cuda.is_available() else "small"


def _check_request(system: str, preset: str, sources: list[CorpusFolder]) -> None:
    facts = registration(system)
    if preset not in PRESETS:
        raise TriplepointError(f"There is no preset {preset!r}. Choose {', '.join(PRESETS)}.")
    if preset == "paper" and not facts.has_paper_preset:
        able = [name for name in SYSTEMS if registration(name).has_paper_preset]
        raise TriplepointError(
            f"`{system}` has no `paper` preset. Choose --preset small or default, "
            f"or a system that has one: {', '.join(able)}."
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


def _continued(out: Path, earlier: Record, wanted: Record, changes: Mapping[str, Any]) -> Record:
    """The record of the training in `out`. It is unfinished if there is anything left to do."""
    old, new = earlier.settings, wanted.settings
    raised = {
        n: new[n] for n in MAY_BE_RAISED if n in changes and new.get(n, 0) > old.get(n, UNLIMITED)
    }
    if earlier.corpus_fingerprint != wanted.corpus_fingerprint:
        differences = ["another corpus"]
    elif (earlier.system, earlier.preset) != (wanted.system, wanted.preset):
        pairs = {
            "system": (earlier.system, wanted.system),
            "preset": (earlier.preset, wanted.preset),
        }
        differences = [
            f"{name} {was}, not {now}" for name, (was, now) in pairs.items() if was != now
        ]
    else:
        compared = [n for n in new if n in changes or (n in old and n not in MAY_BE_RAISED)]
        differences = [
            f"{n} {old.get(n)}, not {new[n]}" for n in compared if (old | raised).get(n) != new[n]
        ]
        if differences and not earlier.finished and not any(out.glob("*.safetensors")):
            return wanted  # nothing has been learnt yet, so a mistyped setting can be put right
    if differences:
        raise TriplepointError(
            f"{out} holds a run with {'; '.join(differences)}. "
            "Repeat its own command to resume it, or train into a new folder."
        )
    reopened = replace(
        earlier, settings=old | raised, finished=False, files={}, format_version=FORMAT_VERSION
    )
    if not earlier.finished:
        return reopened
    can_go_on = earlier.can_go_on(out)
    if raised and not can_go_on:
        raise TriplepointError(
            f"{out} has no {LATEST} to go on from. Train the run that it was exported from, or "
            "into a new folder."
        )
    if raised and earlier.epochs:
        from model.training.checkpoint import read_weights

        read_weights(out / LATEST)  # if it is damaged, the run had better stay finished
    try:
        Run.load(out, "cpu")
    except TriplepointError:
        if not can_go_on:
            raise
        say(f"{out} is damaged, and will be repaired.")
        return reopened
    return reopened if raised else earlier


@contextmanager
def _claimed(out: Path, earlier: Record | None) -> Iterator[None]:
    """Hold a folder that is new, empty, or the run whose record was read as `earlier`."""
    from filelock import FileLock, Timeout

    ours = {LOCK, RECORD, RECORD + PARTIAL, ".DS_Store", "lost+found"}
    foreign = out.exists() and (not out.is_dir() or {path.name for path in out.iterdir()} - ours)
    if foreign and not earlier:
        raise TriplepointError(f"{out} exists and is not a run. Train into a new or empty folder.")
    busy = f"Another process is training into {out}. Wait for it, or choose another folder."
    try:
        out.mkdir(parents=True, exist_ok=True)
        with FileLock(out / LOCK).acquire(blocking=False):
            if (out / RECORD).exists() and Record.load(out) != earlier:
                raise TriplepointError(busy)
            yield
    except Timeout:
        raise TriplepointError(busy) from None
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise TriplepointError(
            f"There is no room to write the run {out} ({os.strerror(error.errno)}). "
            "Free some space, and repeat the command to go on."
        ) from error
