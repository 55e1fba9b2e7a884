"""A run folder: training into one, and generating from one."""

import json
import time
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from model.reslot import reslot
from model.system import INPUT_COLUMNS, Generation, System
from model.systems import DEFAULT_SYSTEM, system_class
from pipeline.corpus import LEXICON, CorpusFolder
from pipeline.slots import Lexicon

FORMAT_VERSION = 1
RECORD = "run.json"


@dataclass(frozen=True)
class Record:
    """How a run was trained."""

    system: str
    preset: str
    settings: dict[str, Any]
    corpus_name: str
    corpus_fingerprint: str
    finished: bool = False
    epochs: int = 0
    seconds: float = 0.0
    validation_loss: float | None = None
    format_version: int = FORMAT_VERSION

    def save(self, folder: Path) -> None:
        (folder / RECORD).write_text(json.dumps(asdict(self), indent=2) + "\n", "utf-8")

    @classmethod
    def load(cls, folder: Path) -> "Record":
        return cls(**json.loads((folder / RECORD).read_bytes()))


@dataclass(frozen=True)
class Run:
    """A trained system."""

    path: Path
    record: Record
    lexicon: Lexicon
    model: System

    @classmethod
    def load(cls, path: str | Path, device: str = "auto") -> "Run":
        path = Path(path)
        record = Record.load(path)
        lexicon = Lexicon.load(path / LEXICON)
        model = system_class(record.system)(path, lexicon, record.settings, device)
        model.load()
        return cls(path, record, lexicon, model)

    @property
    def system(self) -> str:
        return self.record.system

    def generate(
        self, rows: pa.Table, lexicon: Lexicon, beam: int = 8, seed: int = 0, trace: bool = False
    ) -> list[Generation]:
        """A summary for each row of a corpus whose lexicon is `lexicon`."""
        return self.model.generate(self.inputs(rows, lexicon), beam, seed, trace)

    def inputs(self, rows: pa.Table, lexicon: Lexicon) -> pa.Table:
        """The rows as the system reads them: what a word's `slot` and `triple` count in."""
        rows = rows.select(INPUT_COLUMNS)
        return rows if lexicon == self.lexicon else reslot(rows, lexicon, self.lexicon)


def train(
    corpus: str | Path,
    out: str | Path,
    system: str = DEFAULT_SYSTEM,
    preset: str = "default",
    epochs: int | None = None,
    device: str = "auto",
    **changes: Any,
) -> Record:
    """Train `system` into the folder `out`, or resume it there. `changes` replace settings."""
    source, out = CorpusFolder(corpus), Path(out)
    changes |= {"epochs": epochs} if epochs else {}
    settings = system_class(system).choose_settings(preset, source.manifest, changes)
    record = Record(system, preset, settings, source.manifest.name, source.manifest.fingerprint)
    out.mkdir(parents=True, exist_ok=True)
    record.save(out)
    source.lexicon.save(out / LEXICON)
    started = time.monotonic()
    outcome = system_class(system)(out, source.lexicon, settings, device).train(source)
    outcome = replace(outcome, seconds=outcome.seconds or time.monotonic() - started)
    record = replace(record, finished=True, **asdict(outcome))
    record.save(out)
    return record
