"""Train the checker's adapter, and then print the weights of its two regressions.

python -m benchmarks.fit_checker --data DIR

DIR holds webnlg/ and ratings/. Neither WebNLG's ratings nor its test set is read.
"""

import argparse
import random
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from safetensors.torch import save_file
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_predict
from torch import Tensor, nn
from torch.nn import functional

from benchmarks.checker_examples import Example, examples
from model.metrics.checker.adapter import ADAPTER, fingerprint
from model.metrics.checker.entailment import Entailment
from model.metrics.checker.judge import MODEL, Checker
from model.training.hardware import keep_freed_memory
from pipeline.runtime.progress import Progress

RANK, RATE, WARM_UP = 4, 3e-3, 0.05
FIRST_LAYER = 4
"""The layers below it stay as they are, so no gradient has to reach them."""


class LowRank(nn.Module):
    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.linear = linear
        self.down = nn.Parameter(torch.randn(RANK, linear.in_features) * linear.in_features**-0.5)
        self.up = nn.Parameter(torch.zeros(linear.out_features, RANK))

    def forward(self, states: Tensor) -> Tensor:
        return self.linear(states) + states @ self.down.T @ self.up.T


def train_adapter(training: Sequence[Example]) -> None:
    """One pass, with a rate that warms up and then falls to zero."""
    torch.manual_seed(0)
    keep_freed_memory()
    entailment = Entailment(MODEL, "auto")
    model, made_for = entailment.model.requires_grad_(False), fingerprint(entailment.model)
    upper = set(model.base_model.encoder.layer[FIRST_LAYER:].modules()) | {model.pooler.dense}
    for name, module in list(model.named_modules()):
        if isinstance(module, nn.Linear) and module in upper:
            model.set_submodule(name, LowRank(module).to(entailment.device))
    factors = {name: weight for name, weight in model.named_parameters() if weight.requires_grad}
    optimiser = torch.optim.AdamW(factors.values(), RATE, fused=True)
    batches = entailment.batches([example.question[:2] for example in training])
    random.Random(0).shuffle(batches)
    answers = torch.tensor([float(e.answer) for e in training], device=entailment.device)
    progress = Progress("Training the adapter", len(training), "questions")
    for step, (rows, batch) in enumerate(batches, 1):
        done = step / (len(batches) + 1)
        optimiser.param_groups[0]["lr"] = RATE * min(done / WARM_UP, 1 - done)
        functional.binary_cross_entropy_with_logits(
            entailment.log_odds(batch), answers[rows]
        ).backward()
        nn.utils.clip_grad_norm_(factors.values(), 1)
        optimiser.step()
        optimiser.zero_grad()
        progress.advance(len(rows))
    save_file(
        {n: w.detach().half().cpu() for n, w in factors.items()}, ADAPTER, {"model": made_for}
    )


def fit_regressions(checker: Checker, held_out: Sequence[Example]) -> None:
    for kind in ("triple", "sentence"):
        _, sources, questions, truth = zip(*(e for e in held_out if e.kind == kind), strict=True)
        features, model = checker.features(questions)[:, 1:], LogisticRegression(max_iter=1000)
        chances = cross_val_predict(model, features, truth, method="predict_proba")[:, 1]
        model.fit(features, truth)
        print(kind, tuple(np.round([*model.intercept_, *model.coef_[0]], 3).tolist()))
        print(f"{len(truth):,} questions, cross-validated AUC {roc_auc_score(truth, chances):.3f}")
        right = pd.Series((chances >= 0.5) == np.array(truth))
        print(right.groupby([list(sources), list(truth)]).agg(["mean", "size"]).round(2))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--texts", type=int, default=6000, help="0 keeps the adapter as it is")
    options = parser.parse_args()
    if options.texts:
        train_adapter(examples(options.data, "train", options.texts))
    fit_regressions(Checker.load(), examples(options.data, "validation", 900))
