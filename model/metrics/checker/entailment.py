"""A natural language inference model, run on many pairs of a premise and a hypothesis."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from anyascii import anyascii
from torch import Tensor
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from model.backbones import load_pretrained
from model.training.hardware import choose_device, keep_freed_memory
from pipeline.errors import TriplepointError

LONGEST_PAIR = 512
TOKENS_AT_ONCE = {"cpu": 1024, "cuda": 32768}


class Entailment:
    def __init__(self, name: str, device: str) -> None:
        self.device = choose_device(device)
        self.tokeniser = load_pretrained(AutoTokenizer, name)
        self.model = load_pretrained(AutoModelForSequenceClassification, name).to(self.device)
        labels = {label.lower(): index for index, label in self.model.config.id2label.items()}
        try:
            self.order = [labels[label] for label in ("entailment", "contradiction", "neutral")]
        except KeyError:
            raise TriplepointError(
                f"{name} is not an NLI model: its labels are {', '.join(labels)}. "
                "Give one that tells entailment, neutral and contradiction apart."
            ) from None
        for module in self.model.modules():
            if hasattr(module, "pos_ebd_size"):
                module.register_forward_pre_hook(_only_near_positions, with_kwargs=True)

    @torch.inference_mode()
    def __call__(self, pairs: Sequence[tuple[str, str]]) -> np.ndarray:
        """For each pair, the log odds that its premise entails its hypothesis."""
        keep_freed_memory()
        odds = np.zeros(len(pairs))
        for rows, batch in self.batches(pairs) if pairs else ():
            odds[rows] = self.log_odds(batch).cpu().numpy()
        return odds

    def batches(self, pairs: Sequence[tuple[str, str]]) -> list[tuple[np.ndarray, Any]]:
        """Pairs of a like length, tokenised, with their places in `pairs`."""
        # With their accents, the model would take "Lodz" to contradict "Łódź".
        sides = ([anyascii(text) for text in side] for side in zip(*pairs, strict=True))
        encoded = self.tokeniser(*sides, truncation=True, max_length=LONGEST_PAIR)
        lengths = np.array(list(map(len, encoded["input_ids"])))
        order = np.argsort(lengths, kind="stable")
        numbers = np.cumsum(lengths[order]) // TOKENS_AT_ONCE[self.device.type]
        return [
            (rows, self.tokeniser.pad(batch, return_tensors="pt"))
            for rows in np.split(order, np.flatnonzero(np.diff(numbers)) + 1)
            for batch in [{name: [values[row] for row in rows] for name, values in encoded.items()}]
        ]

    def log_odds(self, batch: Any) -> Tensor:
        logits = self.model(**batch.to(self.device)).logits[:, self.order].float()
        return logits[:, 0] - logits[:, 1:].logsumexp(1)


def _only_near_positions(attention: Any, args: Any, kwargs: dict[str, Any]) -> tuple[Any, Any]:
    """DeBERTa scores all 512 relative positions, of which a short pair needs a few."""
    table = kwargs["rel_embeddings"]
    middle = len(table) // 2
    attention.pos_ebd_size = span = min(args[0].size(1), middle)
    return args, kwargs | {"rel_embeddings": table[middle - span : middle + span]}
