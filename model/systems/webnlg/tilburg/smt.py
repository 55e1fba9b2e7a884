"""Tilburg's phrase-based translation from triples to text, with weights tuned by batch MIRA."""

import random
from collections.abc import Sequence
from typing import Any

import numpy as np

from model.system import Word
from model.systems.webnlg.bleu import References, bleu
from model.systems.webnlg.counted import CountedSystem
from model.systems.webnlg.facts import Facts, Mention, tokenise, validation_rows
from model.systems.webnlg.language import LanguageModel
from model.systems.webnlg.tilburg.decoder import FIRST_WEIGHTS, Decoder, features_of, translation
from model.systems.webnlg.tilburg.phrases import phrase_table
from pipeline.format.corpus import CorpusFolder
from pipeline.runtime.progress import say

TUNING_INPUTS = 450
TUNING_ROUNDS = 6
TUNING_STACK = 8
CANDIDATES = 60
MIRA_EPOCHS, MIRA_STEP = 15, 0.01


class TilburgSMT(CountedSystem):
    reads_any_predicate = True

    def learn(self, examples: list[Facts], corpus: CorpusFolder) -> dict[str, Any]:
        pairs, entities = [], set()
        for facts in examples:
            text = facts.text()
            pairs.append((_source(facts), tuple(facts.tokens())))
            entities |= {((p.term,), (*tokenise(p.text),)) for p in text if isinstance(p, Mention)}
        pairs = [pair for pair in pairs if all(pair)]
        table, texts = phrase_table(pairs, sorted(entities)), [text for _, text in pairs]
        decoder = Decoder(table, LanguageModel(texts), FIRST_WEIGHTS)
        draws = random.Random(self.raw_settings["seed"])
        weights = _tune(decoder, Facts.all_of(validation_rows(corpus, TUNING_INPUTS)), draws)
        return {"table": table, "texts": texts, "weights": weights}

    def load(self) -> None:
        super().load()
        language = LanguageModel(self.learnt["texts"])
        self.decoder = Decoder(self.learnt["table"], language, self.learnt["weights"])

    def write(self, facts: Facts, beam: int) -> list[Word]:
        path = translation(self.decoder.search(_source(facts), _spelt(facts), beam))
        return facts.words([word for arc in path for word in arc.option.words])


def _source(facts: Facts) -> tuple[str, ...]:
    return tuple(token for fact in facts.triples for token in fact)


def _spelt(facts: Facts) -> dict[str, list[str]]:
    return {token: tokenise(facts.names.get(token, token)) for token in _source(facts)}


def _tune(decoder: Decoder, inputs: list[Facts], draws: random.Random) -> Sequence[float]:
    """Decode, add to each input's candidates, and fit the weights to them. The best round wins."""
    inputs = [facts for facts in inputs if facts.triples]
    references = [References(facts.references) for facts in inputs]
    pools: list[dict[str, np.ndarray]] = [{} for _ in inputs]
    rounds = [(0.0, decoder.weights)]
    for number in range(1, TUNING_ROUNDS + 1 if inputs else 0):
        if number > 1:
            decoder.weights = _mira(decoder.weights, pools, draws)
        counts = []
        for facts, wanted, pool in zip(inputs, references, pools, strict=True):
            arcs = decoder.search(_source(facts), _spelt(facts), TUNING_STACK)
            for rank in range(CANDIDATES):
                path = translation(arcs, draws if rank else None)
                text = " ".join(word for arc in path for word in arc.option.words)
                if not rank or text not in pool:
                    pool[text] = np.concatenate([wanted.count(text), features_of(path)])
                counts += [] if rank else [wanted.count(text)]
        rounds.append((float(bleu(np.sum(counts, 0))), decoder.weights))
        say(f"Tuning, round {number} of {TUNING_ROUNDS}: validation BLEU {rounds[-1][0] * 100:.1f}")
    return max(rounds)[1]


def _mira(
    first: Sequence[float], pools: list[dict[str, np.ndarray]], draws: random.Random
) -> Sequence[float]:
    """Cherry and Foster (2012): move from a feared candidate towards a hoped-for one."""
    candidates = [np.hsplit(np.array([*pool.values()]), [-len(first)]) for pool in pools]
    weights, total = np.array(first), np.zeros(len(first))
    background = np.sum([counts[0] for counts, _ in candidates], 0)
    averages = []
    for epoch in range(1, MIRA_EPOCHS + 1):
        for counts, features in draws.sample(candidates, len(candidates)):
            gain, score = bleu(background + counts) * background[0], features @ weights
            hope, fear = (score + gain).argmax(), (score - gain).argmax()
            step = features[hope] - features[fear]
            if (loss := gain[hope] - gain[fear] - step @ weights) > 0 and step.any():
                weights += step * min(MIRA_STEP, loss / (step @ step))
            background = 0.999 * background + counts[score.argmax()]
            total += weights
        mean = total / (epoch * len(candidates))
        chosen = [counts[(features @ mean).argmax()] for counts, features in candidates]
        averages.append((float(bleu(np.sum(chosen, 0))), tuple(mean.tolist())))
    return max(averages)[1]
