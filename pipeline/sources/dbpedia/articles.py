"""A linked shard of the graph as articles, each with the triples allocated to it (section 4)."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from pipeline.build.articles import Article, Articles, split_of
from pipeline.format.slots import Triple
from pipeline.names import title
from pipeline.sources.dbpedia.graph.store import JoinedGraph, Shard, by_id, columns, records
from pipeline.sources.dbpedia.linking.link import DROPPED, MENTIONS


def unlinked(graph: JoinedGraph, shard: Shard, dropped: str | None = None) -> dict[int, Article]:
    return {
        id_: Article(iri, label or title(iri), type_, shard.people, split_of(iri), dropped=dropped)
        for id_, (iri, (label, type_)) in graph.describe(graph.articles(shard)).items()
    }


def linked(graph: JoinedGraph, shard: Shard, links: Path, incoming: bool) -> Articles:
    """A shard's articles, each with its own triples.

    With `incoming`, as in the paper, each also gets the triples that lead to it from an entity
    that its summary mentions, which makes the input depend on the reference.
    """
    articles = unlinked(graph, shard)
    for id_, reason in zip(*columns(pq.read_table(links / DROPPED)), strict=True):
        articles[id_].dropped = reason
    mentions = pq.read_table(links / MENTIONS)
    items, mentioned = mentions["id"].to_numpy(), mentions["entity"].to_numpy()
    ids = np.unique(items)
    own = graph.triples.take(ids)
    described = graph.describe(np.concatenate([mentioned, own["object"].to_numpy()]))
    iri = {id_: each[0] for id_, each in described.items()}
    terms = graph.terms

    for id_, summary in zip(*columns(graph.summaries.take(ids)), strict=True):
        articles[id_].summary = summary
    owners, starts, ends, entities, unknown = columns(mentions)
    spans = zip(starts, ends, map(iri.get, entities, unknown), strict=True)
    for id_, found in by_id(owners, spans).items():
        articles[id_].mentions = found
    subjects, predicates, objects, values, datatypes = columns(own)
    term = terms.__getitem__
    fields = map(iri.get, subjects), map(term, predicates), map(iri.get, objects, values)
    for id_, triples in by_id(subjects, records(Triple, *fields, map(term, datatypes))).items():
        articles[id_].triples = triples
    if incoming:
        for s, p, o in zip(*columns(_incoming(graph, items, mentioned)), strict=True):
            articles[o].triples.append(Triple(iri[s], terms[p], iri[o]))
    return Articles(list(articles.values()), dict(described.values()))


def _incoming(graph: JoinedGraph, items: np.ndarray, mentioned: np.ndarray) -> pa.Table:
    """The triples from an entity to an item whose summary mentions it."""
    wanted = (mentioned >= 0) & (mentioned != items)
    edges = graph.triples.take(np.unique(mentioned[wanted]), ["id", "predicate", "object"])
    pairs = edges["id"].to_numpy().astype(np.int64) << 32 | edges["object"].to_numpy()
    return edges.filter(np.isin(pairs, mentioned[wanted].astype(np.int64) << 32 | items[wanted]))
