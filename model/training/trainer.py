"""The one training loop."""

import math
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor, distributed, nn
from torch.nn.parallel import DistributedDataParallel

from model.system import Outcome
from model.training.batches import Batches
from model.training.checkpoint import BEST, LATEST, Position, load_weights, save_weights
from model.training.hardware import has_bfloat16, processes
from model.training.optimiser import Optimiser
from model.training.settings import Training
from pipeline.errors import TriplepointError
from pipeline.runtime.progress import Progress, say

CHECKPOINT_SECONDS = 60.0

Module = TypeVar("Module", bound=nn.Module)


def initialise(build: Callable[[], Module], settings: Training) -> Module:
    """A network whose first weights follow from the seed."""
    torch.manual_seed(settings.seed)
    network = build()
    if settings.uniform_init:
        for parameter in network.parameters():
            nn.init.uniform_(parameter, -settings.uniform_init, settings.uniform_init)
    return network


class Trainer:
    """Trains any module on `device` whose `forward` gives a batch's summed loss.

    Make it inside `training_on`. Of several processes, only the first writes and reports.
    """

    def __init__(
        self, network: nn.Module, optimiser: Optimiser, settings: Training, device: torch.device
    ) -> None:
        self.network, self.optimiser = network, optimiser
        self.settings, self.device = settings, device
        self.rank, self.world = processes()
        self.shared = DistributedDataParallel(network) if self.world > 1 else network
        self.mixed = settings.mixed_precision and has_bfloat16(device)
        self.position = Position()
        self._clock = self._saved = time.monotonic()

    def step(self, batch: Any, learning_rate: float, count: int) -> Tensor:
        """One update, on this process's share of a batch of `count`. It never waits for a GPU."""
        seed = hash((self.settings.seed, self.position.step, self.rank)) % 2**63
        torch.default_generator.manual_seed(seed)
        if self.device.type == "cuda":
            torch.cuda.manual_seed(seed)
        with torch.autocast(self.device.type, torch.bfloat16, self.mixed):
            loss = self.shared(batch)
        # The processes' gradients are averaged, and the objective is a sum.
        (loss * self.world).backward()
        self.optimiser.step(learning_rate, count)
        self.position.step += 1
        return loss.detach()

    @torch.no_grad()
    def loss(self, examples: Batches) -> float:
        """The exact loss, in nats a token. Every process gets the same figure."""
        self.network.eval()
        total = torch.zeros((), dtype=torch.float64, device=self.device)
        if self.world > 1:
            for buffer in self.network.buffers():
                distributed.broadcast(buffer, 0)
        for rows in examples.by_length(self.settings.batch_size)[self.rank :: self.world]:
            total += self.network(examples.batch(rows, self.device))
        if self.world > 1:
            distributed.all_reduce(total)
        return total.item() / examples.tokens(np.arange(len(examples)))

    def fit(
        self,
        training: Batches,
        validate: Callable[[], float],
        folder: Path,
        show: Callable[[], None] = lambda: None,
    ) -> Outcome:
        """Train to the end, from the folder's checkpoint if it has one.

        After each epoch, `validate` gives the loss, or any figure of which less is better, such as
        100 minus BLEU. `show` then prints samples.
        """
        folder.mkdir(exist_ok=True)
        if (folder / LATEST).exists():
            self.position = load_weights(folder / LATEST, self.network, self.optimiser)
            self._say(f"Resuming at step {self.position.step:,}.")
        losses = self.position.losses
        while len(losses) < self.settings.epochs and not self._stalled():
            report = self._epoch(training, folder)
            loss = validate()
            if not math.isfinite(loss):
                raise TriplepointError(
                    "Training diverged. Train into a new folder with a lower learning_rate."
                )
            best = loss < min(losses, default=math.inf)
            losses.append(loss)
            if best and self.rank == 0:
                save_weights(folder / BEST, self.network, self.position)
            self._save(folder)
            self._say(f"{report}, validation loss {loss:.3f}{' (best)' if best else ''}")
            if self.rank == 0:
                show()
        if len(losses) < self.settings.epochs:
            self._say(f"Stopped early: no better loss in {self.settings.patience} epochs.")
        return Outcome(len(losses), self.position.seconds, min(losses))

    def _epoch(self, training: Batches, folder: Path) -> str:
        """Train on what is left of the current epoch, and describe how it went."""
        settings, epoch = self.settings, len(self.position.losses)
        random = np.random.default_rng([settings.seed, epoch])
        batches = training.shuffled(settings.batch_size, settings.pool, random)
        if min(map(len, batches)) < self.world:
            raise TriplepointError(f"A batch is too small for {self.world} processes. Use fewer.")
        steps = settings.epochs * len(batches)
        left = batches[self.position.step - epoch * len(batches) :]
        name, count = f"Epoch {epoch + 1} of {settings.epochs}", sum(map(len, left))
        done = (epoch + 1) * len(training) - count
        progress = Progress(name, settings.epochs * len(training), "examples", done)
        total, tokens, waited = torch.zeros((), device=self.device), 0, 0.0
        self.network.train()
        started = time.monotonic()
        with _deferred_interrupts() as interrupted:
            for rows in left:
                asked = time.monotonic()
                batch = training.batch(rows[self.rank :: self.world], self.device)
                waited += time.monotonic() - asked
                learning_rate = self.optimiser.rate(self.position.step, steps, self.position.losses)
                summed = len(rows) if settings.sgd else training.tokens(rows)
                total += self.step(batch, learning_rate, summed)
                tokens += training.tokens(rows[self.rank :: self.world])
                if self.rank == 0:
                    progress.advance(len(rows))
                if interrupted.is_set():
                    self._save(folder)
                    self._say("Interrupted. The same command resumes from here.")
                    raise KeyboardInterrupt
                if time.monotonic() - self._saved >= CHECKPOINT_SECONDS:
                    self._save(folder)
        loss, seconds = total.item() / max(tokens, 1), max(time.monotonic() - started, 1e-9)
        speed = f"{count / seconds:,.0f} examples/s, {waited / seconds:.1%} waiting for data"
        return f"{name}: {speed}, training loss {loss:.3f}" if left else name

    def _stalled(self) -> bool:
        losses = self.position.losses
        return bool(losses) and len(losses) - losses.index(min(losses)) > self.settings.patience

    def _save(self, folder: Path) -> None:
        now = time.monotonic()
        self.position.seconds += now - self._clock
        self._clock = now
        if self.rank == 0:
            save_weights(folder / LATEST, self.network, self.position, self.optimiser)
        self._saved = time.monotonic()

    def _say(self, message: str) -> None:
        if self.rank == 0:
            say(message)


@contextmanager
def _deferred_interrupts() -> Iterator[threading.Event]:
    """Turn Ctrl-C and a scheduler's SIGTERM into an event, so that neither tears a step."""
    event = threading.Event()
    main = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if main else ()
    before = {number: signal.signal(number, lambda *_: event.set()) for number in numbers}
    try:
        yield event
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
