"""Pairing each one-sentence text with the longer texts that say the same triples."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, pairwise, product
from math import prod

from pipeline.errors import TriplepointError
from pipeline.sources.webnlg.release import Entry

HELD_OUT = 0.05
"""The share of the complex sentences for validation, and again for testing."""
MOST_REPHRASINGS = 2_000_000
"""Of one sentence. WebNLG's greatest number is far smaller."""

Triple = tuple[str, str, str]
Rephrasing = tuple[tuple[str, ...], list[list[int]]]
"""A text for each part, and the triples of each part, from 1."""

_STOP = re.compile(r"(\w*)[.!?][\"'”’)]*(?:\s+|(?<=[a-z]{2}\.)(?=[A-Z][a-z]))(?=[\"'“]?(\w+))")
_ABBREVIATION = re.compile(r"[^\W\d]|St|Dr|Mr|Mrs|Jr|Sr|Inc|Co|Ltd|Lt|Gen|No|no|Sc|Ph|sq|ft|Mt")
_OPENER = re.compile(r"The|An?|Its?|He|His|She|Her|They|Their|This|These|There|In|One|Both")


@dataclass
class Meaning:
    """A set of triples with every text that its category has for it."""

    triples: tuple[Triple, ...]
    """In the order of a depth-first walk."""
    category: str
    texts: dict[str, bool] = field(default_factory=dict)
    """For each text, whether it is one sentence."""
    partitions: list[list["Meaning"]] = field(default_factory=list)

    def rephrasings(self) -> list[Rephrasing]:
        """Its own texts of several sentences, then each choice of a text for each part."""
        numbers = {triple: number for number, triple in enumerate(self.triples, 1)}
        whole = [list(numbers.values())]
        merged: dict[str, Rephrasing] = {text: ((text,), whole) for text in self._longer_texts()}
        for parts in self.partitions:
            partition = [sorted(numbers[triple] for triple in part.triples) for part in parts]
            for texts in product(*(part.texts for part in parts)):
                merged.setdefault(" ".join(texts), (texts, partition))
        return list(merged.values())

    def count(self) -> int:
        """How many rephrasings it has before equal ones are merged."""
        choices = (prod(len(part.texts) for part in parts) for parts in self.partitions)
        return len(self._longer_texts()) + sum(choices)

    def _longer_texts(self) -> list[str]:
        return [text for text, single in self.texts.items() if not single]


def complex_sentences(entries: Iterable[Entry]) -> dict[str, Meaning]:
    """Each one-sentence text that can be rephrased. Of several meanings it keeps the richest."""
    categories = defaultdict(list)
    for entry in entries:
        categories[entry.category].append(entry)
    sentences: dict[str, Meaning] = {}
    for meaning in chain.from_iterable(map(_meanings, categories.values())):
        if (count := meaning.count()) > MOST_REPHRASINGS:
            raise TriplepointError(
                f"The entry that opens with {' | '.join(meaning.triples[0])} has {count:,} "
                f"rephrasings, and the limit is {MOST_REPHRASINGS:,}. Remove it from the release."
            )
        for text, single in meaning.texts.items():
            if single and count > (sentences[text].count() if text in sentences else 0):
                sentences[text] = meaning
    return sentences


def is_one_sentence(text: str, triples: Sequence[Triple]) -> bool:
    """A full stop inside one of the triples' names, as in "A.C. Milan", ends no sentence."""
    names = [term.replace("_", " ").strip('"') for s, _, o in triples for term in (s, o)]
    inside = {pair for name in names for pair in pairwise(re.findall(r"\w+", name))}
    inside |= {(a[-1], b) for a, b in inside if a.isupper()}  # "AC Milan" for "A.C. Milan"
    firsts = {name.partition(" ")[0].rstrip(",") for name in names}
    for before, after in _STOP.findall(text):
        if (before, after) in inside:
            continue
        if not _ABBREVIATION.fullmatch(before):
            if not after[0].islower() or _OPENER.fullmatch(after.title()):
                return False
        elif _OPENER.fullmatch(after) or (after in firsts and len(before) == 1):
            return False
    return True


def assign_splits(sentences: Mapping[str, Meaning]) -> dict[str, list[str]]:
    """Sentences that share a triple, even through others, stay in one split."""
    leaders: dict[Triple, Triple] = {}

    def leader(triple: Triple) -> Triple:
        while (above := leaders.setdefault(triple, triple)) != triple:
            triple = above
        return triple

    for meaning in sentences.values():
        for first, second in pairwise(meaning.triples):
            low, high = sorted([leader(first), leader(second)])
            leaders[high] = low
    groups = {text: leader(meaning.triples[0]) for text, meaning in sentences.items()}
    sizes = Counter(groups.values())
    share = round(HELD_OUT * len(sentences))
    room, split_of = {"validation": share, "test": share}, {}
    for group in sorted(sizes, key=lambda triple: hashlib.sha256(repr(triple).encode()).digest()):
        split = max(room, key=room.__getitem__)
        # No one group, which is one topic, may fill more than a quarter of a held-out split.
        if sizes[group] <= min(room[split], max(1, share // 4)):
            room[split] -= sizes[group]
            split_of[group] = split
    splits: dict[str, list[str]] = {"train": [], "validation": [], "test": []}
    for text, group in groups.items():
        splits[split_of.get(group, "train")].append(text)
    return splits


def _meanings(entries: Iterable[Entry]) -> Iterator[Meaning]:
    """Those that have a one-sentence text, each with its partitions into the others."""
    meanings: dict[frozenset[Triple], Meaning] = {}
    holding = defaultdict(list)
    for entry in filter(lambda entry: entry.texts, entries):
        if (key := frozenset(entry.triples)) not in meanings:
            meanings[key] = Meaning(_depth_first(entry.triples), entry.category or "")
            for triple in key:
                holding[triple].append((key, meanings[key]))
        meanings[key].texts |= {text: is_one_sentence(text, entry.triples) for text in entry.texts}
    for meaning in meanings.values():
        if any(meaning.texts.values()):
            found = _partitions(meaning.triples, holding)
            meaning.partitions = [parts for parts in found if len(parts) > 1]
            yield meaning


def _partitions(
    triples: Sequence[Triple], holding: Mapping[Triple, list[tuple[frozenset[Triple], Meaning]]]
) -> Iterator[list[Meaning]]:
    """Each way to cut the triples into meanings, with the parts in the triples' order."""
    if not triples:
        yield []
        return
    left = frozenset(triples)
    for key, part in holding[triples[0]]:
        if key <= left:
            for rest in _partitions([triple for triple in triples if triple not in key], holding):
                yield [part, *rest]


def _depth_first(triples: Sequence[Triple]) -> tuple[Triple, ...]:
    walked: dict[Triple, None] = {}

    def walk(subject: str) -> None:
        for triple in triples:
            if triple[0] == subject and triple not in walked:
                walked[triple] = None
                walk(triple[2])

    objects = {triple[2] for triple in triples}
    for subject, _, _ in sorted(triples, key=lambda triple: triple[0] in objects):
        walk(subject)
    return tuple(walked)
