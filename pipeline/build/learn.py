"""What the training split decides, in the paper's notation.

That is each entity's ranked surface forms (G^k), the slots of a triple (Q), the frequent entities
and predicates, and the bounds on an input's number of triples (E, in Eq. 13).
"""

import json
import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from pipeline.build.articles import Article, Articles
from pipeline.build.completeness import count_said, is_complete
from pipeline.build.tallies import tallies, write_tally
from pipeline.errors import TriplepointError
from pipeline.format import corpus, literals
from pipeline.format.slots import Lexicon, prepare
from pipeline.format.traits import Traits
from pipeline.runtime import engine
from pipeline.text.phrases import occurrences

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection as Connection

MEASURED_ARTICLES = 4000
"""Of each shard, at most so many tell how complete the texts are."""

_FINDINGS = "findings.json"
_TRAITS = "traits.json"
_TEXT = pa.string()


@dataclass(frozen=True)
class Findings:
    """The figures behind the lexicon. All but `e_min` are fields of `corpus.Statistics`."""

    e_min: int
    triples_mean: float
    triples_deviation: float
    frequent_threshold: int
    q_mean: float
    q_mean_frequent: float
    coverage: list[float]
    triples_said: float
    other_words: float

    @classmethod
    def load(cls, folder: Path) -> "Findings":
        return cls(**json.loads((folder / _FINDINGS).read_bytes()))


def learnt_traits(folder: Path) -> Traits:
    """The source's traits, with those that `learn_lexicon` measured."""
    return Traits(**json.loads((folder / _TRAITS).read_bytes()))


def triple_bounds(least: int, mean: float, deviation: float) -> tuple[int, int]:
    """Eq. 13: the fewest and the most triples that a summary may have."""
    return math.floor(least + 0.25 * deviation), math.floor(mean + 2 * deviation)


def frequent_threshold(articles: int) -> int:
    """How often a frequent term occurs: the paper's 30 times, or fewer in a small corpus."""
    return min(30, max(1, round(30 * math.sqrt(articles / 50_000))))


def count_shard(shard: Articles, paper: bool, language: str, out: Path) -> None:
    """Tally the shard's training articles."""
    forms: Counter = Counter()
    entities: Counter = Counter()
    styles: Counter = Counter()
    inputs: Counter = Counter()
    said: Counter = Counter()
    kept = [article for article in shard.articles if not article.dropped]
    training = [article for article in kept if article.split == "train"]
    stride = 1 + len(training) // MEASURED_ARTICLES
    for article in training[::stride]:
        counts = count_said(article, shard.entities, language)
        said.update({name: stride * count for name, count in counts.items()})
    for article in training:
        item, text = article.item, article.summary
        triples = prepare(article.triples, paper)
        inputs[tuple(t.predicate for t in triples)] += 1
        entities.update([t.object for t in triples if not t.datatype and t.object != item])
        entities.update([t.subject for t in triples if t.subject != item])
        skipped = {item, *article.values()}
        forms.update([(k, text[s:e]) for s, e, k in article.mentions if k not in skipped])
        if not paper:
            styles.update(_written_styles(article, language))
    typed = Counter(
        {
            (k, form, getattr(shard.entities.get(k), "type", None)): n
            for (k, form), n in forms.items()
        }
    )
    write_tally(typed, dict.fromkeys(("entity", "form", "type"), _TEXT), out / "forms")
    write_tally(entities, {"entity": _TEXT}, out / "entities")
    write_tally(styles, dict.fromkeys(("predicate", "style"), _TEXT), out / "styles")
    write_tally(inputs, {"predicates": pa.list_(_TEXT)}, out / "inputs")
    write_tally(said, {"key": _TEXT}, out / "said")
    write_tally(Counter(len(a.triples) for a in kept), {"triples": pa.int64()}, out / "sizes")


def learn_lexicon(
    shards: list[Path],
    out: Path,
    traits: Traits,
    *,
    paper: bool,
    q: int | None,
    classes: Mapping[str, int],
    whole_inputs: bool,
    measure_completeness: bool,
) -> None:
    """Add up the shards' tallies. With `whole_inputs`, no triple is ever left out."""
    names = "forms", "entities", "styles", "inputs", "said", "sizes"
    with engine.connect(out, **tallies(shards, *names)) as db:
        said = Counter(dict(db.sql("SELECT key, sum(count) FROM said GROUP BY key").fetchall()))
        completeness = said["said"] / (said["triples"] or 1), said["words"] / (said["said"] or 1)
        if measure_completeness:
            traits = replace(traits, complete_texts=is_complete(*completeness))
        # A complete text would say any triple that was cut from its input.
        whole_inputs = whole_inputs or traits.complete_texts
        threshold = frequent_threshold(
            db.sql("SELECT sum(count) FROM inputs").fetchall()[0][0] or 0
        )
        predicates, least, mean, deviation = _measure_inputs(db, 1 if whole_inputs else threshold)
        e_min, e_max = triple_bounds(least, mean, deviation)
        # An entity seen once is never frequent: its slots would give its one article's text away.
        _rank_forms(db, max(threshold, 2))
        q_mean, q_mean_frequent, coverage = _measure_forms(db)
        q = q or math.ceil(q_mean)
        if whole_inputs:
            largest = db.sql("SELECT max(triples) FROM sizes").fetchall()[0][0]
            # Two slots at least, so that one triple can offer both of its ends.
            e_min, e_max, q = 1, largest, max(q, 2)
        lexicon = Lexicon(
            q=q,
            e_max=e_max,
            paper=paper,
            predicates=None if whole_inputs else predicates,
            forms=_frequent_forms(db, q, least=1 if paper else 2),
            styles=_ranked_styles(db),
            classes=classes,
            language=traits.language,
        )
        table = db.sql("""
            SELECT entity, form, count, rank, type, entity IN (FROM frequent) AS frequent
            FROM ranked ORDER BY entity, rank
        """).to_arrow_table()
    corpus.write_parquet(table.cast(corpus.SURFACE_FORM), out / corpus.SURFACE_FORMS, 1 << 15)
    lexicon.save(out / corpus.LEXICON)
    forms = q_mean, q_mean_frequent, coverage
    findings = Findings(e_min, mean, deviation, threshold, *forms, *completeness)
    (out / _TRAITS).write_text(json.dumps(asdict(traits)))
    (out / _FINDINGS).write_text(json.dumps(asdict(findings)))


