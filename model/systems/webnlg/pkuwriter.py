"""PKUWriter: several generators, every other one rewarded for coverage, and rankers that choose."""

import json
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from statistics import fmean
from typing import Any, ClassVar

import lightgbm
import numpy as np
import pyarrow as pa

from model.inputs.delexicalisation import is_placeholder
from model.neural.examples import Examples
from model.settings import setting
from model.system import Generation, Outcome, System
from model.systems.webnlg.baseline import WebNLGBaseline
from model.systems.webnlg.bleu import References
from model.systems.webnlg.facts import Facts, tokenise, validation_rows
from model.systems.webnlg.risk import RiskSettings, minimise_risk
from model.systems.webnlg.translating import DEFAULT, SMALL, write_once
from model.training.trainer import Trainer
from pipeline.format.corpus import CorpusFolder, Manifest
from pipeline.runtime.progress import say

RANKERS = "rankers.json"
VOTERS = 5
RANKED_INPUTS = 1000
VALIDATION_INPUTS = 300
BEAM = 5
REPEAT_COST = 0.5
"""Of each use of a slot beyond the source's. A first use earns 1, and a foreign slot costs 1."""


@dataclass(frozen=True)
class EnsembleSettings(RiskSettings):
    generators: int = setting(7, positive=True)


class Generator(WebNLGBaseline):
    """The challenge's baseline, with a second stage that rewards it for naming every entity."""

    presets: ClassVar = {
        "default": EnsembleSettings().changed(
            **DEFAULT.flat() | {"size": 800, "dropout": 0.3, "risk_samples": 5}
        ),
        "small": EnsembleSettings().changed(
            **SMALL.flat()
            | {"generators": 3, "epochs": 3, "examples": 54_000}
            | {"risk_examples": 2000, "risk_samples": 4}
        ),
    }

    def prepare(self, corpus: CorpusFolder) -> tuple[Examples, Examples]:
        self.held_out = validation_rows(corpus, VALIDATION_INPUTS)
        return super().prepare(corpus)

    def fit(
        self, trainer: Trainer, training: Examples, validation: Examples, show: Callable[[], None]
    ) -> Outcome:
        outcome = super().fit(trainer, training, validation, show)
        sources, targets = training.sources["source"], self.target_vocabulary.tokens

        def gain(row: int, numbers: list[int]) -> float:
            source = sources.values[sources.offsets[row] : sources.offsets[row + 1]]
            tokens = [self.source_vocabulary.tokens[number] for number in source]
            return reward(tokens, [targets[number] for number in numbers])

        def validate() -> float:
            inputs = self.sources(self.held_out)["source"].to_pylist()
            texts = (each.tokens for each in self.generate(self.held_out, 1, 0, False))
            return 1 - fmean(map(reward, inputs, texts))

        minimise_risk(self, training, gain, validate)
        return outcome


