"""Ranking candidate texts by how much each has in common with the rest: minimum Bayes risk."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from model.systems.pretrained.writer import Draft

SHARPNESS = 5.0
"""How strongly the likelier candidates outvote the others."""
BREVITY = 0.4
"""What a candidate loses for its length, against the mean. The check sees to it that none is
short for leaving a fact out."""

_TOKEN = re.compile(r"\w+|\S")


def by_consensus(drafts: Sequence[Draft], weight: float) -> list[str]:
    """The distinct texts, the best first. With no `weight`, likeness plays no part."""
    scores = np.array([draft.score for draft in drafts])
    lengths = np.array([len(draft.text.split()) + 1 for draft in drafts])
    scores = scores - BREVITY * lengths / lengths.mean()
    votes = np.exp(SHARPNESS * (scores - scores.max()))
    ngrams = [_ngrams(draft.text) for draft in drafts]
    likeness = np.array([[_f_score(one, other) for other in ngrams] for one in ngrams])
    merit = scores + weight * likeness @ votes / votes.sum()
    return list(dict.fromkeys(drafts[index].text for index in np.argsort(-merit, kind="stable")))


def _ngrams(text: str) -> Counter[tuple[str, ...]]:
    words = _TOKEN.findall(text.lower())
    return Counter(tuple(words[i : i + n]) for n in range(1, 5) for i in range(len(words) - n + 1))


def _f_score(one: Counter, other: Counter) -> float:
    return 2 * (one & other).total() / max(one.total() + other.total(), 1)
