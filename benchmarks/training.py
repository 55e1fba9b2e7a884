"""Examples a second at the paper's size, against a plain step-by-step statement of the model.

With `--quality N` it trains on N examples twice, with and without the shortcuts that only
approximate (sorted batches, sampled softmax, lazy updates, bfloat16), and prints both losses.
"""

import argparse
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch

from benchmarks.plain_pointer import PlainPointer
from model.neural.examples import Examples
from model.neural.system import NeuralSystem
from model.system import Outcome
from model.systems import system_class
from model.training.hardware import training_on
from model.training.trainer import Trainer, initialise
from pipeline.format.corpus import CorpusFolder

EXACT = {"samples": 0, "pool": 1, "lazy_updates": False, "mixed_precision": False}


def untrained(
    corpus: CorpusFolder, preset: str, device: str, name: str = "pointer", **changes: Any
) -> Any:
    kind = system_class(name)
    settings = kind.choose_settings(preset, corpus.manifest, changes)
    return kind(Path(tempfile.mkdtemp()), corpus.lexicon, settings, device, corpus.manifest.traits)


def about_to_train(system: Any, corpus: CorpusFolder) -> tuple[Trainer, Examples, Examples]:
    """Run `train` up to its first step. Gives its trainer, training and validation examples."""
    handed = []
    system.fit = lambda *arguments: handed.extend(arguments) or Outcome()
    with tempfile.TemporaryDirectory() as folder:
        system.folder = Path(folder)
        system.train(corpus)
    trainer, training, validation, _ = handed
    return trainer, training, validation


def speed(step: Callable[[np.ndarray], object], batches: list[np.ndarray], cuda: bool) -> float:
    """Examples a second, after a tenth of the batches, or one, to warm up.

    One thread on a CPU is timed in CPU time, which other work on the machine disturbs less.
    """
    clock = time.perf_counter if cuda or torch.get_num_threads() > 1 else time.process_time
    warm, times = max(1, len(batches) // 10), []
    for part in (batches[:warm], batches[warm:]):
        for rows in part:
            step(rows)
        if cuda:
            torch.cuda.synchronize()
        times.append(clock())
    return sum(map(len, batches[warm:])) / (times[1] - times[0])


def typical_batches(system: NeuralSystem, examples: Examples, steps: int) -> list[np.ndarray]:
    """Some to warm up, then `steps` spread evenly from the narrowest to the widest of an epoch."""
    settings = system.settings.training
    batches = examples.shuffled(settings.batch_size, settings.pool, np.random.default_rng(0))
    batches.sort(key=lambda rows: examples.lengths[rows].max())
    warm = [batches[len(batches) // 2]] * max(1, steps // 9)
    return warm + [batches[int((n + 0.5) / steps * len(batches))] for n in range(steps)]


def plain_speed(system: NeuralSystem, corpus: CorpusFolder, steps: int) -> float:
    settings, (examples, _) = system.settings.training, system.prepare(corpus)
    plain = PlainPointer(initialise(system.build_network, settings)).to(system.hardware)
    optimiser = torch.optim.Adam(
        plain.parameters(), settings.learning_rate, weight_decay=settings.l2
    )

    def step(rows: np.ndarray) -> None:
        optimiser.zero_grad()
        plain.loss(examples.batch(rows, system.hardware)).backward()
        optimiser.step()

    first, *rest = typical_batches(system, examples, steps)
    return speed(step, [first[:8], *rest], system.hardware.type == "cuda")


def fast_speed(system: NeuralSystem, corpus: CorpusFolder, steps: int) -> float:
    trainer, examples, _ = about_to_train(system, corpus)
    with training_on(system.hardware):

        def step(rows: np.ndarray) -> None:
            batch = examples.batch(rows, trainer.device)
            trainer.step(batch, trainer.settings.learning_rate, examples.tokens(rows))

        return speed(step, typical_batches(system, examples, steps), trainer.device.type == "cuda")


def speeds(
    corpus: CorpusFolder, device: str, name: str, **changes: Any
) -> Iterator[tuple[str, float]]:
    """Examples a second with each preset. For `pointer`, the plain model's come first."""
    for preset, steps in {"paper": 3, "default": 18, "small": 36}.items():
        if preset == "paper" and name != "pointer":
            continue
        system = untrained(corpus, preset, device, name, validation_rows=10, **changes)
        steps *= 20 if system.hardware.type == "cuda" else 1
        if preset == "paper":  # first, because training changes the allocator for the process
            yield "the plain model, step by step", plain_speed(system, corpus, steps)
        yield f"{name}, preset {preset}", fast_speed(system, corpus, steps)


def loss_after(system: NeuralSystem, corpus: CorpusFolder, count: int) -> float:
    """The validation loss after `count` examples, with the whole schedule of learning rates."""
    trainer, examples, validation = about_to_train(system, corpus)
    settings, random, batches = system.settings.training, np.random.default_rng(0), []
    steps = max(1, count // settings.batch_size)
    while len(batches) < steps:
        batches += examples.shuffled(settings.batch_size, settings.pool, random)
    with training_on(system.hardware):
        for step, rows in enumerate(batches[:steps]):
            batch = examples.batch(rows, trainer.device)
            trainer.step(batch, trainer.optimiser.rate(step, steps, []), examples.tokens(rows))
        return trainer.loss(validation)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=CorpusFolder, required=True)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--system", default="pointer")
    parser.add_argument("--batch-size", type=int)
    parser.add_argument("--quality", type=int, metavar="N")
    parser.add_argument("--preset", default="default", help="for --quality")
    options = parser.parse_args()
    corpus, changes = (
        options.corpus,
        {"batch_size": options.batch_size} if options.batch_size else {},
    )
    if options.quality:
        for name, own in (("exact", EXACT), ("fast", {})):
            own = own | changes | {"validation_rows": 1000}
            system = untrained(corpus, options.preset, options.device, options.system, **own)
            print(f"{name:5}  validation loss {loss_after(system, corpus, options.quality):.3f}")
        return
    first = 0.0
    for name, rate in speeds(corpus, options.device, options.system, **changes):
        first = first or rate
        print(f"{name:30} {rate:9,.1f} examples/s  {rate / first:5.1f} times", flush=True)


if __name__ == "__main__":
    main()
