import copy
import re
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from model.record import LATEST
from model.training import hardware
from model.training.batches import Batches
from model.training.checkpoint import BEST
from model.training.optimiser import TorchOptimiser, TunedOptimiser
from model.training.settings import Training
from model.training.trainer import Trainer, initialise
from pipeline.errors import TriplepointError
from tests.model.pointer_runs import (
    CPU,
    FIRST_WORD,
    batch_of,
    cuda,
    random_examples,
    tiny_network,
    tiny_settings,
)


def trainer_of(preset="default", device=CPU, **changes):
    network = tiny_network(preset, **changes).train().to(device)
    settings = tiny_settings(preset, mixed_precision=False, **changes).training
    return Trainer(network, TunedOptimiser(network, settings), settings, device)


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_updates_equal_pytorchs_adam_with_clipping_and_l2(preset):
    trainer = trainer_of(preset, table_rate=1.0, lazy_updates=False)
    batch, settings = batch_of(random_examples(0)), trainer.settings
    other = tiny_network(preset).train()
    adam = torch.optim.Adam(
        other.parameters(),
        0.01,
        (0.9, 0.999 if preset == "paper" else 0.99),
        weight_decay=settings.l2,
    )
    for _ in range(3):
        trainer.step(batch, 0.01, len(batch.target))
        adam.zero_grad()
        other.loss(batch).backward()
        if settings.clip:
            limit = settings.clip * len(batch.target)
            assert torch.nn.utils.clip_grad_norm_(other.parameters(), limit) > limit
        adam.step()
    ours, theirs = trainer.network.state_dict(), other.state_dict()
    torch.testing.assert_close(ours, theirs, atol=1e-4, rtol=1e-4)


def test_a_lazy_update_leaves_unused_rows_alone():
    trainer, examples = trainer_of(), random_examples(0)
    table = trainer.network.decoder.embedding.weight
    trainer.step(batch_of(examples), 0.01, 20)
    before, batch = table.detach().clone(), batch_of(examples, [2])
    trainer.step(batch, 0.01, 20)
    assert (table != before).any(1).nonzero()[:, 0].tolist() == batch.previous.unique().tolist()


def test_a_lazy_update_takes_a_rare_row_as_far_as_dense_adam_does():
    moved = []
    for lazy in (False, True):
        table = torch.nn.Embedding(2, 3)
        optimiser = TunedOptimiser(
            torch.nn.ModuleDict({"t": table}), Training(clip=0.0, lazy_updates=lazy)
        )
        first = table.weight.detach().clone()
        for step in range(500):
            table(torch.tensor([0, 1] if step in (300, 380, 420) else [0])).sum().backward()
            optimiser.step(0.001, 1)
        moved.append(first - table.weight)
    torch.testing.assert_close(*moved, rtol=0.06, atol=0)


def test_muon_moves_a_matrix_as_pytorchs_does():
    ours = torch.nn.Linear(40, 64, bias=False)
    theirs, first = copy.deepcopy(ours), ours.weight.detach().clone()
    optimiser = TunedOptimiser(ours, Training(muon=True, clip=0.0))
    muon = torch.optim.Muon(
        theirs.parameters(), 0.01, 0, 0.9, ns_steps=4, adjust_lr_fn="match_rms_adamw"
    )
    for gradient in torch.randn(3, 64, 40, generator=torch.Generator().manual_seed(0)):
        ours.weight.grad, theirs.weight.grad = gradient.clone(), gradient.clone()
        optimiser.step(0.01, 1)
        muon.step()
    assert (ours.weight - theirs.weight).norm() < 0.05 * (theirs.weight - first).norm()


def test_sgd_follows_the_gradient_of_one_text():
    trainer, batch = trainer_of(sgd=True, clip=0.0), batch_of(random_examples(0))
    other = copy.deepcopy(trainer.network)
    other.loss(batch).backward()
    trainer.step(batch, 0.5, 6)
    expected = other.w_h.weight - 0.5 * other.w_h.weight.grad / 6
    torch.testing.assert_close(trainer.network.w_h.weight, expected)


def test_the_schedules_of_the_learning_rate():
    usual, sgd = (trainer_of(learning_rate=1.0, sgd=sgd).optimiser for sgd in (False, True))
    assert [usual.rate(step, 1000, []) for step in (0, 19, 500, 999)] == [0.05, 1, 1, 0.002]
    assert trainer_of("paper").optimiser.rate(999, 1000, []) == 5e-5
    improving = [-epoch for epoch in range(9)]
    assert [sgd.rate(0, 1, improving[:done]) for done in (0, 7, 8, 9)] == [1, 1, 0.5, 0.25]
    assert [sgd.rate(0, 1, [3, 2, 4, 1][:done]) for done in (2, 3, 4)] == [1, 0.5, 0.25]


