"""The words that a corpus uses for each predicate, learnt by IBM Model 1.

A key is a predicate, a class, or a predicate with a value that texts do not spell out, as for
`familyFriendly no`. A word is either general, as "the" is, or belongs to some keys.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np

from model.inputs.evidence import folded_words
from pipeline.english.relations import normal_label
from pipeline.format.input import Input
from pipeline.format.slots import InputTriple
from pipeline.text.phrases import FUNCTION_WORDS

GENERAL = ""
"""The key that every input has."""
CLAIM_NOTHING = FUNCTION_WORDS - {"not", "born", "two"} | {"within", "whose", "both"}
ITERATIONS = 5
LEAST_SHARE = 0.02
"""Of a word's uses, for it to belong to a key. A mark or a cue needs more."""
MARK_SHARE, CUE_SHARE = 0.1, 0.3
TELLING = 0.6
"""Of a predicate's texts with a cue, so many have its value: "priced" tells no price."""
NEAR_CERTAIN = 0.6
"""Where texts say more than their triples, a word must be in this share of a key's texts,
or in `COMMON` of all."""
COMMON = 0.15
MARKED = 0.8
"""A predicate needs a word of its own, as "died" for `death place`, if so many texts have one."""
FEW_TEXTS, MANY_TEXTS = 10, 50
"""Fewer than few teach no wording: their predicate must be spelt out."""
USUAL = 0.04
"""A key that most texts have meets any writer's addition, such as "take-away", by chance. So its
words must be in this share of its texts, times the share of all texts that it is in."""

Texts = list[tuple[list[str], list[str]]]
"""Each text's keys, and its words outside the mentions of its input."""
Counts = dict[tuple[str, str], float]
"""By key and word."""
Words = dict[str, frozenset[str]]
"""By key."""


@dataclass(frozen=True)
class Usage:
    words: Words
    """The folded words that each key allows."""
    cues: Words
    """For each value that texts do not spell out, the words that say it."""
    marks: Words = field(default_factory=dict)
    """For each predicate that texts hardly ever leave to be understood, the words that say it."""

    @classmethod
    def learn(cls, rows: Iterable[dict[str, Any]], complete_texts: bool) -> "Usage":
        """From a corpus's rows, with their `summary` and `mentions`."""
        texts, pairs, flags = [], [], set()
        for row in rows:
            source, named = Input.of(row), {mention["entity"] for mention in row["mentions"]}
            keys = {GENERAL, source.type or GENERAL}
            for triple in source.triples:
                predicate, pair = keys_of(source, triple)
                flags |= {pair} if triple.object_token == "<true>" else set()
                if triple.object in named or complete_texts:
                    keys |= {predicate} if triple.object in named else {predicate, pair}
            texts.append((sorted(keys), _unaligned_words(row)))
            pairs.append([keys_of(source, triple)[1] for triple in source.triples])
        offered = Counter(pair for some in pairs for pair in some)
        seen = Counter(key for keys, _ in texts for key in keys)
        if not complete_texts:
            return cls(_near_certain_words(texts, seen), {})
        reworded = {pair for pair, n in offered.items() if seen[pair] >= max(5, CUE_SHARE * n)}
        counts = _aligned(
            [
                ([k for k in keys if k in reworded or k not in offered], words)
                for keys, words in texts
            ]
        )
        cues = _cues(counts, {pair: seen[pair] for pair in reworded}, _telling(texts, pairs), flags)
        return cls(_aligned_words(counts, seen), cues, _marks(texts, pairs, counts))

    @classmethod
    def load(cls, path: Path) -> "Usage":
        stored = json.loads(path.read_bytes())
        return cls(**{n: {k: frozenset(v) for k, v in each.items()} for n, each in stored.items()})

    def for_any(self, source: Input) -> frozenset[str]:
        """The words that the input allows whatever its triples."""
        return frozenset().union(*(self.words.get(k, ()) for k in (GENERAL, source.type or "")))

    def for_triple(self, source: Input, triple: InputTriple) -> frozenset[str]:
        return frozenset().union(*(self.words.get(key, ()) for key in keys_of(source, triple)))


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
    # A part of the item's name, such as a given name, belongs to no predicate.
    own = {word for word in folded_words(row["label"]) if word not in text}
    return sorted(set(folded_words(" ".join([*pieces, text[done:]]))) - own)


