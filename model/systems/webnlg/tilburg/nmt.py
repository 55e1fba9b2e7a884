"""Tilburg's neural system: tagged triples to a template, then referring expressions."""

import json
from collections import Counter
from typing import Any, ClassVar

import pyarrow as pa

from model.neural.examples import Examples
from model.system import Word
from model.systems.webnlg.facts import Facts
from model.systems.webnlg.tilburg.referring import Referrer, Slot, delexicalise
from model.systems.webnlg.translating import DEFAULT, SMALL, TranslatingSystem, write_once
from pipeline.format.corpus import CorpusFolder

REFERRER = "referrer.json"


class TilburgNMT(TranslatingSystem):
    presets: ClassVar = {
        "default": DEFAULT.changed(size=1024, embedding_size=620, dropout=0.2, batch_size=80),
        "small": SMALL,
    }

    def slots(self, facts: Facts) -> dict[str, str]:
        """An agent is only a subject, a patient only an object, and a bridge both."""
        subjects, objects = ({fact[side] for fact in facts.triples} for side in (0, 2))
        taken: Counter[str] = Counter()
        slots = {}
        for term in facts.names:
            role = "AGENT" if term not in objects else "BRIDGE" if term in subjects else "PATIENT"
            taken[role] += 1
            slots[term] = f"<{role}-{taken[role]}>"
        return slots

    def source(self, facts: Facts) -> list[str]:
        slots = self.slots(facts)
        return [token for s, p, o in facts.triples for token in (slots[s], p, slots[o])]

    def target(self, facts: Facts) -> list[str]:
        slots = self.slots(facts)
        return [p if isinstance(p, str) else slots[p.term] for p in delexicalise(facts)]

    def prepare(self, corpus: CorpusFolder) -> tuple[Examples, Examples]:
        examples = Facts.all_of(pa.concat_tables(self.tables(corpus, "train")))
        self.referrer = Referrer.learn(map(delexicalise, examples))
        write_once(self.folder / REFERRER, json.dumps(vars(self.referrer)).encode())
        return super().prepare(corpus)

    def load(self) -> None:
        super().load()
        self.referrer = Referrer(**json.loads((self.folder / REFERRER).read_bytes()))

    def realise(self, row: dict[str, Any], tokens: list[str], seed: int) -> list[Word]:
        facts = Facts(row)
        slots = {token: Slot(term, token) for term, token in self.slots(facts).items()}
        return self.referrer.realise([slots.get(token, token) for token in tokens], facts)
