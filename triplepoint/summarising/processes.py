"""Work on a stream in several processes, in order and in bounded memory."""

import gc
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import cache
from itertools import chain, islice
from typing import Any

from pipeline.errors import TriplepointError
from pipeline.runtime.cores import threads

_make: Callable[[], Callable[[Any], Any]]
"""In a worker process, gives the function that does the work."""


def map_in_order(
    function: Callable[[Any], Any],
    tasks: Iterable[Any],
    workers: int,
    fewest: int,
    make: Callable[[], Callable[[Any], Any]] | None = None,
) -> Iterator[Any]:
    """`map(function, tasks)`. With fewer than `fewest` tasks, no process is worth starting.

    If `function` cannot be pickled, each worker calls `make` once for its own.
    """
    rest = iter(tasks)
    first = list(islice(rest, fewest if workers > 1 else 0))
    if len(first) < fewest:
        yield from map(function, chain(first, rest))
        return
    # A forked process would inherit the threads of torch or Arrow in a broken state.
    context = multiprocessing.get_context("spawn")
    start = function if make is None else None, make, max(threads() // workers, 1)
    pool = ProcessPoolExecutor(workers, context, _start, start)
    running: deque[Future] = deque()
    try:
        for task in chain(first, rest):
            running.append(pool.submit(_work, task))
            if len(running) > 2 * workers:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    except BrokenProcessPool:
        raise TriplepointError(
            "A worker process died, perhaps for lack of memory. Try fewer --workers."
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def collect_garbage_rarely() -> None:
    """A batch makes many small objects and no cycles, so frequent sweeps are wasted time."""
    gc.set_threshold(100_000)


def _start(function: Any, make: Any, thread_count: int) -> None:
    global _make
    _make = cache(make or (lambda: function))
    collect_garbage_rarely()
    os.environ["OMP_NUM_THREADS"] = str(thread_count)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent reports Ctrl-C.
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _work(task: Any) -> Any:
    return _make()(task)
