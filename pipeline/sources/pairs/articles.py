"""Entries as articles: one for each text in training, and one for the whole input elsewhere."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from pipeline.build.articles import Article, Articles
from pipeline.format import literals
from pipeline.format.slots import Entity
from pipeline.names import resource
from pipeline.sources.dbpedia.linking.builtin import neighbour_aliases
from pipeline.sources.pairs.entry import HELD_OUT, Entry
from pipeline.sources.pairs.mentions import find_mentions
from pipeline.sources.pairs.terms import EntryGraph, graph_of


def unlinked(entries: Iterable[tuple[str, Entry]], webnlg: bool, language: str) -> Articles:
    """The articles of (split, entry) pairs, as yet without their mentions."""
    shard = Articles([], {})
    for split, entry in entries:
        if split == HELD_OUT or not entry.triples:
            item, reason = resource(entry.id), HELD_OUT if entry.triples else "no_triples"
            shard.articles.append(Article(item, entry.id, None, False, "train", dropped=reason))
            continue
        graph = graph_of(entry, webnlg, language)
        shard.entities.update(graph.entities)
        shard.articles.extend(_articles(entry, split, graph))
    return shard


def link(shard: Articles, language: str) -> list[list[tuple[int, int, str]]]:
    """Each article's mentions of its own input's terms."""
    found = []
    for article in shard.articles:
        triples = article.triples
        iris = (iri for t in triples for iri in (t.subject, t.object)[: 1 if t.datatype else 2])
        terms = {iri: _names(iri, shard.entities[iri]) for iri in iris}
        for _, _, value, datatype in triples:
            if datatype:
                terms[value] = tuple(literals.read(value, datatype, language).forms.values())
        found.append(find_mentions(article.summary, terms))
    return found


def _articles(entry: Entry, split: str, graph: EntryGraph) -> Iterator[Article]:
    item, triples, entities = graph
    columns = {
        "input_id": entry.id,
        "references": entry.texts,
        "category": entry.category,
        "seen": entry.seen,
        "subset": entry.subset,
    }
    label, dropped = entities[item].label or "", None if entry.texts else "empty_summary"
    for text in (entry.texts if split == "train" else entry.texts[:1]) or [""]:
        yield Article(item, label, None, False, split, text, triples, [], dropped, columns)


@lru_cache(maxsize=1 << 16)
def _names(iri: str, entity: Entity) -> tuple[str, ...]:
    return (*(form for form, _, _ in neighbour_aliases(iri, entity, 0)), entity.label or "")
