"""The files of a WebSplit folder and their columns. See docs/websplit.md."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

import pyarrow as pa

from pipeline.format.corpus import MANIFEST, WEBSPLIT_TASK

REPHRASING = pa.struct(
    [
        ("texts", pa.list_(pa.string())),  # one for each part; joined by spaces, they are the text
        ("partition", pa.list_(pa.list_(pa.int32()))),  # each part's triples, from 1
    ]
)
TRIPLE = pa.struct([(name, pa.string()) for name in ("subject", "predicate", "object")])
ROW = pa.schema(
    [
        ("sentence", pa.string()),
        ("category", pa.string()),
        ("triples", pa.list_(TRIPLE)),
        ("rephrasings", pa.list_(REPHRASING)),
    ]
)


@dataclass(frozen=True)
class SplitManifest:
    fingerprint: str
    counts: dict[str, dict[str, int]]
    """For each split, its complex `sentences`, its `pairs` and its distinct `triples`."""
    e_max: int
    """The most triples that a sentence has."""
    files: dict[str, int]
    """Each file of the folder but the manifest, with its size in bytes."""
    checksums: dict[str, str]
    """The SHA-256 of each of `files`."""
    task: str = WEBSPLIT_TASK

    def save(self, folder: Path) -> None:
        (folder / MANIFEST).write_text(json.dumps(asdict(self), indent=2) + "\n", "utf-8")

    @classmethod
    def find(cls, folder: Path) -> "SplitManifest | None":
        """The folder's manifest, if it is a WebSplit folder's."""
        try:
            return cls(**json.loads((folder / MANIFEST).read_bytes()))
        except (OSError, ValueError, TypeError):
            return None

    def rows(self) -> list[tuple[str, int, int, int]]:
        """Each split's name and counts, and then their sums."""
        rows = [(k, n["sentences"], n["pairs"], n["triples"]) for k, n in self.counts.items()]
        sentences, pairs, triples = map(sum, list(zip(*rows, strict=True))[1:])
        return [*rows, ("all", sentences, pairs, triples)]


def split_file(split: str) -> str:
    return f"data/{split}.parquet"
