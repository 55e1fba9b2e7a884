"""Aligning a summary with its slots: the rows of the paper's Table 4."""

import json
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from pipeline import corpus
from pipeline.articles import Article, Articles
from pipeline.linking.phrases import occurrences, without_overlaps
from pipeline.slots import InputTriple, Lexicon, Slotter, bound, usable
from pipeline.text.words import tokenise
from pipeline.tokens import ITEM, MONTHS, NUMBER, mask_number, slot_token, tuple_token

SLOT_RANKS = "slot_ranks.json"


class Mention(NamedTuple):
    start: int
    end: int
    entity: str
    slot: int | None = None
    triple: int | None = None


def align_shard(shard: Articles, lexicon: Lexicon, e_min: int, out: Path) -> None:
    """Write the shard's examples by split, its part of the index, and its tallies."""
    slotter = Slotter(lexicon, shard.entities)
    rows: dict[str, list[dict[str, Any]]] = {split: [] for split in corpus.SPLITS}
    index = []
    for article in shard.articles:
        row = None if article.dropped else align(article, slotter, e_min)
        place = (article.split, len(rows[article.split]), None)
        if row:
            rows[article.split].append(row)
        else:
            place = (None, None, article.dropped or "too_few_triples")
        kind = article.benchmark["category"] if article.benchmark else article.type
        index.append((article.item, article.label, kind, *place))
    tables = {split: _table(rows[split], corpus.EXAMPLE) for split in corpus.SPLITS}
    for split, table in tables.items():
        if len(table):
            corpus.write_parquet(table, out / f"{split}.parquet")
    pq.write_table(_table(index, corpus.INDEX_ROW), out / corpus.INDEX)
    _tally(pa.concat_tables(tables.values()), out)
    ranks = Counter(
        (m.slot - 1) % lexicon.q
        for row in rows["train"]
        for m in row["mentions"]
        if m.slot and m.entity in shard.entities
    )
    (out / SLOT_RANKS).write_text(json.dumps([ranks[rank] for rank in range(lexicon.q)]))


def align(article: Article, slotter: Slotter, e_min: int) -> dict[str, Any] | None:
    """The article's row of the corpus, or None if it has too few triples."""
    lexicon = slotter.lexicon
    triples = usable(article.triples, lexicon)
    if len(triples) < e_min:
        return None
    inputs, slots = slotter.fill(article.item, triples)
    mentions = _mentions(article, inputs, slots, lexicon)
    if len(triples) > lexicon.e_max:
        mentioned = {m.entity for m in mentions} if article.split == "train" else ()
        triples = bound(article.item, triples, lexicon.e_max, mentioned)
        inputs, slots = slotter.fill(article.item, triples)
        mentions = _mentions(article, inputs, slots, lexicon)
    target, target_with_tuples = _targets(article, mentions, lexicon.paper)
    return {
        "item": article.item,
        "label": article.label,
        "type": article.type,
        "summary": article.summary,
        "triples": inputs,
        "slots": slots,
        "mentions": mentions,
        "target": target,
        "target_with_tuples": target_with_tuples,
        "biography": article.biography,
        **(article.benchmark or {}),
    }


def _mentions(
    article: Article, triples: list[InputTriple], slots: list[str | None], lexicon: Lexicon
) -> list[Mention]:
    """The linked entities, each with its slot if it has one, and the literals that are copied."""
    text, q = article.summary, lexicon.q
    slot_of: dict[tuple[str, str], int] = {}
    triple_of: dict[str, int] = {}
    copies = []
    for index, form in enumerate(slots):
        if form and form in text:
            triple = triples[index // q]
            term = triple.term(index % q)
            if not triple.datatype or term is not triple.object:
                slot_of.setdefault((term, form), index + 1)
            elif not (lexicon.paper and form == NUMBER):
                copies += [
                    Mention(start, start + len(form), term, index + 1, index // q + 1)
                    for start in occurrences(form, text)
                    if _can_be_value(text, start, start + len(form))
                ]
    for number, triple in enumerate(triples, 1):
        triple_of.setdefault(triple.subject, number)
        triple_of.setdefault(triple.object, number)

    items, inside, outside = [], [], []
    for start, end, entity in article.mentions:
        if entity == article.item:
            items.append(Mention(start, end, entity))
        elif slot := slot_of.get((entity, text[start:end])):
            inside.append(Mention(start, end, entity, slot, (slot - 1) // q + 1))
        else:
            outside.append(Mention(start, end, entity, None, triple_of.get(entity)))
    # The sort is stable: of two phrases of one length, the one with a slot wins.
    longest_first = sorted(inside + copies + outside, key=lambda m: m.start - m.end)
    return without_overlaps(items + longest_first, len(text))


def _can_be_value(text: str, start: int, end: int) -> bool:
    """False for a small number that is a day of the month, or a part of a score or a code."""
    if end - start > 2:
        return True
    before, after = text[max(start - 10, 0) : start], text[end : end + 10]
    in_date = before.rstrip().endswith(MONTHS) or after.lstrip().startswith(MONTHS)
    joined = before.endswith(("-", "–", "/", "'")) or after.startswith(("–", "/", "'"))
    return not (in_date or joined or (text[start:end].isalpha() and not text[start:end].isupper()))


def _targets(article: Article, mentions: list[Mention], paper: bool) -> tuple[list[str], list[str]]:
    """The summary's tokens without, and with, surface form tuples."""

    def words(start: int, end: int) -> list[str]:
        tokens = tokenise(article.summary[start:end])
        return list(map(mask_number, tokens)) if paper else tokens

    plain: list[str] = []
    with_tuples: list[str] = []
    done, values = 0, article.values()
    for start, end, entity, slot, _ in mentions:
        gap = words(done, start)
        plain += gap
        with_tuples += gap
        if slot or entity == article.item:
            plain.append(slot_token(slot) if slot else ITEM)
            with_tuples.append(plain[-1])
        else:
            plain += words(start, end)
            if entity in values:
                with_tuples += words(start, end)
            else:
                with_tuples.append(tuple_token(entity, article.summary[start:end]))
        done = end
    rest = words(done, len(article.summary))
    return plain + rest, with_tuples + rest


def _table(rows: list[Any], schema: pa.Schema) -> pa.Table:
    return pa.Table.from_struct_array(pa.array(rows, pa.struct(schema)))


def _tally(examples: pa.Table, out: Path) -> None:
    """The counts behind Tables 2 and 3."""
    triples = pc.list_flatten(examples["triples"])
    mentions = pc.list_flatten(examples["mentions"])
    items = examples["item"].take(pc.list_parent_indices(examples["mentions"]))
    field = pc.struct_field
    objects = field(triples, "object").filter(field(triples, "datatype").is_null())
    named = field(mentions, "entity")
    columns = {
        "predicates": field(triples, "predicate"),
        "triple_entities": pa.chunked_array(
            field(triples, "subject").chunks + objects.chunks, pa.string()
        ),
        "summary_entities": named.filter(
            pc.and_(pc.not_equal(named, items), pc.starts_with(named, "http"))
        ),
        "words": pc.list_flatten(examples["target"]),
        "lengths": pc.list_value_length(examples["target"]),
        "copies": field(mentions, "slot").drop_null(),
    }
    for name, column in columns.items():
        counts = pa.table(pc.value_counts(column).flatten(), ["key", "count"])
        pq.write_table(counts, out / f"{name}.parquet")
