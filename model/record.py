"""`run.json`: how a run was trained, and which files it is made of."""

import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from pipeline.errors import TriplepointError
from pipeline.format.traits import Traits
from pipeline.runtime.files import PARTIAL, replacing, sha256

FORMAT_VERSION = 2
RECORD = "run.json"
LOCK = "run.lock"
LATEST = "latest.safetensors"
"""The checkpoint that training goes on from. Generation does without it."""
TENSORBOARD = "tensorboard"
SHARED = "examples"
"""While several processes train, the folder of arrays that they share."""
_BINARY = {".safetensors", ".parquet", ".npz", ".npy", ".model", ".bin"}
"""Files that can be damaged and still read without an error."""


@dataclass(frozen=True)
class Record:
    system: str
    preset: str
    settings: dict[str, Any]
    corpus_name: str
    corpus_fingerprint: str
    traits: Traits
    """Those of the corpus that it was trained on."""
    finished: bool = False
    epochs: int = 0
    seconds: float = 0.0
    validation_loss: float | None = None
    files: dict[str, str | None] = field(default_factory=dict)
    """What a finished run is made of, with the SHA-256 of each binary file. Empty in format 1."""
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

    def with_files(self, folder: Path) -> "Record":
        """The record with the files that are in the folder now."""
        found = (path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file())
        files = {
            path.as_posix(): sha256(folder / path) if path.suffix in _BINARY else None
            for path in found
            if path.name not in (RECORD, LOCK, LATEST) and path.suffix != PARTIAL
            if TENSORBOARD not in path.parts and SHARED not in path.parts
        }
        return replace(self, files=files)

    def can_go_on(self, folder: Path) -> bool:
        """Whether training may take this finished run up again.

        Without its checkpoint, a run with epochs would start afresh and overwrite its best weights.
        """
        return not self.epochs or (folder / LATEST).exists()

    def damaged_files(self, folder: Path) -> list[str]:
        """The binary files that are missing, or have changed since the run was trained."""
        return [
            name
            for name, checksum in self.files.items()
            if checksum and not ((folder / name).is_file() and sha256(folder / name) == checksum)
        ]


def _unfolded(settings: dict[str, Any]) -> dict[str, Any]:
    """Format 1 had one setting, `paper`, for what are now several."""
    if "paper" not in settings:
        return settings
    paper = settings.pop("paper")
    ours = ("scaled", "frequency_bias", "mixed_precision", "lazy_updates", "constrained")
    theirs = {"batch_norm": paper, "constant_rate": paper, "uniform_init": 0.1 if paper else 0.0}
    return settings | dict.fromkeys(ours, not paper) | theirs | {"beta2": 0.999 if paper else 0.99}
