"""The one training loop."""

import math
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor, distributed, nn
from torch.nn.parallel import DistributedDataParallel

from model.record import LATEST
from model.system import Outcome
from model.training.batches import Batches
from model.training.checkpoint import (
    BEST,
    DamagedWeightsError,
    Position,
    load_weights,
    read_weights,
    save_weights,
)
from model.training.hardware import has_bfloat16, in_any_process, keep_rnns_in_float32, processes
from model.training.history import HistoryLine, history
from model.training.optimiser import Optimiser
from model.training.settings import Training
from pipeline.errors import TriplepointError
from pipeline.runtime.progress import Progress, say

CHECKPOINT_SECONDS = 60.0
FORECAST_SECONDS = 10.0
"""How long training is timed before it says how long it will take."""
HISTORY_STEPS = 50
"""The history has the mean training loss of every so many steps."""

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
        keep_rnns_in_float32(network, device)
        self.shared = DistributedDataParallel(network) if self.world > 1 else network
        self.mixed = settings.mixed_precision and has_bfloat16(device)
        self.position = Position()
        self._clock = self._saved = time.monotonic()
        self._has_forecast = False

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
        self._resume(folder, validate)
        losses = self.position.losses
        log = nullcontext(lambda _: None) if self.rank else history(folder, self.position.step)
        with log as record, _deferred_interrupts() as interrupted:
            while len(losses) < self.settings.epochs and not self._stalled():
                report = self._epoch(training, folder, record, interrupted)
                loss = validate()
                self._check_finite(loss)
                record(self._entry(validation_loss=loss))
                best = loss < min(losses, default=math.inf)
                losses.append(loss)
                if best and self.rank == 0:
                    save_weights(folder / BEST, self.network, self.position)
                self._save(folder)
                self._say(f"{report}, validation loss {loss:.3f}{' (best)' if best else ''}")
                if self.rank == 0:
                    show()
        if len(losses) < self.settings.epochs:
            self._say(
                f"Stopped early: no better loss in {self.settings.patience} epochs. "
                "To go on, raise the setting patience."
            )
        return Outcome(len(losses), self.position.seconds, min(losses))

    def _resume(self, folder: Path, validate: Callable[[], float]) -> None:
        if (folder / LATEST).exists():
            self.position = load_weights(folder / LATEST, self.network, self.optimiser)
            self._say(f"Resuming at step {self.position.step:,}.")
        position = self.position
        if 0 < position.epochs < self.settings.epochs:
            position.schedule_start = position.step
        position.epochs = self.settings.epochs
        if position.losses and in_any_process(self.rank == 0 and _is_damaged(folder / BEST))[0]:
            self._say(f"{BEST} is missing or damaged. The latest weights take its place.")
            # No epoch whose weights are lost may count as better than these.
            loss = validate()
            position.losses = [*(max(each, loss) for each in position.losses[:-1]), loss]
            if self.rank == 0:
                save_weights(folder / BEST, self.network, position)
            self._save(folder)

    def _epoch(
        self,
        training: Batches,
        folder: Path,
        record: Callable[[HistoryLine], None],
        interrupted: threading.Event,
    ) -> str:
        """Train on what is left of the current epoch, and describe how it went."""
        settings, position = self.settings, self.position
        epoch = len(position.losses)
        random = np.random.default_rng([settings.seed, epoch])
        batches = training.shuffled(settings.batch_size, settings.pool, random)
        if min(map(len, batches)) < self.world:
            raise TriplepointError(f"A batch is too small for {self.world} processes. Use fewer.")
        steps, start = settings.epochs * len(batches), position.schedule_start
        left = batches[position.step - epoch * len(batches) :]
        name, count = f"Epoch {epoch + 1} of {settings.epochs}", sum(map(len, left))
        done = (epoch + 1) * len(training) - count
        progress = Progress(name, settings.epochs * len(training), "examples", done)
        whole_epoch, lately, waited = _MeanLoss(), _MeanLoss(), 0.0
        self.network.train()
        started = time.monotonic()
        for number, rows in enumerate(left, 1):
            asked, own = time.monotonic(), rows[self.rank :: self.world]
            batch = training.batch(own, self.device)
            waited += time.monotonic() - asked
            rate = self.optimiser.rate(position.step - start, steps - start, position.losses)
            loss = self.step(batch, rate, len(rows) if settings.sgd else training.tokens(rows))
            for mean in (whole_epoch, lately):
                mean.add(loss, training.tokens(own))
            if position.step % HISTORY_STEPS == 0 or number == len(left):
                self._check_finite(lately.value())
                record(self._entry(training_loss=lately.value(), learning_rate=rate))
                lately = _MeanLoss()
            if self.rank == 0:
                self._forecast(time.monotonic() - started, number, steps - position.step)
                progress.advance(len(rows))
            is_due = time.monotonic() - self._saved >= CHECKPOINT_SECONDS
            stop, is_due = in_any_process(interrupted.is_set(), is_due)
            if stop or is_due:
                self._save(folder)
            if stop:
                self._say("Interrupted. The same command resumes from here.")
                raise KeyboardInterrupt
        seconds = max(time.monotonic() - started, 1e-9)
        speed = f"{count / seconds:,.0f} examples/s, {waited / seconds:.1%} waiting for data"
        return f"{name}: {speed}, training loss {whole_epoch.value():.3f}" if left else name

    def _stalled(self) -> bool:
        losses = self.position.losses
        if not losses or self.position.step < self.settings.least_steps:
            return False
        return len(losses) - losses.index(min(losses)) > self.settings.patience

    def _forecast(self, seconds: float, steps_done: int, steps_left: int) -> None:
        if not self._has_forecast and seconds >= FORECAST_SECONDS:
            self._has_forecast, minutes = True, seconds / steps_done * steps_left / 60
            span = f"{minutes:.0f} minutes" if minutes < 120 else f"{minutes / 60:,.0f} hours"
            if minutes >= 2:
                say(f"Training will take about {span}. Ctrl-C saves it, to be resumed.")

    def _entry(self, **figures: float) -> HistoryLine:
        position = self.position
        seconds = round(position.seconds + time.monotonic() - self._clock, 1)
        return {
            "step": position.step,
            "epoch": len(position.losses) + 1,
            "seconds": seconds,
        } | figures

    def _check_finite(self, figure: float) -> None:
        if in_any_process(not math.isfinite(figure))[0]:
            raise TriplepointError(
                f"Training diverged by step {self.position.step:,}; what was saved before is kept. "
                "Train into a new folder with a lower learning_rate."
            )

    def _save(self, folder: Path) -> None:
        """Write the checkpoint, unless a step has spoilt it. Every process must call this."""
        tensors = [*self.network.parameters(), *self.optimiser.state_dict().values()]
        self._check_finite(sum(tensor.detach().sum().item() for tensor in tensors))
        now = time.monotonic()
        self.position.seconds += now - self._clock
        self._clock = now
        if self.rank == 0:
            save_weights(folder / LATEST, self.network, self.position, self.optimiser)
        if self.world > 1:
            distributed.barrier()  # torchrun ends the others as soon as one process has left
        self._saved = time.monotonic()

    def _say(self, message: str) -> None:
        if self.rank == 0:
            say(message)


class _MeanLoss:
    """A running mean of the loss per token. Only `value` waits for the device."""

    def __init__(self) -> None:
        self.total: Tensor | float = 0.0
        self.tokens = 0

    def add(self, loss: Tensor, tokens: int) -> None:
        self.total, self.tokens = self.total + loss.float(), self.tokens + tokens

    def value(self) -> float:
        return float(self.total) / max(self.tokens, 1)


def _is_damaged(weights: Path) -> bool:
    try:
        read_weights(weights)
    except (DamagedWeightsError, FileNotFoundError):
        return True
    return False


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
