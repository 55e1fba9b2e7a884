"""Builds from pairs and from a graph, at two sizes: time, memory, and rdflib for comparison."""

import argparse
import json
import re
import resource
import subprocess
import sys
import tempfile
import time
from itertools import count, islice
from pathlib import Path

from pipeline.runtime.progress import size
from pipeline.sources.pairs.read import opened, read_pairs

_ENTITY = re.compile(r'(/entity/Q|"id": "Q)(?=\d)')
_RDFLIB = "import rdflib, sys; rdflib.Graph().parse(sys.argv[1])"
_MEASURED = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, stdout=2);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def write_pairs(sample: Path, pairs: int, folder: Path) -> list[str]:
    """The sample over and over, with other subjects in each copy."""
    given = [(e.triples, text) for e in read_pairs(sample) if e.triples for text in e.texts]
    with (folder / "pairs.jsonl").open("w") as file:
        for copy, (triples, text) in islice(((n, p) for n in count() for p in given), pairs):
            old = triples[0][0]
            new = f"{old} {chr(ord('A') + copy % 26)}{copy}"
            renamed = [[new if term == old else term for term in triple] for triple in triples]
            print(json.dumps({"triples": renamed, "text": text.replace(old, new)}), file=file)
    return ["BuildPairsCorpus", f"--source={folder / 'pairs.jsonl'}"]


def write_graph(graph: Path, texts: Path, copies: int, folder: Path) -> list[str]:
    """Wikidata's N-Triples and their texts, with other ids in each copy."""
    for sample, name in ((graph, "graph.nt"), (texts, "texts.jsonl")):
        with opened(sample) as file:
            content = file.read()
        with (folder / name).open("w", encoding="utf-8") as copy:
            copy.writelines(_ENTITY.sub(rf"\g<1>{n + 100}", content) for n in range(copies))
    return ["BuildGraphCorpus", f"--source={folder}/graph.nt", f"--texts={folder}/texts.jsonl"]


def measure(name: str, *arguments: str) -> None:
    """Run Python with `arguments`, and print its seconds and its largest process."""

    def cpu() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    started, cpu_before = time.perf_counter(), cpu()
    command = [sys.executable, "-c", _MEASURED, sys.executable, *arguments]
    peak = int(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout) * 1024
    seconds, used = time.perf_counter() - started, cpu() - cpu_before
    print(f"{name}: {seconds:.1f} s, {used:.1f} s of CPU, largest process {size(peak)}", flush=True)


def build(name: str, options: list[str], folder: Path, workers: int) -> None:
    places = f"--out={folder / 'corpus'}", f"--cache={folder / 'cache'}", f"--workers={workers}"
    measure(name, "-m", "luigi", "--module", "tasks", *options, *places)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=Path, help="a pairs file, such as DART's dev set")
    parser.add_argument("--graph", type=Path, help="Wikidata's truthy N-Triples")
    parser.add_argument("--texts", type=Path, help="the graph's texts, as JSON Lines")
    parser.add_argument("--workers", type=int, default=2)
    arguments = parser.parse_args()
    for pairs in (10_000, 100_000) if arguments.pairs else ():
        with tempfile.TemporaryDirectory() as folder:
            options = write_pairs(arguments.pairs, pairs, Path(folder))
            build(f"{pairs:,} pairs", options, Path(folder), arguments.workers)
    for copies in (2, 20) if arguments.graph else ():
        with tempfile.TemporaryDirectory() as folder:
            options = write_graph(arguments.graph, arguments.texts, copies, Path(folder))
            build(f"The graph {copies} times", options, Path(folder), arguments.workers)
            measure("  rdflib, only loading it", "-c", _RDFLIB, f"{folder}/graph.nt")


if __name__ == "__main__":
    main()
