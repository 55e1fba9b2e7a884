"""Counting on all cores."""

import multiprocessing
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import TypeVar

from pipeline.runtime.cores import threads

Job = TypeVar("Job")
Result = TypeVar("Result")


def parallel_map(work: Callable[[Job], Result], jobs: Sequence[Job]) -> Iterator[Result]:
    """`map`, in several processes if there are jobs and cores enough."""
    workers = min(threads(), len(jobs))
    if workers < 2:
        yield from map(work, jobs)
        return
    # Forking costs nothing, and is safe here: the counting uses neither torch nor Arrow.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    with ProcessPoolExecutor(workers, context) as pool:
        yield from pool.map(work, jobs)
