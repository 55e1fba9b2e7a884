"""A whole corpus build, beside rdflib merely loading the same dumps."""

import argparse
import logging
import tempfile
import time
from pathlib import Path

import rdflib

from benchmarks.watch import watch_build
from pipeline.dumps.catalogue import locate
from pipeline.dumps.ntriples import unpacked


def rdflib_seconds(dumps: Path) -> float:
    logging.getLogger("rdflib").setLevel(logging.CRITICAL)
    started = time.perf_counter()
    graph = rdflib.Graph()
    for path in locate(dumps).values():
        with unpacked(path) as (file, _):
            graph.parse(file, format="nt")
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dumps", type=Path, required=True)
    dumps = parser.parse_args().dumps
    with tempfile.TemporaryDirectory() as folder:
        ours = watch_build(dumps, Path(folder))
    theirs = rdflib_seconds(dumps)
    print(f"Build: {ours.seconds:.1f} s, {ours.memory / 1e9:.2f} GB")
    print(f"rdflib, loading only: {theirs:.1f} s")
    print(f"Ratio: {theirs / ours.seconds:.2f}")


if __name__ == "__main__":
    main()
