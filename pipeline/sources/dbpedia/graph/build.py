"""Joining the parsed dumps into one graph: redirects resolved, and each entity numbered.

Entities are numbered in the order of their IRIs' MD5. Any run of numbers is then a fair and
repeatable sample, and a shard is a run of numbers.
"""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from pipeline.names import DBR
from pipeline.runtime import engine
from pipeline.runtime.progress import StepProgress
from pipeline.sources.dbpedia.dumps.ontology import CLASSES
from pipeline.sources.dbpedia.dumps.parse import TABLE
from pipeline.sources.dbpedia.graph import store
from pipeline.sources.dbpedia.graph.grouped import write_grouped

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection as Connection

SOURCES = (
    *("long_abstracts", "mappingbased_objects", "mappingbased_literals"),
    *("instance_types", "labels", "redirects", "ontology"),
)


def build_graph(parsed: Mapping[str, Path], out: Path) -> None:
    classes = json.loads((parsed["ontology"] / CLASSES).read_bytes())
    steps = StepProgress("Join the graph", 5)
    with engine.connect(out, **{name: parsed[name] / TABLE for name in SOURCES}) as db:
        db.register("classes", pa.Table.from_pylist([{"iri": k} | v for k, v in classes.items()]))
        _resolve_redirects(db)
        steps.advance()
        count = _number_entities(db, out)
        steps.advance()
        _write_entities(db, count, out)
        steps.advance()
        terms = _write_triples(db, count, out)
        steps.advance()
        _write_articles(db, count, out)
    depths = {iri: facts["depth"] for iri, facts in classes.items()}
    (out / store.TERMS).write_text(json.dumps({"terms": terms, "classes": depths}))


def chain_ends(redirects: Mapping[str, str]) -> dict[str, str | None]:
    """Where each redirect ends, or None if it runs into a cycle."""
    ends: dict[str, str | None] = {}
    for start in redirects:
        page, chain = start, set()
        while page in redirects and page not in ends and page not in chain:
            chain.add(page)
            page = redirects[page]
        ends.update(dict.fromkeys(chain, None if page in chain else ends.get(page, page)))
    return ends


def _resolve_redirects(db: "Connection") -> None:
    """Make the table `redirect`. A page that has an abstract, or is in a cycle, stays itself."""
    db.execute("""
        CREATE TABLE hop AS SELECT subject AS name, arg_min(object, line) AS target
        FROM redirects ANTI JOIN long_abstracts USING (subject)
        WHERE datatype IS NULL GROUP BY subject;
        -- Redirects newer than the abstracts: an article's later title leads back to the article.
        INSERT INTO hop SELECT object, min(subject)
        FROM redirects SEMI JOIN long_abstracts USING (subject)
        WHERE datatype IS NULL AND object NOT IN (
            SELECT subject FROM labels UNION ALL SELECT subject FROM long_abstracts
            UNION ALL SELECT subject FROM redirects
        )
        GROUP BY object HAVING count(DISTINCT subject) = 1
    """)
    middles = db.sql("SELECT name, target FROM hop WHERE name IN (SELECT target FROM hop)")
    ends = chain_ends(dict(middles.fetchall()))
    columns = [pa.array(column, pa.string()) for column in (ends, ends.values())]
    db.register("middle", pa.table(columns, ["name", "last"]))
    db.execute("""
        CREATE TABLE redirect AS SELECT hop.name, coalesce(last, target) AS target
        FROM hop LEFT JOIN middle ON target = middle.name
        WHERE middle.name IS NULL OR last IS NOT NULL;
        DROP TABLE hop
    """)


