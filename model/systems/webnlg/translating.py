"""What the neural participants share: a line of triples is translated into a line of text."""

import os
from abc import abstractmethod
from pathlib import Path
from typing import Any

import pyarrow as pa
import torch

from model.inputs.vocabulary import SPECIALS
from model.neural.network import Network
from model.neural.settings import PRESETS, PaperSettings
from model.neural.system import NeuralSystem
from model.system import Word
from model.systems.webnlg.facts import TRAINING_COLUMNS, Facts
from model.systems.webnlg.translator import Translator
from pipeline.runtime.files import replacing

DEFAULT = PRESETS["default"].changed(length_penalty=1.0, repeat=0, epochs=13, batch_size=64)
SMALL = DEFAULT.changed(
    **{"size": 128, "embedding_size": 96, "layers": 1, "dropout": 0.05, "samples": 512},
    **{"epochs": 4, "examples": 72_000, "least_steps": 400, "validation_rows": 1000},
    **{"muon": True, "learning_rate": 8e-3, "table_rate": 2.0, "pool": 16},
)


class TranslatingSystem(NeuralSystem):
    columns = TRAINING_COLUMNS
    shares_examples = False

    settings: PaperSettings

    @abstractmethod
    def source(self, facts: Facts) -> list[str]: ...

    def target(self, facts: Facts) -> list[str]:
        return facts.template(self.slots(facts))

    def slots(self, facts: Facts) -> dict[str, str]:
        """The token that stands for each term, in angle brackets."""
        return {}

    def sources(self, rows: pa.Table) -> dict[str, pa.Array]:
        lines = [self.source(facts) or ["."] for facts in Facts.all_of(rows)]
        return {"source": pa.array(lines, pa.list_(pa.string()))}

    def targets(self, rows: pa.Table) -> pa.Array:
        return pa.array(map(self.target, Facts.all_of(rows)), pa.list_(pa.string()))

    def build_network(self) -> Network:
        sources, targets = len(self.source_vocabulary), self.target_vocabulary
        return Translator(sources, targets, self.settings.architecture)

    def forbidden(self, rows: pa.Table) -> torch.Tensor | None:
        """The slots that each row lacks."""
        if not self.settings.decoding.constrained:
            return None
        tokens, index = self.target_vocabulary.tokens, self.target_vocabulary.index
        slots = [token[0] + token[-1] == "<>" and token not in SPECIALS for token in tokens]
        mask = torch.tensor(slots).repeat(len(rows), 1)
        for number, facts in enumerate(Facts.all_of(rows)):
            mask[number, [index[s] for s in self.slots(facts).values() if s in index]] = False
        return mask

    def realise(self, row: dict[str, Any], tokens: list[str], seed: int) -> list[Word]:
        facts = Facts(row)
        return facts.fill(tokens, self.slots(facts))


def write_once(path: Path, content: bytes) -> None:
    """Under torchrun, only the first process writes."""
    if not int(os.environ.get("RANK", 0)):
        with replacing(path) as partial:
            partial.write_bytes(content)
