"""Time and memory from a large corpus's shards to the first training step, against plain Python.

The large corpus is the given one's training shards, repeated. Its vocabulary does not grow.
"""

import argparse
import resource
import sys
import time
from collections import Counter
from dataclasses import replace

import numpy as np

from benchmarks.training import trainer_of, untrained
from model.systems.pointer import Pointer
from pipeline.format.corpus import CorpusFolder


class Repeated(CorpusFolder):
    def __init__(self, corpus: CorpusFolder, rows: int) -> None:
        super().__init__(corpus.path)
        splits = self.manifest.splits
        self.copies = -(-rows // splits["train"])
        self.manifest = replace(
            self.manifest, splits={k: n * self.copies for k, n in splits.items()}
        )

    def shards(self, split: str) -> list:
        return super().shards(split) * self.copies


def plain_rate(corpus: CorpusFolder) -> float:
    """Rows a second, counting and numbering one shard's tokens in Python."""
    started = time.perf_counter()
    rows = next(corpus.tables("train", list(Pointer.columns))).to_pylist()
    lists = [
        row["target"] + [t for triple in row["triples"] for t in triple.values()] for row in rows
    ]
    counts = Counter(token for tokens in lists for token in tokens)
    index = {token: number for number, (token, _) in enumerate(counts.most_common())}
    numbered = [np.array([index[token] for token in tokens]) for tokens in lists]
    return len(numbered) / (time.perf_counter() - started)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=CorpusFolder, required=True)
    parser.add_argument("--rows", type=int, default=4_000_000)
    parser.add_argument("--system", default="pointer", choices=["pointer", "grounded"])
    options = parser.parse_args()
    corpus = Repeated(options.corpus, options.rows)

    started = time.perf_counter()
    system = untrained(corpus, "default", "cpu", options.system)
    examples, _ = system.prepare(corpus)
    batches = examples.shuffled(
        system.settings.training.batch_size, system.settings.training.pool, np.random.default_rng(0)
    )
    trainer = trainer_of(system, exact=False)
    seconds = time.perf_counter() - started
    waited = 0.0
    started = time.perf_counter()
    for rows in batches[:5]:
        asked = time.perf_counter()
        batch = examples.batch(rows, trainer.device)
        waited += time.perf_counter() - asked
        trainer.step(batch, system.settings.training.learning_rate, examples.tokens(rows))
    share = waited / (time.perf_counter() - started)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    peak *= 1 if sys.platform == "darwin" else 1024

    fast = len(examples) / seconds
    print(f"{len(examples):,} rows start in {seconds:.1f} s, in {peak / 1e9:.2f} GB at most")
    if options.system == "pointer":
        plain = plain_rate(corpus)
        print(f"{fast:,.0f} rows/s against {plain:,.0f} in plain Python: {fast / plain:.1f} times")
    print(f"Making batches takes {share:.2%} of training")


if __name__ == "__main__":
    main()
