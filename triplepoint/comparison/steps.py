"""The work behind CompareSystems, as plain functions, and the process that each runs in."""

import json
import multiprocessing
import os
import random
import signal
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from model.evaluation.outputs import write_outputs
from model.evaluation.split import Draws, Split
from model.inputs.triple_labels import labels_with_class
from model.metrics.measures import Counts
from pipeline.errors import TriplepointError

TEXTS = "outputs.txt"
_DRAWS = "draws.json"
_COUNTS = "counts.npz"
_VERDICTS = "verdicts.json"
SAMPLES = 8


def decode(source: Path, corpus: Path, split: str, device: str, out: Path) -> None:
    draws = Split(corpus, split).outputs(source, device=device)
    (out / _DRAWS).write_text(json.dumps(draws))
    write_outputs(out / TEXTS, draws[0])


def count(
    decoded: Path, corpus: Path, split: str, measures: list[str], check_on: str | None, out: Path
) -> None:
    """`check_on` is the fact checker's device. Without one, nothing is checked."""
    inputs, draws = Split(corpus, split), load_draws(decoded)
    checker = inputs.checker(check_on) if check_on else None
    counts: dict[str, Any] = inputs.count([draws], measures, checker)[0]
    np.savez_compressed(out / _COUNTS, **counts)
    if checker:
        rows = sample_rows(inputs)
        judged = checker.judge([(labels_with_class(inputs.inputs[n]), draws[0][n]) for n in rows])
        (out / _VERDICTS).write_text(json.dumps(list(map(asdict, judged))))


def sample_rows(split: Split) -> list[int]:
    """The inputs whose texts the report shows: drawn at random, the same for any systems."""
    return random.Random(0).sample(range(len(split)), min(SAMPLES, len(split)))


def load_verdicts(counted: Path) -> list[dict[str, Any]]:
    """The checker's judgement of each sample text, if it was asked."""
    path = counted / _VERDICTS
    return json.loads(path.read_bytes()) if path.exists() else []


def load_draws(decoded: Path) -> Draws:
    return json.loads((decoded / _DRAWS).read_bytes())


def load_counts(counted: Path) -> Counts:
    with np.load(counted / _COUNTS) as arrays:
        return dict(arrays)


def run_in_subprocess(threads: int, step: Callable[..., object], *arguments: object) -> None:
    """Run a step in a new interpreter.

    Torch must stay out of any process that Luigi may fork, and the numeric libraries read their
    thread limit only as they load.
    """
    before = os.environ.get("OMP_NUM_THREADS")
    os.environ["OMP_NUM_THREADS"] = str(threads)
    try:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _follow_parent) as pool:
            pool.submit(step, *arguments).result()
    except BrokenExecutor as error:
        raise TriplepointError(
            f"The process that ran `{step.__name__}` died, perhaps for lack of memory. Run the "
            "same command again, with fewer --workers if it recurs: finished work is kept."
        ) from error
    finally:
        del os.environ["OMP_NUM_THREADS"]
        os.environ.update({"OMP_NUM_THREADS": before} if before else {})


def _follow_parent() -> None:
    """End with the worker, so that a stopped comparison leaves no training running."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=watch, daemon=True).start()
