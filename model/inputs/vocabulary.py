"""Tokens and their numbers, counted and looked up in bulk."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.inputs.ragged import Ragged
from pipeline.format.corpus import SURFACE_FORMS, CorpusFolder, open_parquet, reading
from pipeline.format.tokens import tuple_of
from pipeline.names import shorten

SPECIALS = ("<pad>", "<start>", "<end>", "<rare>")
PAD, START, END, RARE = range(len(SPECIALS))
FIRST_SLOT = len(SPECIALS)
"""The number of the first reserved token, which is where a copying system keeps its slots."""

StandIn = Callable[[str], str]
"""Gives the token that stands for one outside the vocabulary."""


@dataclass(frozen=True)
class Vocabulary:
    """The special tokens, then the reserved ones, then the rest from the commonest down."""

    tokens: list[str]
    counts: list[int]
    """How often each token occurs in the training split."""

    def __len__(self) -> int:
        return len(self.tokens)

    @cached_property
    def index(self) -> dict[str, int]:
        return {token: number for number, token in enumerate(self.tokens)}

    @classmethod
    def of(
        cls,
        tally: "TokenCounts",
        size: int | None,
        least_count: int,
        reserved: Sequence[str] = (),
        stand_in: StandIn | None = None,
    ) -> "Vocabulary":
        """The `size` commonest tokens, beside the special and reserved ones."""
        seen = dict(zip(tally.distinct.to_pylist(), tally.counts.tolist(), strict=True))
        fixed = {token: seen.pop(token, 0) for token in (*SPECIALS, *reserved)}

        def commonest() -> list[str]:
            often = sorted(token for token, count in seen.items() if count >= least_count)
            return sorted(often, key=seen.__getitem__, reverse=True)[:size]

        if stand_in:
            for token in seen.keys() - commonest():
                if (other := stand_in(token)) != SPECIALS[RARE]:
                    seen[other] = seen.get(other, 0) + seen.pop(token)
        kept = {token: seen.pop(token) for token in commonest()}
        fixed[SPECIALS[RARE]] += sum(seen.values())
        return cls([*fixed, *kept], [*fixed.values(), *kept.values()])

    def numbers(self, distinct: pa.Array, stand_in: StandIn | None = None) -> np.ndarray:
        """The id of each token. An unknown one gets that of its stand-in, or of `<rare>`."""
        index = self.index
        numbers = [
            index.get(token) or (index.get(stand_in(token), RARE) if stand_in else RARE)
            for token in distinct.to_pylist()
        ]
        return np.array(numbers, np.min_scalar_type(len(self)))

    def placeholders(self) -> list[int]:
        """The numbers of the tokens that read as no text: `<rare>`, and the classes."""
        return [RARE, *(n for n, token in enumerate(self.tokens) if token.startswith("<a "))]


class TokenCounts:
    """The distinct tokens of many shards, with the counts from which a vocabulary is chosen."""

    def __init__(self, parts: Iterable[tuple[Ragged, pa.Array]]) -> None:
        parts = list(parts)
        strings = pa.chunked_array([distinct for _, distinct in parts], pa.large_string())
        self.distinct = pc.unique(strings)
        found = pc.index_in(strings, self.distinct).to_numpy()
        self.indices = np.split(found, np.cumsum([len(distinct) for _, distinct in parts])[:-1])
        self.counts = np.zeros(len(self.distinct), np.int64)
        for (ragged, distinct), indices in zip(parts, self.indices, strict=False):
            self.counts[indices] += np.bincount(ragged.values, minlength=len(distinct))


def tuple_classes(corpus: CorpusFolder) -> StandIn:
    """A rare surface form tuple becomes its entity's class, as in `<a dbo:Village>`."""
    with reading(corpus.path / SURFACE_FORMS):
        forms = open_parquet(corpus.path / SURFACE_FORMS).read(["entity", "type"])
    types: dict[str, str | None] = {}

    def stand_in(token: str) -> str:
        pair = tuple_of(token)
        if pair and not types:
            types.update(zip(*forms.to_pydict().values(), strict=True))
        type_ = pair and types.get(pair[0])
        return f"<a {shorten(type_)}>" if type_ else SPECIALS[RARE]

    return stand_in
