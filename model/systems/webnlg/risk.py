"""A second stage of training, which raises the expected gain of the texts that a network samples.

This is minimum-risk training (Shen et al. 2016) with the samples weighted equally, and so also
REINFORCE with the samples' mean as its baseline.
"""

import shutil
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import cast

import numpy as np
import torch
from torch import Tensor, distributed, nn

from model.decoding.beam import State
from model.inputs.vocabulary import END, START
from model.neural.examples import Examples
from model.neural.network import Batch
from model.neural.settings import PaperSettings
from model.neural.system import NeuralSystem
from model.settings import Settings, setting
from model.system import Outcome
from model.systems.webnlg.translator import Translator
from model.training.batches import Batches
from model.training.checkpoint import BEST, Position, load_weights, save_weights
from model.training.hardware import processes
from model.training.optimiser import TunedOptimiser
from model.training.trainer import Trainer
from pipeline.runtime.progress import say

FOLDER = "risk"
BATCH_SIZE = 16

Gain = Callable[[int, list[int]], float]
"""From 0 to 1, for a training example's number and the tokens of a text for it."""


@dataclass(frozen=True)
class Risk(Settings):
    risk_examples: int = 20_000
    """How many training examples the second stage draws texts for. 0 leaves the stage out."""
    risk_samples: int = setting(20, positive=True)
    risk_rate: float = setting(1e-4, positive=True)


@dataclass(frozen=True)
class RiskSettings(PaperSettings):
    risk: Risk = field(default_factory=Risk)


def minimise_risk(
    system: NeuralSystem, training: Examples, gain: Gain, validate: Callable[[], float]
) -> Outcome:
    """Go on from the run's best weights, and replace them if `validate` gives less afterwards."""
    settings, (rank, world) = cast(RiskSettings, system.settings), processes()
    network, folder = cast(Translator, system.network), system.folder
    if world > 1:
        distributed.barrier()
    load_weights(folder / BEST, network)
    if not settings.risk.risk_examples:
        return Outcome(seconds=0)
    before = validate()
    say(f"Training for the expected gain, from a validation loss of {before:.3f}.")
    chosen = np.random.default_rng(settings.training.seed).permutation(len(training))
    examples = _Numbered(training, chosen[: settings.risk.risk_examples])
    stage = settings.training.changed(
        epochs=1, batch_size=BATCH_SIZE, learning_rate=settings.risk.risk_rate, muon=False
    )
    module = _ExpectedGain(network, gain, settings.risk.risk_samples)
    trainer = Trainer(module, TunedOptimiser(module, stage), stage, system.hardware)
    outcome = trainer.fit(examples, validate, folder / FOLDER)
    if trainer.position.losses[-1] >= before:
        load_weights(folder / BEST, network)
    elif rank == 0:
        save_weights(folder / BEST, network, Position())
    if rank == 0:
        shutil.rmtree(folder / FOLDER)
    return outcome


@dataclass(frozen=True)
class _Numbered(Batches):
    """Some of the examples, in batches that know their rows."""

    examples: Examples
    rows: np.ndarray

    @cached_property
    def lengths(self) -> np.ndarray:
        return self.examples.lengths[self.rows]

    def batch(self, rows: np.ndarray, device: torch.device) -> tuple[Batch, list[int]]:
        return self.examples.batch(self.rows[rows], device), self.rows[rows].tolist()


class _ExpectedGain(nn.Module):
    def __init__(self, network: Translator, gain: Gain, samples: int) -> None:
        super().__init__()
        self.network, self.gain, self.samples = network, gain, samples

    def forward(self, numbered: tuple[Batch, list[int]]) -> Tensor:
        batch, rows = numbered
        memory, hidden = self.network.start(batch)
        state = State(memory, tuple(tensor.repeat(1, self.samples, 1) for tensor in hidden))
        tokens = self._sample(state, longest=batch.previous.shape[1] * 3 // 2)  # [B, K, T + 1]
        real = (tokens[..., :-1] == END).cumsum(2) == 0
        gains = torch.tensor(
            [
                [self.gain(row, text[1 : [*text, END].index(END)]) for text in texts]
                for row, texts in zip(rows, tokens.tolist(), strict=True)
            ],
            device=tokens.device,
        )
        advantage = (gains - gains.mean(1, keepdim=True))[..., None].expand_as(real)[real]
        vectors, _ = self.network.decode(state, tokens[..., :-1])
        likelihood = self.network.output.log_likelihood(vectors[real], tokens[..., 1:][real])
        return -(advantage * likelihood).sum() / self.samples

    @torch.no_grad()
    def _sample(self, state: State, longest: int) -> Tensor:
        tokens = [torch.full(state.hidden[0].shape[:2], START, device=state.hidden[0].device)]
        ended = tokens[0] == END
        while len(tokens) <= longest and not ended.all():
            log_probabilities, state = self.network.step(state, tokens[-1])
            totals = log_probabilities.float().exp().cumsum(2)
            drawn = torch.searchsorted(totals, torch.rand_like(totals[..., :1]) * totals[..., -1:])
            tokens.append(drawn[..., 0])
            ended |= tokens[-1] == END
        return torch.stack(tokens, 2)