def _written_styles(article: Article, language: str) -> list[tuple[str, str]]:
    """For each literal that the summary spells out, its predicate and the longest style used."""
    found, text = [], article.summary
    for triple in article.triples:
        if triple.datatype:
            forms = literals.read(triple.object, triple.datatype, language).forms
            if len(forms) < 2:
                continue
            written = {f for f in forms.values() if f in text and occurrences(f, text)}
            # Styles that agree on this value, as they do on "12", say nothing.
            if written and len(set(forms.values())) > 1:
                longest = max(map(len, written))
                styles = [s for s, f in forms.items() if f in written and len(f) == longest]
                found += [(triple.predicate, style) for style in styles]
    return found


def _measure_inputs(db: "Connection", threshold: int) -> tuple[frozenset[str], int, float, float]:
    """The frequent predicates; and the least, mean and deviation of an input's triples with one."""
    db.execute(f"""
        CREATE TABLE used AS SELECT input, count, unnest(predicates) AS predicate
        FROM (SELECT row_number() OVER () AS input, * FROM inputs);
        CREATE TABLE known AS
        SELECT predicate FROM used GROUP BY predicate HAVING sum(count) >= {threshold}
    """)
    least, articles, total, squares = db.sql("""
        SELECT min(e), sum(count), sum(count * e), sum(count * e * e)
        FROM (SELECT input, count, count(*) AS e FROM used NATURAL JOIN known GROUP BY ALL)
    """).fetchall()[0]
    if not articles:
        raise TriplepointError(
            "No article with a usable triple falls in the training split. "
            "Give more articles (or a higher --limit), and check that the texts name the entities "
            "that the triples describe."
        )
    known = frozenset(predicate for (predicate,) in db.table("known").fetchall())
    return known, least, total / articles, math.sqrt(squares * articles - total**2) / articles


def _rank_forms(db: "Connection", threshold: int) -> None:
    """Make the table `ranked`: each entity's forms by count. A tie goes by the alphabet."""
    db.execute(f"""
        CREATE TABLE frequent AS
        SELECT entity FROM entities GROUP BY entity HAVING sum(count) >= {threshold};
        CREATE TABLE ranked AS
        SELECT *, row_number() OVER by_count AS rank, sum(count) OVER by_count - count AS above,
            sum(count) OVER (PARTITION BY entity) AS mentions
        FROM (SELECT entity, form, type, sum(count)::BIGINT AS count FROM forms GROUP BY ALL)
        WINDOW by_count AS (PARTITION BY entity ORDER BY count DESC, form)
    """)


def _measure_forms(db: "Connection") -> tuple[float, float, list[float]]:
    """The mean of q^k over all entities and over frequent ones, and the coverage at each Q.

    q^k is the number of forms that cover 95% of an entity's mentions.
    """
    q_mean, q_mean_frequent = db.sql("""
        SELECT coalesce(avg(q), 1), coalesce(avg(q) FILTER (entity IN (FROM frequent)), 1)
        FROM (SELECT entity, count(*) AS q FROM ranked WHERE 100 * above < 95 * mentions GROUP BY 1)
    """).fetchall()[0]
    shares = ", ".join(
        f"coalesce(sum(count) FILTER (rank <= {q}) / sum(count), 1)" for q in range(1, 6)
    )
    return q_mean, q_mean_frequent, list(db.sql(f"SELECT {shares} FROM ranked").fetchall()[0])


def _frequent_forms(db: "Connection", q: int, least: int) -> dict[str, list[str]]:
    """Up to Q forms of each frequent entity. One that occurs only once is often a slip."""
    rows = db.sql(f"""
        SELECT entity, list(form ORDER BY rank) FILTER (form IS NOT NULL)
        FROM frequent LEFT JOIN (FROM ranked WHERE rank <= {q} AND count >= {least}) USING (entity)
        GROUP BY entity
    """)
    return {entity: forms or [] for entity, forms in rows.fetchall()}


def _ranked_styles(db: "Connection") -> dict[str, list[str]]:
    rows = db.sql("""
        SELECT predicate, list(style ORDER BY count DESC, style)
        FROM (SELECT predicate, style, sum(count) AS count FROM styles GROUP BY ALL) GROUP BY 1
    """)
    return dict(rows.fetchall())
