"""Builds from a sample copied many times: time by stage, memory and disk."""

import argparse
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.replicate import replicate
from benchmarks.watch import watch_build
from pipeline.format.corpus import Manifest
from pipeline.runtime.progress import size


def measure(sample: Path, copies: int | None, folder: Path) -> float:
    if not (folder / "dumps").exists():
        with ProcessPoolExecutor(1) as pool:  # so that the build has the memory back
            pool.submit(replicate, sample, folder / "dumps", copies).result()
    usage = watch_build(folder / "dumps", folder)
    manifest = Manifest.load(folder / "corpus")
    print(f"\n{f'{copies} times the sample' if copies else 'Full size'}: {usage.seconds:,.0f} s")
    print(f"  {manifest.articles:,} articles, {sum(manifest.splits.values()):,} kept")
    print("  lines:", ", ".join(f"{k} {v['lines']:,}" for k, v in manifest.inputs.items()))
    print("  seconds:", ", ".join(f"{k} {v:,.0f}" for k, v in usage.stages.items()))
    print(f"  peak memory: {size(usage.memory)}")
    for name in ("dumps", "cache", "corpus"):
        print(f"  {name}: {size(sum(f.stat().st_size for f in (folder / name).rglob('*')))}")
    return usage.seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dumps", type=Path, required=True, help="the sample")
    parser.add_argument("--full", action="store_true", help="DBpedia's size: needs 25 GB of disk")
    parser.add_argument("--keep", type=Path, help="with --full, a folder to build in and keep")
    arguments = parser.parse_args()
    seconds = []
    for copies in [None] if arguments.full else [1, 10]:
        with tempfile.TemporaryDirectory() as folder:
            kept = arguments.full and arguments.keep
            seconds.append(measure(arguments.dumps, copies, kept or Path(folder)))
    if not arguments.full:
        print(f"Ratio of the times: {seconds[1] / seconds[0]:.1f}")


if __name__ == "__main__":
    main()