def _near_certain_words(texts: Texts, seen: Counter[str]) -> Words:
    together = Counter((key, word) for keys, words in texts for key in keys for word in words)
    return _grouped(
        (key, word)
        for (key, word), count in together.items()
        if count >= max(3, seen[key] * (NEAR_CERTAIN if key else COMMON))
    )


def _aligned_words(counts: Counts, seen: Counter[str]) -> Words:
    totals = _totals(counts)
    # "Not" belongs to `familyFriendly no`, and so not to the predicate as a whole.
    of_a_value = {
        (predicate, word)
        for (key, word), count in counts.items()
        if (predicate := key.partition("\t")[0]) != key and count > counts[predicate, word]
    }
    return _grouped(
        (key, word)
        for (key, word), count in counts.items()
        if count >= (min(3, LEAST_SHARE * totals[word]) if key else CUE_SHARE * totals[word])
        and (key, word) not in of_a_value
        and (not key or word in CLAIM_NOTHING or count >= USUAL * seen[key] ** 2 / seen[GENERAL])
    )


def _cues(
    counts: Counts, reworded: dict[str, int], telling: set[tuple[str, str]], flags: set[str]
) -> Words:
    """A value's own words. One of the `flags`, a `yes`, is said by its predicate's."""
    totals = _totals(counts)
    own = _grouped(link for link, count in counts.items() if count >= CUE_SHARE * totals[link[1]])
    cues = {}
    for pair, texts in reworded.items():
        keys = (pair, pair.partition("\t")[0]) if pair in flags else (pair,)
        cues[pair] = frozenset(
            word
            for key in keys
            for word in own.get(key, ())
            if counts[key, word] >= max(3, LEAST_SHARE * texts)
            and (key != pair or (pair, word) in telling)
        )
    return cues


def _telling(texts: Texts, pairs: list[list[str]]) -> set[tuple[str, str]]:
    """Each value with the words that tell it from its predicate's other values."""
    together = Counter(
        (key, word)
        for (_, words), some in zip(texts, pairs, strict=True)
        for key in {*some, *(pair.partition("\t")[0] for pair in some)}
        for word in words
    )
    return {
        (key, word)
        for (key, word), count in together.items()
        if count >= TELLING * together[key.partition("\t")[0], word]
    }


def _marks(texts: Texts, pairs: list[list[str]], counts: Counts) -> Words:
    """`pairs` has each text's predicates with their values."""
    totals = _totals(counts)
    own = _grouped(
        (key, word)
        for (key, word), count in counts.items()
        if count >= MARK_SHARE * totals[word] and word not in CLAIM_NOTHING
    )
    offered, marked = Counter[str](), Counter[str]()
    for (_, words), some in zip(texts, pairs, strict=True):
        for pair in some:
            keys = pair.partition("\t")[0], pair
            offered.update(keys)
            marked.update(keys if own.get(keys[0], frozenset()).intersection(words) else ())
    marks = {}
    for key, count in offered.items():
        predicate, tab, value = key.partition("\t")
        is_marked = marked[key] >= MARKED * count
        if not tab and (is_marked or count < FEW_TEXTS):
            marks[key] = own.get(key, frozenset()) if count >= FEW_TEXTS else frozenset()
        elif predicate in marks and not is_marked and count >= MANY_TEXTS:
            marks[key] = frozenset(folded_words(value))  # "cheap" says its predicate by itself
    return marks


def _totals(counts: Counts) -> dict[str, float]:
    totals: dict[str, float] = defaultdict(float)
    for (_, word), count in counts.items():
        totals[word] += count
    return totals


def _grouped(links: Iterable[tuple[str, str]]) -> Words:
    by_key = groupby(sorted(links), itemgetter(0))
    return {key: frozenset(word for _, word in some) for key, some in by_key}


def _aligned(texts: Texts) -> Counts:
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
