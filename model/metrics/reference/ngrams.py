"""BLEU and chrF. sacrebleu counts; the formulas are restated to score many sums in one call."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sacrebleu.metrics import BLEU, CHRF

CHRF_BETA = 2


def count_bleu(
    outputs: Sequence[Sequence[str]], references: Sequence[Sequence[str]], pad_to: int | None
) -> np.ndarray:
    """[systems, texts, 10]: both lengths, then matched and written n-grams for n = 1 to 4."""
    if pad_to:
        references = [[*texts, *[""] * (pad_to - len(texts))] for texts in references]
    metric = BLEU(
        tokenize="none", smooth_method="none", force=True, references=_by_rank(references)
    )
    return _count(metric, outputs)


def count_chrf(
    outputs: Sequence[Sequence[str]], references: Sequence[Sequence[str]], word_order: int = 0
) -> np.ndarray:
    """[systems, texts, 18]: character n-grams of output, reference and both, for n = 1 to 6.

    chrF++ adds the same three counts for words and for pairs of words.
    """
    return _count(CHRF(word_order=word_order, references=_by_rank(references)), outputs)


def bleu(totals: np.ndarray, order: int) -> np.ndarray:
    """Corpus BLEU without smoothing, from 0 to 100."""
    precisions = ratio(totals[..., 2 : 2 + order], totals[..., 6 : 6 + order])
    brevity = np.exp(np.minimum(1 - ratio(totals[..., 1], totals[..., 0]), 0))
    return 100 * brevity * precisions.prod(-1) ** (1 / order)


def chrf(totals: np.ndarray) -> np.ndarray:
    written, wanted, matched = totals[..., 0::3], totals[..., 1::3], totals[..., 2::3]
    orders = ((written > 0) & (wanted > 0)).sum(-1)
    precision = ratio(ratio(matched, written).sum(-1), orders)
    recall = ratio(ratio(matched, wanted).sum(-1), orders)
    return 100 * ratio((1 + CHRF_BETA**2) * precision * recall, CHRF_BETA**2 * precision + recall)


def ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """Division in which nothing out of nothing is zero."""
    return part / np.where(whole == 0, np.inf, whole)


def _by_rank(references: Sequence[Sequence[str]]) -> list[list[Any]]:
    """sacrebleu takes all first references, then all second ones, with None in the gaps."""
    ranks = range(max(map(len, references)))
    return [[texts[rank] if rank < len(texts) else None for texts in references] for rank in ranks]


def _count(metric: BLEU | CHRF, outputs: Sequence[Sequence[str]]) -> np.ndarray:
    # The call behind sacrebleu's own significance tests. No public one gives chrF's counts.
    return np.array([metric._extract_corpus_statistics(texts, None) for texts in outputs], float)
