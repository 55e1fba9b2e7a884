"""Examples a second at the paper's size, against a plain step-by-step statement of the model.

With `--quality N` it trains on N examples twice, with and without the shortcuts that only
approximate (sorted batches, sampled softmax, lazy updates, bfloat16), and prints both losses.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch

from benchmarks.plain_pointer import PlainPointer
from model.neural.examples import Examples
from model.systems import system_class
from model.systems.pointer import Pointer
from model.training.hardware import training_on
from model.training.optimiser import TunedOptimiser
from model.training.trainer import Trainer, initialise
from pipeline.format.corpus import CorpusFolder


def untrained(
    corpus: CorpusFolder, preset: str, device: str, name: str = "pointer", **changes: int
) -> Any:
    kind = system_class(name)
    return kind(
        Path(),
        corpus.lexicon,
        kind.choose_settings(preset, corpus.manifest, changes),
        device,
        corpus.manifest.traits,
    )


def trainer_of(system: Pointer, exact: bool) -> Trainer:
    usual = system.settings
    shortcuts = {"samples": 0, "pool": 1, "lazy_updates": False, "mixed_precision": False}
    system.settings = usual.changed(**shortcuts) if exact else usual
    settings = system.settings.training
    network = initialise(system.build_network, settings).to(system.hardware)
    system.settings = usual
    return Trainer(network, TunedOptimiser(network, settings), settings, system.hardware)


def speed(step: Callable[[np.ndarray], object], batches: list[np.ndarray], cuda: bool) -> float:
    """Examples a second, after a tenth of the batches, or one, to warm up."""
    warm = max(1, len(batches) // 10)
    times = []
    for part in (batches[:warm], batches[warm:]):
        for rows in part:
            step(rows)
        if cuda:
            torch.cuda.synchronize()
        times.append(time.perf_counter())
    return sum(map(len, batches[warm:])) / (times[1] - times[0])


def plain_speed(system: Pointer, examples: Examples, steps: int) -> float:
    plain = PlainPointer(initialise(system.build_network, system.settings.training)).to(
        system.hardware
    )
    optimiser = torch.optim.Adam(plain.parameters(), system.settings.training.learning_rate)

    def step(rows: np.ndarray) -> None:
        optimiser.zero_grad()
        plain.loss(examples.batch(rows, system.hardware)).backward()
        optimiser.step()

    size = system.settings.training.batch_size
    batches = list(np.random.default_rng(0).integers(len(examples), size=(steps, size)))
    return speed(step, [batches[0][:8], *batches[1:]], system.hardware.type == "cuda")


def fast_speed(trainer: Trainer, examples: Examples, steps: int) -> float:
    """The batches are spread evenly from the shortest to the longest, to stand for an epoch."""
    batches = examples.shuffled(
        trainer.settings.batch_size, trainer.settings.pool, np.random.default_rng(0)
    )
    batches.sort(key=examples.tokens)
    warm = [batches[len(batches) // 2]] * max(1, steps // 9)
    chosen = [batches[int((n + 0.5) / steps * len(batches))] for n in range(steps)]

    def step(rows: np.ndarray) -> None:
        batch = examples.batch(rows, trainer.device)
        trainer.step(batch, trainer.settings.learning_rate, examples.tokens(rows))

    return speed(step, warm + chosen, trainer.device.type == "cuda")


def learn(trainer: Trainer, examples: Examples, count: int) -> None:
    """Train on `count` examples, with the whole schedule of learning rates."""
    settings, random, batches = trainer.settings, np.random.default_rng(0), []
    steps = max(1, count // settings.batch_size)
    while len(batches) < steps:
        batches += examples.shuffled(settings.batch_size, settings.pool, random)
    for step, rows in enumerate(batches[:steps]):
        batch = examples.batch(rows, trainer.device)
        trainer.step(batch, trainer.optimiser.rate(step, steps, []), examples.tokens(rows))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=CorpusFolder, required=True)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--preset", default="default", choices=["default", "small"])
    parser.add_argument("--batch-size", type=int)
    parser.add_argument("--quality", type=int, metavar="N")
    options = parser.parse_args()
    changes = {"batch_size": options.batch_size} if options.batch_size else {}
    system = untrained(
        options.corpus, options.preset, options.device, validation_rows=1000, **changes
    )
    training, validation = system.prepare(options.corpus)
    device, settings = system.hardware, system.settings
    print(
        f"{device}, {torch.get_num_threads()} threads, m = {settings.architecture.size}, "
        f"{len(system.target_vocabulary):,} target tokens, batch {settings.training.batch_size}"
    )
    if options.quality:
        with training_on(device):
            for name, exact in (("exact", True), ("fast", False)):
                trainer = trainer_of(system, exact)
                learn(trainer, training, options.quality)
                print(f"{name:5}  validation loss {trainer.loss(validation):.3f}", flush=True)
        return
    scale = 20 if device.type == "cuda" else 1
    # First, because the fast side changes the allocator for the whole process.
    plain = plain_speed(system, training, 4 * scale)
    print(f"plain, step by step  {plain:9,.1f} examples/s")
    with training_on(device):
        for name, exact, steps in (("fast, exact", True, 9), ("fast", False, 27)):
            fast = fast_speed(trainer_of(system, exact), training, steps * scale)
            print(f"{name:19}  {fast:9,.1f} examples/s  {fast / plain:.1f} times")
        system = untrained(options.corpus, options.preset, options.device, "grounded", **changes)
        training, _ = system.prepare(options.corpus)
        own = fast_speed(trainer_of(system, exact=False), training, 27 * scale)
        print(f"grounded             {own:9,.1f} examples/s  {own / fast:.2f} of the pointer's")


if __name__ == "__main__":
    main()