class PKUWriter(System):
    @classmethod
    def choose_settings(
        cls, preset: str, corpus: Manifest, changes: Mapping[str, Any]
    ) -> dict[str, Any]:
        return Generator.choose_settings(preset, corpus, changes)

    @cached_property
    def generators(self) -> list[Generator]:
        """Each has its own seed and folder. Every second one does without the reward."""
        generators = []
        for number in range(self.raw_settings["generators"]):
            settings = {**self.raw_settings, "seed": self.raw_settings["seed"] + number}
            settings["risk_examples"] *= number % 2 == 0
            folder = self.folder / f"generator-{number + 1}"
            generators.append(Generator(folder, self.lexicon, settings, self.device, self.traits))
        return generators

    def train(self, corpus: CorpusFolder) -> Outcome:
        for number, generator in enumerate(self.generators, 1):
            say(f"Generator {number} of {len(self.generators)}")
            generator.folder.mkdir(parents=True, exist_ok=True)
            generator.train(corpus)
        rows = validation_rows(corpus, RANKED_INPUTS)
        candidates, features = self._candidates(rows, BEAM)
        gains = [
            [round(30 * wanted.bleu(candidate.text)) for candidate in some]
            for facts, some in zip(Facts.all_of(rows), candidates, strict=True)
            for wanted in [References(facts.references)]
        ]
        rankers = [_ranker(features, np.array(gains), seed) for seed in range(VOTERS)]
        write_once(self.folder / RANKERS, json.dumps(rankers).encode())
        return Outcome()

    def load(self) -> None:
        saved = json.loads((self.folder / RANKERS).read_bytes())
        self.rankers = [lightgbm.Booster(model_str=ranker) for ranker in saved]
        for generator in self.generators:
            generator.load()

    def generate(self, rows: pa.Table, beam: int, seed: int, trace: bool) -> list[Generation]:
        candidates, features = self._candidates(rows, beam)
        flat, shape = np.concatenate(features), features.shape[:2]
        votes = [np.reshape(ranker.predict(flat), shape).argmax(1) for ranker in self.rankers]
        return [
            some[Counter(ballots).most_common(1)[0][0]]
            for some, *ballots in zip(candidates, *votes, strict=True)
        ]

    def _candidates(self, rows: pa.Table, beam: int) -> tuple[list[tuple], np.ndarray]:
        """For each input, every generator's text, and the texts' features [inputs, texts, F]."""
        texts = (generator.generate(rows, beam, 0, False) for generator in self.generators)
        candidates = list(zip(*texts, strict=True))
        sources = self.generators[0].sources(rows)["source"].to_pylist()
        features = [
            [_features(source, some, number) for number in range(len(some))]
            for source, some in zip(sources, candidates, strict=True)
        ]
        return candidates, np.array(features, float)


def reward(source: list[str], text: list[str]) -> float:
    """At most 1, which a text earns by holding all the source's slots, and none more often."""
    wanted, used = Counter(filter(is_placeholder, source)), Counter(filter(is_placeholder, text))
    first = len(used.keys() & wanted.keys())
    foreign = sum(count for slot, count in used.items() if slot not in wanted)
    repeats = sum(max(used[slot] - count, 0) for slot, count in wanted.items())
    return (first - REPEAT_COST * repeats - foreign) / max(len(wanted), 1)


def _features(source: list[str], candidates: tuple[Generation, ...], number: int) -> list[float]:
    text, others = candidates[number], candidates[:number] + candidates[number + 1 :]
    words = tokenise(text.text.lower()) or [""]
    sentences, slots = max(words.count("."), 1), len(set(filter(is_placeholder, source)))
    agreement = [References([other.text]).bleu(text.text) for other in others] or [0.0]
    return [
        *(number, slots, reward(source, text.tokens), len(text.said) / max(slots, 1)),
        *(len(words), len(text.tokens) / max(slots, 1), sentences, len(words) / sentences),
        len(text.tokens) / max(fmean([len(each.tokens) for each in candidates]), 1),
        *(len(text.text) / len(words), len(set(words)) / len(words)),
        len(set(pairwise(words))) / len(words),
        *(words.count(word) / len(words) for word in (",", "and", "the", "is", "it", "which")),
        *(fmean(agreement), max(agreement), min(agreement)),
    ]


def _ranker(features: np.ndarray, gains: np.ndarray, seed: int) -> str:
    """LambdaMART, on a random part of the inputs and of the features."""
    options = {
        **{"objective": "lambdarank", "label_gain": list(range(31)), "seed": seed},
        **{"num_leaves": 7, "learning_rate": 0.05, "feature_fraction": 0.6},
        **{"num_threads": 1, "verbosity": -1},
    }
    rows = np.random.default_rng(seed).integers(len(gains), size=len(gains))
    groups = [gains.shape[1]] * len(rows)
    data = lightgbm.Dataset(np.concatenate(features[rows]), gains[rows].ravel(), group=groups)
    return lightgbm.train(options, data, 100).model_to_string()
