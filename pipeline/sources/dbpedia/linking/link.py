"""Linking one shard. The built-in linker and Spotlight both end in the same table of mentions."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from pipeline.format.corpus import table_of
from pipeline.names import title
from pipeline.sources.dbpedia.graph.store import JoinedGraph, Shard, by_id, columns
from pipeline.sources.dbpedia.linking.builtin import Alias, BuiltinLinker, Link, neighbour_aliases
from pipeline.sources.dbpedia.linking.dictionary import Dictionary
from pipeline.sources.dbpedia.linking.item import find_item
from pipeline.sources.dbpedia.spotlight import Spotlight, annotate
from pipeline.text.phrases import without_overlaps
from pipeline.text.sentences import LONGEST_SUMMARY

MENTIONS = "mentions.parquet"
DROPPED = "dropped.parquet"

_MENTION = pa.schema(
    [
        *((name, pa.int32()) for name in ("id", "start", "end", "entity")),
        ("iri", pa.string()),  # only for an entity that Spotlight knows and the dumps do not
    ]
)
_DROPPED = pa.schema([("id", pa.int32()), ("reason", pa.string())])
_Mention = tuple[int, int, int, int, str | None]


class ShardLinker:
    def __init__(self, graph: JoinedGraph, dictionary: Dictionary, shard: Shard) -> None:
        self.graph, self.dictionary, self.shard = graph, dictionary, shard
        self.ids = graph.articles(shard)
        self.items = graph.describe(self.ids)
        self.aliases = self._aliases(self.ids)
        self.dropped: dict[int, str] = {}
        self.texts: dict[int, str] = {}
        sizes = graph.triples.sizes(self.ids)
        for id_, text, size in zip(*columns(graph.summaries.take(self.ids)), sizes, strict=True):
            if not size:
                self.dropped[id_] = "no_triples"
            elif not 0 < len(text) <= LONGEST_SUMMARY:
                self.dropped[id_] = "summary_too_long" if text else "empty_summary"
            else:
                self.texts[id_] = text

    def write(self, mentions: Iterator[_Mention], out: Path) -> None:
        pq.write_table(table_of(list(mentions), _MENTION), out / MENTIONS)
        # Only now are the drops known: finding the mentions adds to them.
        pq.write_table(table_of(sorted(self.dropped.items()), _DROPPED), out / DROPPED)

    def builtin(self, language: str) -> Iterator[_Mention]:
        linker = BuiltinLinker(self.dictionary, language)
        edges = self.graph.triples.take(self.ids, ["id", "object"])
        neighbours = by_id(*columns(edges))
        described = self.graph.describe(edges["object"].to_numpy())
        names = self._aliases(np.fromiter(described, np.int64))
        for id_, (iri, entity) in described.items():
            names.setdefault(id_, []).extend(neighbour_aliases(iri, entity, id_))
        for id_, text in self.texts.items():
            if item := self._find_item(id_):
                near = [names[n] for n in set(neighbours[id_]) if n >= 0]
                yield from ((id_, *link, None) for link in linker.link(text, item, near))
            else:
                self.dropped[id_] = "item_not_found"

    def spotlight(self, spotlight: Spotlight, store: Path, paper: bool) -> Iterator[_Mention]:
        """With `paper`, the item counts as found only where Spotlight finds it."""
        articles = [(self.items[id_][0], text) for id_, text in self.texts.items()]
        answers = annotate(articles, spotlight, store)
        numbers = self.graph.number({a.entity for answer in answers for a in answer or ()})
        for id_, answer in zip(self.texts, answers, strict=True):
            if answer is None:
                self.dropped[id_] = "rejected_by_spotlight"
                continue
            spans: list[tuple[int, int, int, str | None]] = [
                *((*link, None) for link in ([] if paper else self._find_item(id_))),
                *((s, e, numbers.get(k, -1), None if k in numbers else k) for s, e, k in answer),
            ]
            if any(span[2] == id_ for span in spans):
                yield from ((id_, *span) for span in without_overlaps(spans))
            else:
                self.dropped[id_] = "item_not_found"

    def _find_item(self, id_: int) -> list[Link]:
        iri, entity = self.items[id_]
        aliases = [form for form, _, _ in self.aliases.get(id_, ())]
        spans = find_item(self.texts[id_], entity.label or title(iri), aliases, self.shard.people)
        return [(start, end, id_) for start, end in spans]

    def _aliases(self, ids: np.ndarray) -> dict[int, list[Alias]]:
        numbers, forms, weights = columns(self.dictionary.aliases.take(ids))
        return by_id(numbers, zip(forms, weights, numbers, strict=True))
