"""The ADAPT Centre's system: subwords in place of slots, tied embeddings, and minimum risk."""

import io
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import Any, ClassVar

import numpy as np
import pyarrow as pa
from sentencepiece import SentencePieceProcessor, SentencePieceTrainer
from torch import nn

from model.inputs.vocabulary import SPECIALS
from model.neural.examples import Examples
from model.neural.network import Network
from model.system import Outcome, Word
from model.systems.webnlg.bleu import References, bleu
from model.systems.webnlg.facts import Facts, tokenise, validation_rows
from model.systems.webnlg.risk import RiskSettings, minimise_risk
from model.systems.webnlg.translating import DEFAULT, SMALL, TranslatingSystem, write_once
from model.systems.webnlg.translator import Translator
from model.training.trainer import Trainer
from pipeline.format.corpus import CorpusFolder

SUBWORDS = "subwords.model"
OPEN, CLOSE, STOP = MARKS = "▁⟦", "▁⟧", "▁‖"
"""They stand before and after each property, and after each triple."""
VALIDATION_INPUTS = 450


class Adapt(TranslatingSystem):
    presets: ClassVar = {
        "default": RiskSettings().changed(
            **DEFAULT.flat() | {"target_tokens": 5000, "dropout": 0.3, "epochs": 40}
        ),
        "small": RiskSettings().changed(
            **SMALL.flat()
            | {"target_tokens": 5000, "dropout": 0.1, "lazy_updates": False, "length_penalty": 2.0}
            | {"epochs": 15, "examples": 272_000, "risk_examples": 2000, "risk_samples": 6}
        ),
    }

    def source(self, facts: Facts) -> list[str]:
        def name(term: str) -> str:
            return " ".join(tokenise(facts.names[term]))

        line = " ".join(
            f"{name(s)} {OPEN} {p} {CLOSE} {name(o)} {STOP}" for s, p, o in facts.triples
        )
        return line.replace("▁", "").split()

    def target(self, facts: Facts) -> list[str]:
        return self.subwords.encode(" ".join(facts.tokens()), out_type=str)

    def sources(self, rows: pa.Table) -> dict[str, pa.Array]:
        """Numbered as the targets are, since both sides have one vocabulary."""
        lines = [" ".join(self.source(facts)) or "." for facts in Facts.all_of(rows)]
        numbers = [[n + len(SPECIALS) for n in self.subwords.encode(line)] for line in lines]
        return {"source": pa.array(numbers, pa.list_(pa.int32()))}

    def reserved(self) -> list[str]:
        return [self.subwords.id_to_piece(number) for number in range(len(self.subwords))]

    def build_network(self) -> Network:
        settings = self.settings.architecture.changed(
            embedding_size=self.settings.architecture.size
        )
        network = Translator(1, self.target_vocabulary, settings)
        tied = nn.Sequential(
            network.output.table, nn.LayerNorm(settings.size), nn.Dropout(settings.dropout)
        )
        network.source_embedding = network.target_embedding = tied
        return network

    def prepare(self, corpus: CorpusFolder) -> tuple[Examples, Examples]:
        self.examples = Facts.all_of(pa.concat_tables(self.tables(corpus, "train")))
        self.held_out = validation_rows(corpus, VALIDATION_INPUTS)
        lines = [" ".join(side) for f in self.examples for side in (self.source(f), f.tokens())]
        model = io.BytesIO()
        SentencePieceTrainer.train(
            sentence_iterator=iter(lines),
            model_writer=model,
            model_type="bpe",
            vocab_size=max(self.settings.architecture.target_tokens, 2 * len(set("".join(lines)))),
            hard_vocab_limit=False,
            character_coverage=1.0,
            user_defined_symbols=MARKS,
            minloglevel=2,
        )
        write_once(self.folder / SUBWORDS, model.getvalue())
        self.subwords = SentencePieceProcessor(model_proto=model.getvalue())
        return super().prepare(corpus)

    def fit(
        self, trainer: Trainer, training: Examples, validation: Examples, show: Callable[[], None]
    ) -> Outcome:
        outcome = super().fit(trainer, training, validation, show)
        texts = defaultdict(list)
        for facts in self.examples:
            texts[(*facts.triples,)].append(facts.row["summary"])

        @lru_cache(maxsize=1)
        def references(row: int) -> References:
            return References(texts[(*self.examples[row].triples,)])

        def gain(row: int, numbers: list[int]) -> float:
            return references(row).bleu(
                self._join([self.target_vocabulary.tokens[n] for n in numbers])
            )

        second = minimise_risk(self, training, gain, self._bleu_loss)
        return replace(outcome, seconds=(outcome.seconds or 0) + (second.seconds or 0))

    def load(self) -> None:
        self.subwords = SentencePieceProcessor(model_proto=(self.folder / SUBWORDS).read_bytes())
        super().load()

    def realise(self, row: dict[str, Any], tokens: list[str], seed: int) -> list[Word]:
        return Facts(row).words(self._join(tokens).split())

    def _join(self, pieces: list[str]) -> str:
        return "".join(pieces).replace("▁", " ")

    def _bleu_loss(self) -> float:
        """100 less the BLEU of greedy texts for validation inputs."""
        written = zip(
            Facts.all_of(self.held_out), self.generate(self.held_out, 1, 0, False), strict=True
        )
        counts = [References(facts.references).count(each.text) for facts, each in written]
        return 100 - 100 * float(bleu(np.sum(counts, 0)))
