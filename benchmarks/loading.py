"""Time and memory from a large corpus's shards to the first training step.

The large corpus is the given one's shards, repeated. In each copy, the rarer words, entities and
forms are new ones, so the vocabularies grow in step with the rows: faster than in real text.
"""

import argparse
import resource
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from benchmarks.training import about_to_train, untrained
from model.neural.system import NeuralSystem
from pipeline.format.corpus import CorpusFolder

RARE = 3
"""A word or token that a shard holds at most so many times is renamed in each copy."""


class Grown(CorpusFolder):
    def __init__(self, corpus: CorpusFolder, rows: int) -> None:
        super().__init__(corpus.path)
        splits = self.manifest.splits
        self.copies, self.renaming = -(-rows // splits["train"]), 0.0
        grown = {name: count * self.copies for name, count in splits.items()}
        self.manifest = replace(self.manifest, splits=grown)

    def tables(self, split: str, columns: Sequence[str] | None = None) -> Iterator[pa.Table]:
        for copy in range(self.copies):
            for table in super().tables(split, columns):
                started = time.thread_time()
                for name in {"target", "target_with_tuples", "slots", "triples"} if copy else ():
                    if (place := table.schema.get_field_index(name)) >= 0:
                        table = table.set_column(place, name, _renamed(table[name], copy))
                self.renaming += time.thread_time() - started
                yield table


def _renamed(column: pa.ChunkedArray, copy: int) -> pa.Array:
    def rename(strings: pa.Array) -> pa.Array:
        encoded = strings.dictionary_encode()
        old, counts = encoded.dictionary, np.bincount(encoded.indices.drop_null())
        is_new = pc.and_(counts <= RARE, pc.match_substring_regex(old, r"^[\pL\d].*\pL$"))
        new = pc.if_else(is_new, pc.binary_join_element_wise(old, str(copy), ""), old)
        return new.take(encoded.indices)

    lists = column.combine_chunks()
    if not pa.types.is_struct(lists.values.type):
        return pa.ListArray.from_arrays(lists.offsets, rename(lists.values))
    fields = {field.name: lists.values.field(field.name) for field in lists.values.type}
    fields["object_token"] = rename(fields["object_token"])
    triples = pa.StructArray.from_arrays(list(fields.values()), list(fields))
    return pa.ListArray.from_arrays(lists.offsets, triples)


def start_training(system: NeuralSystem, corpus: CorpusFolder) -> str:
    trainer, examples, _ = about_to_train(system, corpus)
    settings = trainer.settings
    [rows, *_] = examples.shuffled(settings.batch_size, settings.pool, np.random.default_rng(0))
    trainer.step(
        examples.batch(rows, trainer.device), settings.learning_rate, examples.tokens(rows)
    )
    sizes = len(system.source_vocabulary), len(system.target_vocabulary)
    return "has taken a step, with {:,} source and {:,} target tokens,".format(*sizes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=CorpusFolder, required=True)
    parser.add_argument("--rows", type=int, default=4_000_000)
    parser.add_argument("--system", default="pointer", help="one without epochs trains to its end")
    options = parser.parse_args()
    corpus = Grown(options.corpus, options.rows)
    system = untrained(corpus, "default", "cpu", options.system)
    wall, cpu = time.perf_counter(), time.process_time()
    with tempfile.TemporaryDirectory() as folder:
        system.folder = Path(folder)
        if isinstance(system, NeuralSystem):
            done = start_training(system, corpus)
        else:
            system.train(corpus)
            done = "is trained"
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu - corpus.renaming
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    peak *= 1 if sys.platform == "darwin" else 1024
    print(f"On {corpus.manifest.splits['train']:,} rows, {options.system} {done}", end=" ")
    print(f"after {wall:.0f} s ({cpu:.0f} s of CPU without the renaming), in {peak / 1e9:.1f} GB")


if __name__ == "__main__":
    main()
