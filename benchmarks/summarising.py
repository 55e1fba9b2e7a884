"""`triplepoint summarise` on a whole graph: its rate and memory at two sizes, and its start-up.

The graph is a DBpedia folder's triples, classes and labels, as one N-Triples file. The smaller one
holds every tenth subject. rdflib, which only loads the file, is timed on the smaller.
"""

import argparse
import bz2
import resource
import shlex
import subprocess
import sys
import tempfile
import time
import zlib
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.watch import memory_of
from pipeline.sources.dbpedia.demo import EXAMPLE

DUMPS = ("mappingbased_objects", "mappingbased_literals", "instance_types", "labels")


def write_graph(dumps: Path, out: Path, step: int) -> int:
    """The triples of every `step`th subject. Returns their number."""
    count = 0
    with out.open("wb") as graph:
        for name in DUMPS:
            with bz2.open(next(dumps.rglob(f"{name}_en.ttl.bz2"))) as dump:
                for line in dump:
                    if line.startswith(b"<") and zlib.crc32(line.partition(b" ")[0]) % step == 0:
                        graph.write(line)
                        count += 1
    return count


def watch(command: list[str], out: Path) -> tuple[float, float, int]:
    """Seconds on the clock, seconds of CPU, and the peak memory of all the command's processes."""

    def cpu() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    started, used, memory = time.perf_counter(), cpu(), 0
    with out.open("wb") as file:
        process = psutil.Popen(command, stdout=file, stderr=subprocess.DEVNULL)
        while True:
            try:
                status = process.wait(timeout=0.2)
                break
            except psutil.TimeoutExpired:
                with suppress(psutil.Error):
                    memory = max(memory, sum(map(memory_of, [process, *process.children(True)])))
    if status:
        raise subprocess.CalledProcessError(status, command)
    return time.perf_counter() - started, cpu() - used, memory


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dumps", type=Path)
    parser.add_argument("--run", default="plain")
    parser.add_argument("--steps", type=int, nargs="+", default=[10, 1])
    parser.add_argument("--peer", help="another command to time on the smaller graph's file")
    arguments = parser.parse_args()
    summarise = [sys.executable, "-m", "triplepoint", "summarise", arguments.run]
    with tempfile.TemporaryDirectory() as folder:
        graph, out = Path(folder, "graph.nt"), Path(folder, "summaries.txt")
        seconds, cpu, _ = min(watch([*summarise, str(EXAMPLE)], out) for _ in range(3))
        print(f"three entities: {seconds:.2f} s, {cpu:.2f} s of CPU")
        for step in arguments.steps:
            triples = write_graph(arguments.dumps, graph, step)
            seconds, cpu, memory = watch([*summarise, str(graph), "--skip-bad-lines"], out)
            count = out.read_bytes().count(b"\n")
            print(
                f"{triples:,} triples, {graph.stat().st_size / 1e6:.0f} MB: {count:,} summaries in "
                f"{seconds:.1f} s ({count / seconds:,.0f} a second), {cpu:.1f} s of CPU "
                f"({count / cpu:,.0f} a second), {memory / 1e6:.0f} MB",
                flush=True,
            )
            if step == max(arguments.steps):
                load = "import rdflib, sys; rdflib.Graph().parse(sys.argv[1])"
                seconds, cpu, memory = watch([sys.executable, "-c", load, str(graph)], out)
                print(
                    f"    rdflib's load: {seconds:.1f} s, {cpu:.1f} s of CPU, {memory / 1e6:.0f} MB"
                )
                if arguments.peer:
                    seconds, _, memory = watch([*shlex.split(arguments.peer), str(graph)], out)
                    count = out.read_bytes().count(b"\n")
                    print(f"    the peer: {count:,} in {seconds:.1f} s, {memory / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
