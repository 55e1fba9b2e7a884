"""A phrase table as Moses makes it: align words, extract the consistent phrases, and score them."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import eflomal

from model.systems.webnlg.tilburg.decoder import orientation

LONGEST = 20
"""Tokens on either side of a phrase."""
TRANSLATIONS = 12
"""How many are kept for each source phrase."""

Tokens = tuple[str, ...]
Pair = tuple[Tokens, Tokens]
Links = list[int | None]
"""For each target word, the source token that it is aligned with."""


def phrase_table(pairs: Sequence[Pair], entities: Sequence[Pair]) -> dict[str, list]:
    """For each source phrase, its translations, each with ten log-probabilities.

    These are its words' and its own in both directions, then each orientation's towards the
    phrase before and the phrase after. `entities` pairs one token with a way to refer to it.
    """
    aligned = list(zip(pairs, _align([*pairs, *entities]), strict=False))
    aligned += [(pair, [0] * len(pair[1])) for pair in entities]
    words = _WordTable(aligned)
    found: dict[Tokens, dict[Tokens, list]] = defaultdict(dict)
    targets: Counter[Tokens] = Counter()
    for (source, target), links in aligned:
        for i, j, k, m, before, after in _extract(len(source), links):
            seen = found[source[i:j]].setdefault(target[k:m], [0] * 7 + [(links, i, k)])
            seen[0] += 1
            seen[1 + before] += 1
            seen[4 + after] += 1
            targets[target[k:m]] += 1
    table: dict[str, list] = {}
    for source, translations in found.items():
        total = sum(seen[0] for seen in translations.values())
        entries = table["\t".join(source)] = []
        for target in sorted(translations, key=lambda t: -translations[t][0])[:TRANSLATIONS]:
            count, *orientations, (links, i, k) = translations[target]
            inner = [link if link is None else link - i for link in links[k : k + len(target)]]
            # One is added to the totals, or a pair seen once would look certain.
            shares = [count / (total + 1), count / (targets[target] + 1)]
            shares += [(n + 0.5) / (count + 1.5) for n in orientations]
            scores = [*words.score(source, target, inner), *map(math.log, shares)]
            entries.append((target, [round(score, 2) for score in scores]))
    return table


def _align(pairs: Sequence[Pair]) -> list[Links]:
    """In one direction only: a whole entity or property is one token, and takes many words."""
    numbers: dict[str, int] = {}
    sources, targets = (
        [" ".join(str(numbers.setdefault(token, len(numbers))) for token in text) for text in side]
        for side in zip(*pairs, strict=True)
    )
    with TemporaryDirectory() as folder:
        file = Path(folder, "links")
        aligner = eflomal.Aligner(n_samplers=1, null_prior=0.05)
        aligner.align(sources, targets, links_filename_fwd=str(file))
        lines = file.read_text().splitlines()
    found = ({int(j): int(i) for i, j in (k.split("-") for k in line.split())} for line in lines)
    return [
        [links.get(j) for j in range(len(target))]
        for links, (_, target) in zip(found, pairs, strict=True)
    ]


def _extract(length: int, links: Links) -> Iterator[tuple[int, int, int, int, int, int]]:
    """Each source span and target span that no link leaves, with its two orientations."""
    places = [[k for k, link in enumerate(links) if link == i] for i in range(length)]
    linked = [(k, link) for k, link in enumerate(links) if link is not None]
    linked = [(-1, -1), *linked, (len(links), length)]
    rank = {k: n for n, (k, _) in enumerate(linked)}
    for i in range(length):
        inside: list[int] = []
        for j in range(i + 1, min(i + LONGEST, length) + 1):
            inside += places[j - 1]
            if not inside:
                continue
            first, last = rank[min(inside)], rank[max(inside)]
            if last - first + 1 != len(inside):
                continue
            (left, before), (right, after) = linked[first - 1], linked[last + 1]
            orientations = (
                orientation(before, before + 1, i, j),
                orientation(i, j, after, after + 1),
            )
            # The unaligned words on either side are all in the phrase, or all out of it.
            for k in {left + 1, linked[first][0]}:
                for m in {right, linked[last][0] + 1}:
                    if m - k <= LONGEST:
                        yield i, j, k, m, *orientations


class _WordTable:
    def __init__(self, aligned: Sequence[tuple[Pair, Links]]) -> None:
        self.links: Counter[tuple[str, str]] = Counter()
        for (source, target), links in aligned:
            tokens = ("" if link is None else source[link] for link in links)
            self.links.update(zip(tokens, target, strict=True))
            self.links.update((token, "") for i, token in enumerate(source) if i not in links)
        self.sources: Counter[str] = Counter()
        self.targets: Counter[str] = Counter()
        for (token, word), count in self.links.items():
            self.sources[token] += count
            self.targets[word] += count

    def score(self, source: Tokens, target: Tokens, links: Links) -> tuple[float, float]:
        """Koehn's lexical weights: of the target given the source, and the other way round."""
        forward = 0.0
        shares: list[list[float]] = [[] for _ in source]
        for word, link in zip(target, links, strict=True):
            token = "" if link is None else source[link]
            forward += math.log(self.links[token, word] / self.sources[token])
            if link is not None:
                shares[link].append(self.links[token, word] / self.targets[word])
        backward = sum(
            math.log(sum(some) / len(some) if some else self.links[token, ""] / self.targets[""])
            for token, some in zip(source, shares, strict=True)
        )
        return forward, backward
