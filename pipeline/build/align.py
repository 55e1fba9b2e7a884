"""Aligning a summary with the slots that it could copy, as in the paper's Table 4."""

import json
import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from pipeline.build.articles import Article, Articles
from pipeline.build.supported import supported_text
from pipeline.build.targets import Targets
from pipeline.format import corpus
from pipeline.format.input import Input, Slot
from pipeline.format.slots import InputTriple, Lexicon, Slotter, bound, usable
from pipeline.format.tokens import ITEM, NUMBER, slot_token, tuple_token
from pipeline.format.traits import Traits
from pipeline.languages import ENGLISH, month_names
from pipeline.names import title
from pipeline.text.phrases import occurrences, without_overlaps

SLOT_RANKS = "slot_ranks.json"

_BEFORE_MONTH = re.compile(r"^(?:\.| de)")


class Mention(NamedTuple):
    start: int
    end: int
    entity: str
    slot: int | None = None
    triple: int | None = None


def align_shard(shard: Articles, lexicon: Lexicon, traits: Traits, e_min: int, out: Path) -> None:
    """Write the shard's examples by split, its part of the index, and its tallies."""
    slotter = Slotter(lexicon, shard.entities)
    labels = {k: label for k, (label, _) in shard.entities.items() if label and label != title(k)}
    targets, index = Targets(), []
    rows: list[dict[str, Any]] = []
    counts = dict.fromkeys(corpus.SPLITS, 0)
    for article in shard.articles:
        row = None if article.dropped else align(article, slotter, e_min)
        place: tuple[str | None, int | None, str | None]
        if row:
            place = (article.split, counts[article.split], None)
            counts[article.split] += 1
            row["labels"] = _labels(row, labels)
            mentioned = {mention.entity for mention in row["mentions"]}
            row["supported"] = supported_text(_input(row), article.summary, mentioned, traits)
            rows.append(row)
            _add_target(article, row["mentions"], targets)
        else:
            place = (None, None, article.dropped or "too_few_triples")
        kind = article.benchmark["category"] if article.benchmark else article.type
        index.append((article.item, article.label, kind, *place))
    examples = corpus.table_of(rows, corpus.EXAMPLE)
    listed = corpus.table_of(index, corpus.INDEX_ROW)
    for name, column in targets.columns(lexicon.paper, lexicon.language).items():
        examples = examples.set_column(examples.column_names.index(name), name, column)
    splits = listed["split"].drop_null()
    for split in filter(counts.get, counts):
        corpus.write_parquet(examples.filter(pc.equal(splits, split)), out / f"{split}.parquet")
    pq.write_table(listed, out / corpus.INDEX)
    _tally(examples, out)
    ranks = Counter(
        (m.slot - 1) % lexicon.q
        for row, split in zip(rows, splits.to_pylist(), strict=True)
        if split == "train"
        for m in row["mentions"]
        if m.slot and m.entity in shard.entities
    )
    (out / SLOT_RANKS).write_text(json.dumps([ranks[rank] for rank in range(lexicon.q)]))


def align(article: Article, slotter: Slotter, e_min: int) -> dict[str, Any] | None:
    """The article's row of the corpus, without its targets; None if it has too few triples."""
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
    return {
        "item": article.item,
        "label": article.label,
        "type": article.type,
        "summary": article.summary,
        "triples": inputs,
        "slots": slots,
        "mentions": mentions,
        "biography": article.biography,
        **(article.benchmark or {}),
    }


def _input(row: dict[str, Any]) -> Input:
    own = row["item"], row["label"], row["type"], row["triples"], row["slots"]
    return Input(*own, labels=dict(row["labels"]))


def _labels(row: dict[str, Any], labels: Mapping[str, str]) -> list[tuple[str, str]]:
    """Those of `labels` that name a row's other entities, its predicates and its classes."""
    iris = [row["type"]]
    for subject, predicate, object_, datatype, _, type_, _, _ in row["triples"]:
        iris += subject, predicate, None if datatype else object_, type_
    named = (iri for iri in dict.fromkeys(iris) if iri in labels and iri != row["item"])
    return [(iri, labels[iri]) for iri in named]


def _mentions(
    article: Article, triples: list[InputTriple], slots: list[str | None], lexicon: Lexicon
) -> list[Mention]:
    """The linked entities, each with its slot if it has one, and the literals that are copied."""
    text, source = article.summary, Input(article.item, article.label, article.type, triples, slots)
    slot_of: dict[tuple[str, str], Slot] = {}
    copies = []
    for index, form in enumerate(slots):
        if form and form in text:
            offer = source.slot(index + 1)
            triple, term = triples[offer.triple - 1], offer.term
            if not triple.datatype or term is not triple.object:
                slot_of.setdefault((term, form), offer)
            elif not (lexicon.paper and form == NUMBER):
                copies += [
                    Mention(start, start + len(form), term, offer.number, offer.triple)
                    for start in occurrences(form, text)
                    if _can_be_value(text, start, start + len(form), lexicon.language)
                ]
    ends = [end for triple in triples for end in (triple.subject, triple.object)]

    items, inside, outside = [], [], []
    for start, end, entity in article.mentions:
        if entity == article.item:
            items.append(Mention(start, end, entity))
        elif slot := slot_of.get((entity, text[start:end])):
            inside.append(Mention(start, end, entity, slot.number, slot.triple))
        else:
            number = ends.index(entity) // 2 + 1 if entity in ends else None
            outside.append(Mention(start, end, entity, None, number))
    # The sort is stable: of two phrases of one length, the one with a slot wins.
    longest_first = sorted(inside + copies + outside, key=lambda m: m.start - m.end)
    return without_overlaps(items + longest_first)


def _can_be_value(text: str, start: int, end: int, language: str) -> bool:
    """False for a small number that is a day of the month, or a part of a score or a code."""
    if end - start > 2:
        return True
    before, after = text[max(start - 10, 0) : start], text[end : end + 10]
    months = month_names(language)
    if language != ENGLISH:  # "5. März", "5 de marzo"
        after = _BEFORE_MONTH.sub("", text[end : end + 20])
    in_date = before.rstrip().endswith(months) or after.lstrip().startswith(months)
    joined = before.endswith(("-", "–", "/", "'")) or after.startswith(("–", "/", "'"))
    return not (in_date or joined or (text[start:end].isalpha() and not text[start:end].isupper()))


def _add_target(article: Article, mentions: list[Mention], targets: Targets) -> None:
    text, done = article.summary, 0
    values = article.values() if article.benchmark else ()
    for start, end, entity, slot, _ in mentions:
        targets.add(text[done:start])
        if slot or entity == article.item:
            targets.add_token(slot_token(slot) if slot else ITEM)
        else:
            phrase = text[start:end]
            targets.add(phrase, None if entity in values else tuple_token(entity, phrase))
        done = end
    targets.add(text[done:])
    targets.end_article()


def _tally(examples: pa.Table, out: Path) -> None:
    """Write the shard's counts for the corpus statistics of the paper's Tables 2 and 3."""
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
