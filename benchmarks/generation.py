"""Beam 8 across a batch, against a beam search of one input at a time. Also `summarise`'s start-up.

Without `--run` it first trains the paper's size briefly, so that summaries end as real ones do.
"""

import argparse
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

from benchmarks.plain_pointer import PlainPointer
from benchmarks.training import loss_after, untrained
from model.run import Run
from model.systems.pointer import Pointer
from pipeline.format.corpus import CorpusFolder
from pipeline.format.input import INPUT_COLUMNS
from pipeline.sources.dbpedia.demo import EXAMPLE

BEAM = 8


def briefly_trained(corpus: CorpusFolder, device: str) -> Pointer:
    system = untrained(corpus, "default", device, validation_rows=10)
    loss_after(system, corpus, 5000)
    return system


def compare(system: Pointer, corpus: CorpusFolder, count: int) -> None:
    rows = next(corpus.tables("validation", INPUT_COLUMNS))
    rows = rows.take(np.linspace(0, len(rows) - 1, min(count, len(rows))).astype(int))
    plain, inputs, search = PlainPointer(system.network), system.inputs(rows), system.search(BEAM)
    started = time.perf_counter()
    batches = (inputs.batch(np.array([row]), system.hardware) for row in range(len(rows)))
    expected = [plain.beam_search(batch, search) for batch in batches]
    slow = len(rows) / (time.perf_counter() - started)
    started = time.perf_counter()
    generations = system.generate(rows, BEAM, seed=0, trace=False)
    fast = len(rows) / (time.perf_counter() - started)
    tokens = system.target_vocabulary.tokens
    pairs = zip(generations, expected, strict=True)
    same = sum(found.tokens == [tokens[n] for n in numbers] for found, numbers in pairs)
    size = system.settings.architecture.size
    print(f"m = {size}, {len(tokens):,} target tokens, on {system.hardware}")
    print(f"one at a time  {slow:7.1f} inputs/s")
    print(f"batched        {fast:7.1f} inputs/s  {fast / slow:.1f} times")
    print(f"{same} of {len(rows)} summaries are the same")


def start_up(run: Path) -> None:
    program = str(Path(sys.executable).with_name("triplepoint"))
    commands = {
        "import torch": [sys.executable, "-c", "import torch"],
        "summarise": [program, "summarise", str(run), str(EXAMPLE)],
        "--help": [program, "--help"],
    }
    for name, command in commands.items():
        times = []
        for _ in range(3):
            started = time.perf_counter()
            subprocess.run(command, check=True, capture_output=True)
            times.append(time.perf_counter() - started)
        print(f"{name:13}  {min(times):7.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=CorpusFolder, required=True)
    parser.add_argument("--run", type=Path, help="A pointer run on that corpus.")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--inputs", type=int, default=64)
    options = parser.parse_args()
    if options.run:
        compare(Run.load(options.run, options.device).model, options.corpus, options.inputs)
        start_up(options.run)
    else:
        compare(briefly_trained(options.corpus, options.device), options.corpus, options.inputs)


if __name__ == "__main__":
    main()
