"""Running a build while watching its memory, and which stages are at work."""

import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil


@dataclass(frozen=True)
class Usage:
    seconds: float
    memory: int
    """The peak over all processes, mapped files included and shared pages counted once."""
    stages: Counter
    """Seconds on the clock by stage. Stages that run side by side divide them."""


def build_command(dumps: Path, folder: Path) -> list[str]:
    options = [f"--dumps={dumps}", f"--out={folder / 'corpus'}", f"--cache={folder / 'cache'}"]
    return [sys.executable, "-m", "luigi", "--module", "tasks", "BuildFullCorpus", *options]


def watch_build(dumps: Path, folder: Path) -> Usage:
    """Build the Full corpus in `folder`, from an empty cache."""
    cache = folder / "cache"
    command = build_command(dumps, folder)
    started = last = time.perf_counter()
    memory, stages = 0, Counter[str]()
    build = psutil.Popen(command, stdout=sys.stderr)
    while build.poll() is None:
        with suppress(psutil.Error):
            processes = [build, *build.children(recursive=True)]
            memory = max(memory, sum(map(memory_of, processes)))
        running = [path.name.partition("-")[0] for path in cache.glob("*.partial")] or ["other"]
        now = time.perf_counter()
        for stage in running:
            stages[stage] += (now - last) / len(running)
        last = now
        with suppress(psutil.TimeoutExpired):
            build.wait(timeout=0.5)
    if not (folder / "corpus").exists():
        raise subprocess.CalledProcessError(1, command)
    return Usage(time.perf_counter() - started, memory, stages)


def memory_of(process: psutil.Process) -> int:
    counts = process.memory_full_info()
    return getattr(counts, "pss", counts.rss)
