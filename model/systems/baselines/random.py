"""The paper's lower bound: a training summary, drawn at random (section 5.2)."""

from collections.abc import Sequence
from random import Random

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from model.inputs.placeholders import PLACEHOLDER_COLUMNS, draws, fill, templates
from model.inputs.streams import evenly_spread
from model.system import Generation, Outcome, System
from pipeline.format.corpus import CorpusFolder, open_parquet
from pipeline.runtime.files import replacing

TEMPLATES = "templates.parquet"
_SCHEMA = pa.schema([("template", pa.list_(pa.string()))])


class RandomSummary(System):
    """The training summaries stay on disk, and only those that are chosen are read."""

    def train(self, corpus: CorpusFolder) -> Outcome:
        with (
            replacing(self.folder / TEMPLATES) as partial,
            pq.ParquetWriter(partial, _SCHEMA, compression="zstd") as file,
        ):
            for rows in evenly_spread(corpus, "train", PLACEHOLDER_COLUMNS):
                file.write_table(pa.table([templates(rows, self.lexicon.q)], _SCHEMA), 8192)
        return Outcome()

    def load(self) -> None:
        metadata = open_parquet(self.folder / TEMPLATES).metadata
        sizes = [metadata.row_group(n).num_rows for n in range(metadata.num_row_groups)]
        self.group_starts = np.cumsum([0, *sizes])

    def choose(self, rows: pa.Table, randoms: list[Random]) -> Sequence[int]:
        """For each row, the number of the training example whose summary it gets."""
        return [random.randrange(self.group_starts[-1]) for random in randoms]

    def generate(self, rows: pa.Table, beam: int, seed: int, trace: bool) -> list[Generation]:
        inputs = rows.to_pylist()
        randoms = [draws(row, seed) for row in inputs]
        chosen = self._templates(np.array(self.choose(rows, randoms)))
        return [
            Generation.of(fill(template, row, self.lexicon, random), self.lexicon.language)
            for template, row, random in zip(chosen, inputs, randoms, strict=True)
        ]

    def _templates(self, numbers: np.ndarray) -> list[list[str]]:
        file = open_parquet(self.folder / TEMPLATES)
        found: dict[int, list[str]] = {}
        groups = self.group_starts.searchsorted(numbers, "right") - 1
        for group in np.unique(groups).tolist():
            wanted = numbers[groups == group]
            column = file.read_row_group(group)["template"].take(wanted - self.group_starts[group])
            found.update(zip(wanted, column.to_pylist(), strict=True))
        return [found[number] for number in numbers]
