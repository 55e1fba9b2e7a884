"""The paper's lower bound: a training summary, drawn at random (section 5.2)."""

import pyarrow as pa

from model.inputs.placeholders import PLACEHOLDER_COLUMNS, draws, fill, templates
from model.system import Generation, Outcome, System
from pipeline.format.corpus import CorpusFolder, open_parquet, write_parquet

TEMPLATES = "templates.parquet"


class RandomSummary(System):
    def train(self, corpus: CorpusFolder) -> Outcome:
        shards = corpus.tables("train", PLACEHOLDER_COLUMNS)
        column = pa.chunked_array(templates(rows, self.lexicon.q) for rows in shards)
        write_parquet(pa.table({"template": column}), self.folder / TEMPLATES, 1 << 16)
        return Outcome()

    def load(self) -> None:
        self.templates = open_parquet(self.folder / TEMPLATES).read()["template"]

    def generate(self, rows: pa.Table, beam: int, seed: int, trace: bool) -> list[Generation]:
        generations = []
        for row in rows.to_pylist():
            random = draws(row, seed)
            template = random.choice(self.templates).as_py()
            generations.append(Generation.of(fill(template, row, self.lexicon, random)))
        return generations
