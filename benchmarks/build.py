"""A whole corpus build, beside rdflib merely loading the same dumps."""

import argparse
import logging
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import rdflib

from benchmarks.watch import build_command
from pipeline.sources.dbpedia.dumps.catalogue import locate
from pipeline.sources.dbpedia.dumps.ntriples import unpacked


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
        started = time.perf_counter()
        subprocess.run(build_command(dumps, Path(folder)), stdout=sys.stderr, check=True)
        ours = time.perf_counter() - started
    theirs = rdflib_seconds(dumps)
    print(f"Build: {ours:.1f} s")
    print(f"rdflib, loading only: {theirs:.1f} s")
    print(f"Ratio: {theirs / ours:.2f}")


if __name__ == "__main__":
    main()
