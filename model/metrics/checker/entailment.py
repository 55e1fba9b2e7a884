"""A natural language inference model, run on many pairs of a premise and a hypothesis."""

from collections.abc import Sequence

import numpy as np
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from model.backbones import load_pretrained
from model.training.hardware import choose_device, keep_freed_memory
from pipeline.errors import TriplepointError

LONGEST_PAIR = 512
TOKENS_AT_ONCE = {"cpu": 2048, "cuda": 32768}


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

    @torch.inference_mode()
    def __call__(self, pairs: Sequence[tuple[str, str]]) -> np.ndarray:
        """[pairs, 2]: the log odds of entailment and of contradiction."""
        keep_freed_memory()
        odds = np.zeros((len(pairs), 2))
        if not pairs:
            return odds
        sides = map(list, zip(*pairs, strict=True))
        encoded = self.tokeniser(*sides, truncation=True, max_length=LONGEST_PAIR)
        lengths = np.array(list(map(len, encoded["input_ids"])))
        order = np.argsort(lengths, kind="stable")
        batches = np.cumsum(lengths[order]) // TOKENS_AT_ONCE[self.device.type]
        for rows in np.split(order, np.flatnonzero(np.diff(batches)) + 1):
            batch = {name: [values[row] for row in rows] for name, values in encoded.items()}
            inputs = self.tokeniser.pad(batch, return_tensors="pt").to(self.device)
            chances = self.model(**inputs).logits[:, self.order].double().softmax(1)
            odds[rows] = chances[:, :2].logit(1e-6).cpu().numpy()
        return odds