def test_training_stops_early_and_keeps_the_best_weights(tmp_path):
    trainer = trainer_of(epochs=100, patience=2, learning_rate=0.1, batch_size=3)
    validation = random_examples(1)
    outcome = trainer.fit(random_examples(0), lambda: trainer.loss(validation), tmp_path)
    losses = trainer.position.losses
    assert outcome.epochs == losses.index(min(losses)) + 3 < 100
    for name, loss in ((LATEST, losses[-1]), (BEST, outcome.validation_loss)):
        trainer.network.load_state_dict(load_file(tmp_path / name), strict=False)
        assert trainer.loss(validation) == pytest.approx(loss)


def test_divergence_is_reported_and_saves_no_weights(tmp_path):
    trainer, examples = trainer_of(), random_examples(0)
    trainer.network.output.table.weight.data[FIRST_WORD] = torch.nan
    with pytest.raises(TriplepointError, match="lower learning_rate"):
        trainer.fit(examples, lambda: trainer.loss(examples), tmp_path)
    assert not list(tmp_path.glob("*.safetensors"))


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=cuda)])
def test_mixed_precision_learns_as_full_precision_on_a_cpu_does(device):
    examples, losses = random_examples(0), []
    for where, mixed in ((CPU, False), (torch.device(device), True)):
        trainer = trainer_of(device=where)
        trainer.mixed, batch = mixed, batch_of(examples, device=where)
        losses.append([trainer.step(batch, 0.02, 20).item() for _ in range(10)])
    assert losses[1] == pytest.approx(losses[0], rel=0.05)
    assert losses[1][-1] < 0.8 * losses[1][0]


class Tied(torch.nn.Module):
    """Not one of our networks: its output layer is its embedding table, as in T5."""

    def __init__(self):
        super().__init__()
        self.table, self.output = torch.nn.Embedding(9, 4), torch.nn.Linear(4, 9, bias=False)
        self.output.weight = self.table.weight

    def forward(self, tokens):
        logits = self.output(self.table(tokens))
        return torch.nn.functional.cross_entropy(logits, tokens, reduction="sum")


class Tokens(Batches):
    lengths = np.ones(18, int)

    def batch(self, rows, device):
        return torch.from_numpy(rows % 9)


def test_any_module_batches_and_optimiser_train_and_resume_exactly(tmp_path):
    def fit(folder, epochs):
        settings = Training(batch_size=6, epochs=epochs, learning_rate=1.0, constant_rate=True)
        network = initialise(Tied, settings)
        optimiser = TorchOptimiser(network, settings, torch.optim.Adadelta)
        trainer = Trainer(network, optimiser, settings, CPU)
        return trainer.fit(Tokens(), lambda: trainer.loss(Tokens()), tmp_path / folder)

    halfway = fit("broken", 2).validation_loss
    assert fit("broken", 4).validation_loss == fit("whole", 4).validation_loss < halfway
    assert list(load_file(tmp_path / "whole" / BEST)) == ["table.weight"]


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=cuda)])
@pytest.mark.parametrize("kind", [torch.nn.GRU, torch.nn.LSTM])
def test_an_rnn_is_kept_out_of_autocast(kind, device, monkeypatch):
    monkeypatch.setattr(hardware, "has_bfloat16", lambda device: False)
    rnn, inputs = kind(3, 4).to(device), torch.randn(5, 2, 3, device=device).bfloat16()
    expected, _ = rnn(inputs.float())
    hardware.keep_rnns_in_float32(rnn, torch.device(device))
    with torch.autocast(device, torch.bfloat16):
        torch.testing.assert_close(rnn(inputs)[0], expected)


def test_training_says_once_how_long_it_will_take(tmp_path, monkeypatch, capsys):
    trainer, examples = trainer_of(epochs=4, patience=4, batch_size=2), random_examples(0)
    a_minute_a_step = SimpleNamespace(monotonic=lambda: 60.0 * trainer.position.step)
    monkeypatch.setattr("model.training.trainer.time", a_minute_a_step)
    trainer.fit(examples, lambda: trainer.loss(examples), tmp_path)
    assert re.findall("will take about (.*?)[.]", capsys.readouterr().err) == ["11 minutes"]
