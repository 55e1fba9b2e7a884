"""A look-up through `triplepoint inspect` on a million rows, beside a filtered read by pandas.

The large corpus is the first shard of `--corpus` under new names, in a temporary folder.
"""

import argparse
import math
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.format.corpus import (
    INDEX,
    INDEX_ROW,
    LEXICON,
    SURFACE_FORMS,
    CorpusFolder,
    write_parquet,
)
from triplepoint.inspection.corpus import open_corpus

ROWS_PER_SHARD = 25_000
PANDAS = (
    "import sys, pandas; "
    "print(pandas.read_parquet(sys.argv[1], filters=[('item', '==', sys.argv[2])]).iloc[0])"
)


def replicate(source: Path, out: Path, rows: int) -> tuple[str, str]:
    """Write a corpus of at least `rows` rows, and return the IRI and label of its last."""
    corpus = CorpusFolder(source)
    examples = next(corpus.tables("train"))
    shard = examples.take(np.arange(ROWS_PER_SHARD) % len(examples))
    shards, index = math.ceil(rows / ROWS_PER_SHARD), []
    (out / "data").mkdir()
    for number in range(shards):
        row = pa.array(np.arange(ROWS_PER_SHARD) + number * ROWS_PER_SHARD)
        renamed = shard
        for column, separator in (("item", "_"), ("label", " ")):
            names = pc.binary_join_element_wise(shard[column], row.cast(pa.string()), separator)
            renamed = renamed.set_column(shard.column_names.index(column), column, names)
        write_parquet(renamed, out / f"data/train-{number:05}-of-{shards:05}.parquet")
        place = [pa.repeat("train", len(row)), row, pa.nulls(len(row), pa.string())]
        index.append(
            pa.table([*renamed.select(INDEX_ROW.names[:3]).columns, *place], schema=INDEX_ROW)
        )
    write_parquet(pa.concat_tables(index), out / INDEX)
    for name in (LEXICON, SURFACE_FORMS):
        shutil.copyfile(source / name, out / name)
    files = {p.relative_to(out).as_posix(): p.stat().st_size for p in out.rglob("*.*")}
    total = shards * ROWS_PER_SHARD
    splits = {"train": total, "validation": 0, "test": 0}
    replace(corpus.manifest, articles=total, splits=splits, dropped={}, files=files).save(out)
    return renamed["item"][-1].as_py(), renamed["label"][-1].as_py()


def measure(name: str, command: list[str], expected: str, repeats: int = 3) -> float:
    """Print a command's median seconds and its peak memory, and return the seconds."""
    seconds, cpu, peaks = [], [], []
    for _ in range(repeats):
        with tempfile.TemporaryFile("w+", encoding="utf-8") as output:
            started = time.perf_counter()
            with subprocess.Popen(command, stdout=output, stderr=output) as process:
                usage = os.wait4(process.pid, 0)[2]
            seconds.append(time.perf_counter() - started)
            output.seek(0)
            if expected not in (text := output.read()):
                sys.exit(f"{name} did not print {expected!r}:\n{text}")
        cpu.append(usage.ru_utime + usage.ru_stime)
        peaks.append(usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6)
    median = statistics.median(seconds)
    print(f"{name:<28}{median:>8.2f}{statistics.median(cpu):>8.2f}{max(peaks):>9.0f}")
    return median


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, required=True)
    parser.add_argument("--rows", type=int, default=1_000_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        # In another process, since a child's peak memory counts from its parent's.
        with ProcessPoolExecutor(1) as pool:
            iri, label = pool.submit(replicate, options.corpus, Path(folder), options.rows).result()
        inspect = [str(Path(sys.executable).with_name("triplepoint")), "inspect", folder]
        print(f"{len(open_corpus(folder)):,} rows; targets: 1 s and 500 MB")
        print(f"{'':<28}{'wall s':>8}{'CPU s':>8}{'peak MB':>9}")
        ours = measure("inspect, by IRI", [*inspect, iri], "Annotated")
        measure("inspect, by lower-case name", [*inspect, label.lower()], "Annotated")
        measure("inspect, misspelt name", [*inspect, label[:2] + "q" + label[2:]], "Did you mean")
        measure("inspect --sample 5", [*inspect, "--sample", "5"], "Annotated")
        read = [sys.executable, "-c", PANDAS, f"{folder}/data", iri]
        theirs = measure("pandas, filtered by IRI", read, "summary", repeats=1)
        print(f"inspect is {theirs / ours:.1f} times as fast as pandas")


if __name__ == "__main__":
    main()