def _number_entities(db: "Connection", out: Path) -> int:
    """Make the table `name`, which gives the entity's number for each name, redirects too."""
    db.execute(f"""
        CREATE MACRO iri(name) AS if(starts_with(name, '<'), name[2:], '{DBR}' || name);
        CREATE TABLE name AS
        SELECT name, (row_number() OVER (ORDER BY key, name) - 1)::INTEGER AS id, false AS redirect
        FROM (
            SELECT name, ('0x' || md5(iri(name))[:15])::BIGINT AS key
            FROM (
                SELECT DISTINCT name FROM (
                    SELECT subject AS name FROM long_abstracts
                    UNION ALL SELECT subject FROM labels
                    UNION ALL SELECT subject FROM mappingbased_objects
                    UNION ALL SELECT subject FROM mappingbased_literals
                    UNION ALL SELECT object FROM mappingbased_objects WHERE datatype IS NULL
                    UNION ALL SELECT object FROM mappingbased_literals WHERE datatype IS NULL
                    UNION ALL SELECT target FROM redirect
                )
            ) ANTI JOIN redirect USING (name)
        )
    """)
    count = db.sql("SELECT count(*) FROM name").fetchall()[0][0]
    db.execute("""
        INSERT INTO name
        SELECT redirect.name, id, true FROM redirect JOIN name ON target = name.name;
        DROP TABLE redirect
    """)
    db.table("name").write_parquet(str(out / store.NAMES))
    return int(count)


def _write_entities(db: "Connection", count: int, out: Path) -> None:
    db.execute("""
        CREATE TABLE class AS
        SELECT id, arg_min(object, line - (coalesce(depth + 1, 0)::BIGINT << 40)) AS type,
            coalesce(bool_or(person), false) AS person
        FROM instance_types JOIN name ON subject = name LEFT JOIN classes ON object = iri
        WHERE NOT redirect GROUP BY id
    """)
    entities = db.sql("""
        SELECT id, iri(name) AS iri, label, type
        FROM name
        LEFT JOIN (
            SELECT id, arg_min(object, line) AS label FROM labels JOIN name ON subject = name
            WHERE NOT redirect GROUP BY id
        ) USING (id)
        LEFT JOIN class USING (id)
        WHERE NOT redirect ORDER BY id
    """)
    write_grouped(entities, count, out / store.ENTITIES)


def _write_triples(db: "Connection", count: int, out: Path) -> list[str]:
    """Store each subject's objects, then its literals, in the dumps' order."""
    db.execute("""
        CREATE VIEW fact AS
        SELECT * FROM mappingbased_objects
        UNION ALL SELECT * REPLACE (line + (1::BIGINT << 40) AS line) FROM mappingbased_literals;
        CREATE TABLE term AS
        SELECT term, (row_number() OVER (ORDER BY term) - 1)::INTEGER AS code
        FROM (SELECT DISTINCT predicate AS term FROM fact UNION SELECT DISTINCT datatype FROM fact)
        WHERE term IS NOT NULL
    """)
    triples = db.sql("""
        SELECT * EXCLUDE (line) FROM (
            SELECT s.id, p.code AS predicate, o.id AS object, NULL AS literal, -1 AS datatype, line
            FROM fact JOIN name s ON subject = s.name JOIN name o ON object = o.name
            JOIN term p ON predicate = p.term
            WHERE datatype IS NULL AND s.id != o.id
            UNION ALL
            SELECT s.id, p.code, -1, object, d.code, line
            FROM fact JOIN name s ON subject = s.name
            JOIN term p ON predicate = p.term JOIN term d ON datatype = d.term
        ) ORDER BY id, line
    """)
    write_grouped(triples, count, out / store.TRIPLES)
    return [term for (term,) in db.sql("SELECT term FROM term ORDER BY code").fetchall()]


def _write_articles(db: "Connection", count: int, out: Path) -> None:
    db.execute("""
        CREATE TABLE article AS SELECT id, line, coalesce(person, false) AS person
        FROM (
            SELECT id, min(line) AS line FROM long_abstracts JOIN name ON subject = name GROUP BY id
        )
        LEFT JOIN class USING (id);
        DROP TABLE name
    """)
    articles = db.sql("SELECT id, person FROM article ORDER BY id").fetchnumpy()
    np.savez(out / store.ARTICLES, id=articles["id"], person=articles["person"])
    summaries = db.sql(
        "SELECT id, object AS summary FROM long_abstracts JOIN article USING (line) ORDER BY id"
    )
    write_grouped(summaries, count, out / store.SUMMARIES)
