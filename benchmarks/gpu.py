"""Every CUDA test and benchmark, as one Markdown table. Run it in a checkout that has its tests.

A part that fails or runs out of time gets a row that says so, and the other parts still run.
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path

import torch

from model.training.hardware import choose_device
from pipeline.errors import TriplepointError
from pipeline.format.corpus import CorpusFolder

ROOT = Path(__file__).parents[1]
SECONDS = 570
"""For all parts. One may use more than its share, but not all that is left."""


def parts(corpus: Path, device: str) -> dict[str, list[str]]:
    given = ["--corpus", str(corpus.resolve()), "--device", device]
    return {
        "training": ["benchmarks.training", *given],
        "training, batches of 1,024": ["benchmarks.training", *given, "--batch-size=1024"],
        "grounded": ["benchmarks.training", *given, "--system=grounded"],
        "generation": ["benchmarks.generation", *given],
        "tests": ["pytest", "tests/model", "-k", "gpu or cuda", "-q", "--tb=line", "-rf"],
    }


def result_of(module: list[str], seconds: float) -> list[str]:
    """The lines that `python -m` prints on standard output, and how it ended if not well."""
    try:
        done = subprocess.run(
            [sys.executable, "-u", "-m", *module], cwd=ROOT, capture_output=True, timeout=seconds
        )
        printed, errors = done.stdout, done.stderr.decode().splitlines()
        ending = [f"FAILED ({done.returncode}) {''.join(errors[-1:])}"] if done.returncode else []
    except subprocess.TimeoutExpired as error:
        printed, ending = error.stdout or b"", [f"STOPPED after {seconds:.0f} s"]
    return [" ".join(line.split()) for line in printed.decode().splitlines() if line] + ending


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, default=Path("data/full"))
    parser.add_argument("--device", default="cuda", help="`cpu` rehearses the command")
    parser.add_argument("--out", type=Path, default=Path("gpu.md"))
    options = parser.parse_args()
    try:
        device = choose_device(options.device)
        CorpusFolder(options.corpus)
    except TriplepointError as error:
        sys.exit(f"Error: {error}")
    name = torch.cuda.get_device_name(device) if device.type == "cuda" else "No GPU"
    end, todo, failed = time.monotonic() + SECONDS, parts(options.corpus, options.device), False
    with options.out.open("w", buffering=1, encoding="utf-8") as table:

        def write(line: str) -> None:
            print(line, flush=True)
            print(line, file=table)

        write(f"{name}, torch {torch.__version__}, {os.cpu_count()} cores\n")
        write("| part | result |\n|---|---|")
        for done, (part, module) in enumerate(todo.items()):
            share = (end - time.monotonic()) * min(1, 2 / (len(todo) - done + 1))
            for line in result_of(module, share):
                write(f"| {part} | {line.replace('|', '/')} |")
                failed |= line.startswith(("FAILED", "STOPPED"))
    sys.exit(failed)


if __name__ == "__main__":
    main()
