"""A training step of each network, in the ways that a GPU takes it."""

import numpy as np
import pytest
import torch

from model.systems import system_class
from model.training.optimiser import TunedOptimiser
from model.training.trainer import Trainer, initialise
from pipeline.format.corpus import CorpusFolder
from tests.model.pointer_runs import TINY, cuda

ROWS = np.arange(16)


class OneShard(CorpusFolder):
    def tables(self, split, columns=None):
        yield next(super().tables(split, columns))[:100]


@pytest.fixture(params=["grounded", "pointer", "triples2gru", "triples2lstm", "webnlg-baseline"])
def prepared(request, demo_corpus, tmp_path):
    corpus, kind = OneShard(demo_corpus), system_class(request.param)
    changes = TINY | {"size": 32, "dropout": 0.0}
    system = kind(
        tmp_path,
        corpus.lexicon,
        kind.choose_settings("small", corpus.manifest, changes),
        "cpu",
        corpus.manifest.traits,
    )
    examples, _ = system.prepare(corpus)
    settings = system.settings.training
    return initialise(system.build_network, settings), settings, examples


def trainer_on(device, network, settings):
    optimiser = TunedOptimiser(network.to(device), settings)
    return Trainer(network, optimiser, settings, torch.device(device))


def test_a_step_reads_no_value_back_from_its_device(prepared):
    """The meta device has no values to read, and refuses a tensor that was left on the CPU."""
    network, settings, examples = prepared
    optimiser = TunedOptimiser(network.to("meta"), settings)
    network.loss(examples.batch(ROWS, torch.device("meta"))).backward()
    # DistributedDataParallel waits for every weight's gradient.
    assert all(weight.grad is not None for weight in network.parameters())
    optimiser.step(0.01, 100)
    assert all(weight.grad is None for weight in network.parameters())


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=cuda)])
def test_it_learns_in_mixed_precision(prepared, device):
    network, settings, examples = prepared
    trainer = trainer_on(device, network, settings)
    trainer.mixed, batch = True, examples.batch(ROWS, trainer.device)
    losses = [trainer.step(batch, 0.01, len(batch.target)).item() for _ in range(4)]
    assert losses[-1] < 0.97 * losses[0]


@cuda
def test_a_step_on_a_gpu_never_waits_for_it(prepared):
    network, settings, examples = prepared
    trainer = trainer_on("cuda", network, settings)
    first = trainer.step(examples.batch(ROWS, trainer.device), 0.01, 100)
    torch.cuda.set_sync_debug_mode("error")
    try:
        second = trainer.step(examples.batch(ROWS, trainer.device), 0.01, 100)
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert second < first
