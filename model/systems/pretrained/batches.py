"""Tokenised pairs of a source and a text, in batches with hardly any padding."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import torch

from model.systems.pretrained.linearisation import linearise
from model.systems.pretrained.network import Batch
from model.systems.pretrained.pairs import Pair
from model.systems.pretrained.spelling import Speller
from model.training.batches import Batches
from pipeline.errors import TriplepointError

if TYPE_CHECKING:
    from transformers import PretrainedConfig

COMMON_TOKENS = 2000
"""So many of the commonest tokens are in every softmax, beside the batch's own."""
LENGTH_STEP = 1.15
"""Sources whose lengths differ by less than this factor may share a batch."""


class TokenisedPairs(Batches):
    """Pairs that are too long for the backbone are left out."""

    def __init__(self, pairs: Sequence[Pair], speller: Speller, config: "PretrainedConfig") -> None:
        self.padding, self.start = config.pad_token_id, config.decoder_start_token_id
        self.sources, self.targets = [], []
        for facts, text in pairs:
            source = linearise(facts)
            stand_ins = speller.stand_ins(source)
            sides = [
                speller.tokeniser.encode(speller.respell(s, stand_ins)) for s in (source, text)
            ]
            if max(map(len, sides)) <= speller.LONGEST:
                self.sources.append(np.array(sides[0].ids, np.int32))
                self.targets.append(np.array(sides[1].ids, np.int32))
        if not self.sources:
            raise TriplepointError(
                f"Every example is longer than {speller.LONGEST} tokens. Give shorter texts."
            )
        counts = np.bincount(np.concatenate(self.targets))
        self.common = np.argsort(-counts, kind="stable")[: min(COMMON_TOKENS, (counts > 0).sum())]

    @cached_property
    def lengths(self) -> np.ndarray:
        return np.array(list(map(len, self.targets)))

    def by_length(self, size: int, random: np.random.Generator | None = None) -> list[np.ndarray]:
        """Batches of examples alike in both lengths, with the tokens of `size` average ones."""
        source, target = np.array(list(map(len, self.sources))), self.lengths
        band = (np.log(source) / np.log(LENGTH_STEP)).astype(int)
        ties = random.permutation(len(self)) if random else np.arange(len(self))
        # Every other band runs backwards, so that neighbours across a boundary are alike too.
        order = np.lexsort((ties, np.where(band % 2, -target, target), band))
        tokens = np.cumsum((source + target)[order])
        batch = (tokens - 1) * -(-len(self) // size) // tokens[-1]
        return np.split(order, np.flatnonzero(np.diff(batch)) + 1)

    def shuffled(self, size: int, pool: int, random: np.random.Generator) -> list[np.ndarray]:
        batches = self.by_length(size, random)
        return [batches[index] for index in random.permutation(len(batches))]

    def batch(self, rows: np.ndarray, device: torch.device) -> Batch:
        sources, targets = ([side[row] for row in rows] for side in (self.sources, self.targets))
        source, source_mask = self._padded(sources)
        previous, real = self._padded([np.append(self.start, target[:-1]) for target in targets])
        vocabulary = np.unique(np.concatenate([self.common, *sources, *targets]))
        target = np.searchsorted(vocabulary, np.concatenate(targets))
        arrays = source, source_mask, previous, np.flatnonzero(real), vocabulary, target
        return Batch(*(torch.from_numpy(array).to(device) for array in arrays))

    def _padded(self, rows: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        lengths = np.array(list(map(len, rows)))
        mask = np.arange(lengths.max()) < lengths[:, None]
        padded = np.full(mask.shape, self.padding, np.int64)
        padded[mask] = np.concatenate(rows)
        return padded, mask
