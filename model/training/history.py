"""A run's losses as JSON Lines, and the same for TensorBoard if the run has a folder for it."""

import json
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from model.record import TENSORBOARD
from pipeline.runtime.files import replacing

HISTORY = "history.jsonl"

HistoryLine = dict[str, Any]
"""`step`, `epoch` and `seconds`, with a training loss and learning rate or a validation loss."""
_CURVES = ("training_loss", "learning_rate", "validation_loss")


@contextmanager
def history(folder: Path, step: int) -> Iterator[Callable[[HistoryLine], None]]:
    """Gives a function that adds a line. Lines after `step`, which a crash undid, are dropped."""
    path, kept = folder / HISTORY, []
    for line in path.read_bytes().splitlines() if path.exists() else ():
        with suppress(ValueError):  # a crash may have cut the last line
            kept += [entry] if (entry := json.loads(line))["step"] <= step else []
    with replacing(path) as partial:
        partial.write_text("".join(json.dumps(entry) + "\n" for entry in kept), "utf-8")
    with ExitStack() as stack:
        file = stack.enter_context(path.open("a", buffering=1, encoding="utf-8"))
        plot = stack.enter_context(_tensorboard(folder / TENSORBOARD))
        for entry in kept:
            plot(entry)

        def add(entry: HistoryLine) -> None:
            file.write(json.dumps(entry) + "\n")
            plot(entry)

        yield add


@contextmanager
def _tensorboard(folder: Path) -> Iterator[Callable[[HistoryLine], None]]:
    if not folder.is_dir():
        yield lambda entry: None
        return
    from torch.utils.tensorboard import SummaryWriter

    shutil.rmtree(folder)
    with SummaryWriter(folder, flush_secs=10) as writer:

        def plot(entry: HistoryLine) -> None:
            for name in entry.keys() & _CURVES:
                writer.add_scalar(name, entry[name], entry["step"])

        yield plot
