"""The words that a corpus uses for each predicate, learnt by IBM Model 1.

A key is a predicate, a class, or a predicate with a value that texts do not spell out, as for
`familyFriendly no`. A word is either general, as "the" is, or belongs to some keys.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from model.inputs.evidence import folded_words
from pipeline.english.relations import normal_label
from pipeline.format.input import Input
from pipeline.format.slots import InputTriple

GENERAL = ""
"""The key that every input has."""
ITERATIONS = 5
LEAST_SHARE = 0.02
"""Of a word's uses, for it to belong to a key. A cue for a key needs `CUE_SHARE`."""
CUE_SHARE = 0.3
NEAR_CERTAIN = 0.6
"""Where texts say more than their triples, a word must be in this share of a key's texts."""


@dataclass(frozen=True)
class Usage:
    words: dict[str, frozenset[str]]
    """The folded words that each key allows."""
    cues: dict[str, frozenset[str]]
    """For each value that texts do not spell out, the words that say it."""

    @classmethod
    def learn(cls, rows: Iterable[dict[str, Any]], complete_texts: bool) -> "Usage":
        """From a corpus's rows, with their `summary` and `mentions`."""
        texts, offered = [], Counter[str]()
        for row in rows:
            source, named = Input.of(row), {mention["entity"] for mention in row["mentions"]}
            keys = {GENERAL, source.type or GENERAL}
            for triple in source.triples:
                predicate, pair = keys_of(source, triple)
                offered[pair] += 1
                if triple.object in named or complete_texts:
                    keys |= {predicate} if triple.object in named else {predicate, pair}
            texts.append((sorted(keys), _unaligned_words(row)))
        counts, seen = _aligned(texts), Counter(key for keys, _ in texts for key in keys)
        totals: dict[str, float] = defaultdict(float)
        for (_, word), count in counts.items():
            totals[word] += count
        together = Counter() if complete_texts else _cooccurrences(texts)
        words, cues = defaultdict(set), defaultdict(set)
        mass: dict[str, float] = defaultdict(float)
        for (key, word), count in counts.items():
            share = count / totals[word]
            if not complete_texts:
                is_used = together[key, word] >= seen[key] * (NEAR_CERTAIN if key else 0.15) > 2
            else:
                is_used = share >= (LEAST_SHARE if key else CUE_SHARE) or bool(key and count >= 3)
            words[key].update([word] if is_used else [])
            if share >= CUE_SHARE:
                cues[key].add(word)
                mass[key] += count
        # "Not" says `familyFriendly no`. For `yes`, the predicate's own words are enough.
        said_by = {
            pair: cues[pair]
            | (cues[pair.partition("\t")[0]] if mass[pair] < seen[pair] / 2 else set())
            for pair in offered
            if seen[pair] >= max(5, CUE_SHARE * offered[pair])
        }
        return cls(*({k: frozenset(v) for k, v in each.items()} for each in (words, said_by)))

    @classmethod
    def load(cls, path: Path) -> "Usage":
        stored = json.loads(path.read_bytes())
        return cls(**{n: {k: frozenset(v) for k, v in each.items()} for n, each in stored.items()})

    def allowed(self, source: Input) -> frozenset[str]:
        keys = [key for triple in source.triples for key in keys_of(source, triple)]
        return frozenset().union(
            *(self.words.get(k, ()) for k in [GENERAL, source.type or "", *keys])
        )


def keys_of(source: Input, triple: InputTriple) -> tuple[str, str]:
    """The triple's predicate, and that with its value."""
    predicate = normal_label(source.label_of(triple.predicate))
    value = triple.object if triple.datatype else source.label_of(triple.object)
    return predicate, f"{predicate}\t{value.casefold()}"


def _unaligned_words(row: dict[str, Any]) -> list[str]:
    text, pieces, done = row["summary"], [], 0
    for mention in row["mentions"]:
        if mention["triple"] or mention["entity"] == row["item"]:
            pieces.append(text[done : mention["start"]])
            done = mention["end"]
    return sorted(set(folded_words(" ".join([*pieces, text[done:]]))))


def _cooccurrences(texts: list[tuple[list[str], list[str]]]) -> Counter:
    return Counter((key, word) for keys, words in texts for key in keys for word in words)


def _aligned(texts: list[tuple[list[str], list[str]]]) -> dict[tuple[str, str], float]:
    """How often each word is expected to come from each key, by expectation maximisation."""
    numbers: dict[tuple[str, str], int] = {}
    links = [
        numbers.setdefault((k, w), len(numbers))
        for keys, words in texts
        for w in words
        for k in keys
    ]
    pair = np.array(links, np.int64)
    sizes = np.array([len(keys) for keys, words in texts for _ in words], np.int64)
    token = np.repeat(np.arange(len(sizes)), sizes)
    key = np.unique([k for k, _ in numbers], return_inverse=True)[1]
    counts: np.ndarray = np.ones(len(numbers))
    probability = counts
    for _ in range(ITERATIONS):
        weight = probability[pair]
        counts = np.bincount(pair, weight / np.bincount(token, weight)[token], len(numbers))
        probability = counts / np.bincount(key, counts)[key]
    return dict(zip(numbers, counts.tolist(), strict=True))
