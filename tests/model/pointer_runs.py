"""Tiny pointer networks, random batches for them, and one really trained run."""

import numpy as np
import pytest
import torch

from model.inputs.ragged import Ragged
from model.inputs.vocabulary import FIRST_SLOT, SPECIALS, Vocabulary
from model.neural.examples import Examples
from model.neural.settings import PRESETS
from model.run import train
from model.systems.pointer import PointerNetwork
from model.training.trainer import initialise

cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
CPU = torch.device("cpu")
Q, E_MAX, SOURCES, WORDS = 3, 4, 12, 30
FIRST_WORD = FIRST_SLOT + Q * E_MAX
TINY = {"size": 16, "embedding_size": 8, "batch_size": 128, "samples": 32, "validation_rows": 50}


def tiny_settings(preset="default", **changes):
    usual = {"size": 8, "embedding_size": 6, "dropout": 0.0, "samples": 0}
    return PRESETS[preset].changed(**usual | changes)


def tiny_network(preset="default", **changes):
    """With large weights, so that no term of an equation is too small to matter."""
    settings = tiny_settings(preset, **changes)
    tokens = [*SPECIALS, *map(str, range(Q * E_MAX + WORDS))]
    vocabulary = Vocabulary(tokens, [1000 // (n + 1) for n in range(len(tokens))])
    network = initialise(
        lambda: PointerNetwork(SOURCES, vocabulary, Q, E_MAX, settings.architecture),
        settings.training,
    )
    for parameter in network.parameters():
        torch.nn.init.normal_(parameter, std=0.7)
    return network.eval()


def random_examples(seed, count=6):
    """The first has only null slots, and the second has no triple at all."""
    random = np.random.default_rng(seed)
    sizes = [2, 0, *random.integers(1, E_MAX + 1, count - 2)]
    names = ("subject", "predicate", "object")
    sources = {name: Ragged.of(random.integers(1, SOURCES, sum(sizes)), sizes) for name in names}
    slots = [random.random(Q * size) < (0.6 if row else 0) for row, size in enumerate(sizes)]
    sources["slots"] = Ragged.of(np.concatenate(slots), [len(row) for row in slots])
    words = FIRST_WORD + np.arange(WORDS)
    choices = ([*words, *np.repeat(FIRST_SLOT + np.flatnonzero(row), 5)] for row in slots)
    targets = [random.choice(tokens, random.integers(1, 7)) for tokens in choices]
    return Examples(sources, Ragged.of(np.concatenate(targets), [len(row) for row in targets]))


def batch_of(examples, rows=None, device=CPU):
    return examples.batch(np.arange(len(examples)) if rows is None else np.array(rows), device)


def trained_run(once, corpus):
    """`pointer` on the demo corpus. Tests must not change it."""
    settings = {"size": 48, "embedding_size": 24, "learning_rate": 0.015}
    return once("pointer-run", lambda out: train(corpus, out, "pointer", "small", 3, **settings))
