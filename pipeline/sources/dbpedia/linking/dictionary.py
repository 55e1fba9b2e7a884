"""What the built-in linker learns from the dumps: which phrases name which entities.

There are two tables. `aliases` lists each entity's other names, which count only when it is a
neighbour of the article. The trie holds the phrases that are safe to link anywhere, each with its
likeliest entity. Workers map both from disk, so more workers need no more memory for them.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import marisa_trie
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from pipeline.languages import month_names
from pipeline.names import DBO, FOAF
from pipeline.runtime import engine
from pipeline.runtime.progress import StepProgress
from pipeline.sources.dbpedia.dumps.parse import TABLE
from pipeline.sources.dbpedia.graph import store
from pipeline.sources.dbpedia.graph.grouped import Grouped, write_grouped
from pipeline.text.words import function_words

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection as Connection
    from duckdb import DuckDBPyRelation

LONGEST_PHRASE = 80
_MOST_ALIASES = 24
_NAME_PREDICATES = [
    FOAF + "name",
    *(DBO + name for name in ("birthName", "longName", "formerName", "abbreviation", "synonym")),
]


class Dictionary:
    def __init__(self, folder: Path) -> None:
        self.aliases = Grouped(folder / "aliases")
        """Each entity's other names: a table of id, form and weight, the heaviest first."""
        self.phrases = marisa_trie.Trie().mmap(str(folder / "phrases.marisa"))
        self.entity_of = np.load(folder / "entity_of.npy", mmap_mode="r")
        """Each phrase's entity, by the phrase's number in the trie."""


def build_dictionary(graph_folder: Path, anchors: Path, out: Path, language: str) -> None:
    graph = store.JoinedGraph(graph_folder)
    steps = StepProgress("Learn names", 3)
    with engine.connect(out, name=graph_folder / store.NAMES, anchor_text=anchors / TABLE) as db:
        db.register("entity", graph.entities.table())
        db.register("triple", graph.triples.table())
        db.register("term", pa.table({"term": graph.terms, "code": range(len(graph.terms))}))
        _gather_evidence(db, language)
        steps.advance()
        write_grouped(_aliases(db), len(graph.entities.table()), out / "aliases")
        steps.advance()
        _phrases(db).write_parquet(str(out / "phrases.parquet"))
    del graph  # and with it, the mapped pages
    phrases = pq.read_table(out / "phrases.parquet")
    (out / "phrases.parquet").unlink()
    trie = marisa_trie.Trie(
        _strings(phrases["form"]), num_tries=1, cache_size=marisa_trie.HUGE_CACHE
    )
    entity_of = np.zeros(len(trie), np.int32)
    numbers = np.fromiter(map(trie.key_id, _strings(phrases["form"])), np.int64, len(phrases))
    entity_of[numbers] = phrases["id"].to_numpy()
    trie.save(str(out / "phrases.marisa"))
    np.save(out / "entity_of.npy", entity_of)


def _gather_evidence(db: "Connection", language: str) -> None:
    """Make `evidence`: for each phrase and entity, its links and what else speaks for it."""
    common = function_words(language)
    db.execute(
        rf"""
        CREATE TABLE evidence AS
        SELECT id, form, sum(links)::INTEGER AS links, bool_or(source = 1) AS label,
            bool_or(source = 2) AS redirect, bool_or(source = 3) AS demonym,
            bool_or(source = 4) AS other_name
        FROM (
            SELECT id, trim(object) AS form, 1 AS links, 0 AS source
            FROM anchor_text JOIN name ON subject = name
            UNION ALL
            SELECT id, label, 0, 1 FROM entity
            UNION ALL
            SELECT id, replace(regexp_replace(name, '^<.*?/resource/', ''), '_', ' '), 0, 2
            FROM name WHERE redirect
            UNION ALL
            SELECT id, trim(unnest(regexp_split_to_array(literal, '[,;/()]| or '))), 0, 3
            FROM triple JOIN term ON predicate = code WHERE term = '{DBO}demonym'
            UNION ALL
            SELECT id, literal, 0, 4
            FROM triple JOIN term ON predicate = code WHERE list_contains($names, term)
        )
        WHERE length(form) BETWEEN 2 AND {LONGEST_PHRASE} AND regexp_matches(form, '\pL')
            AND form NOT IN (SELECT unnest($never))
        GROUP BY id, form
        """,
        {
            "names": _NAME_PREDICATES,
            "never": [*month_names(language), *common, *map(str.capitalize, common)],
        },
    )
    db.execute("""
        CREATE MACRO weight(links, label, redirect, demonym)
        AS links + 2 * label::INTEGER + redirect::INTEGER + 5 * demonym::INTEGER;
        CREATE TABLE entity_links AS
        SELECT id, sum(links)::INTEGER AS entity_links FROM evidence WHERE links > 0 GROUP BY id
    """)


def _aliases(db: "Connection") -> "DuckDBPyRelation":
    """A link text counts if the entity is often called that, or it often means the entity."""
    return db.sql(f"""
        SELECT id, form, weight(links, label, redirect, demonym) AS weight
        FROM evidence
        LEFT JOIN entity_links USING (id)
        LEFT JOIN (
            SELECT form, sum(links) + 20 * max(label::INTEGER) AS form_links
            FROM evidence WHERE links > 0 OR label GROUP BY form
        ) USING (form)
        WHERE redirect OR demonym OR other_name
            OR links > 0 AND (label OR links >= 0.1 * entity_links OR links >= 0.4 * form_links)
        QUALIFY row_number() OVER (PARTITION BY id ORDER BY weight DESC, form) <= {_MOST_ALIASES}
        ORDER BY id, weight DESC, form
    """)


def _phrases(db: "Connection") -> "DuckDBPyRelation":
    """Names, which end in a capitalised word, and the common nouns that triples use as objects."""
    # A table for each step: as one query, the joins would all need their memory at once.
    db.execute(r"""
        CREATE TABLE use AS SELECT object AS id, count(*) AS uses FROM triple GROUP BY object;
        CREATE TABLE popular AS
        SELECT id, entity_links FROM use LEFT JOIN entity_links USING (id) WHERE uses >= 5;
        DROP TABLE entity_links;

        CREATE TABLE candidate AS
        SELECT id, form, weight(links, label, redirect, demonym) AS weight
        FROM evidence LEFT JOIN popular USING (id)
        WHERE (label OR redirect OR demonym OR links > 1) AND NOT ends_with(form, ')') AND (
            popular.id IS NOT NULL AND (label OR 2 * links > entity_links)
            OR regexp_matches(form, '^[\p{Lu}\d](.*[ -][\p{Lu}\d])?[^ ]*$')
        );
        DROP TABLE evidence;
        INSERT INTO candidate SELECT id, lower(label), 2 FROM entity JOIN popular USING (id)
        WHERE (type IS NULL OR ends_with(type, '#Thing') OR contains(label, ' '))
            AND regexp_matches(label, '^\p{Lu}\p{Ll}{3}[\p{Ll} -]*$');

        CREATE TABLE ranked AS
        SELECT form, id, (weight::HUGEINT << 64) + (coalesce(uses, 0)::HUGEINT << 32) - id AS score
        FROM candidate LEFT JOIN use USING (id);
        DROP TABLE candidate
    """)
    return db.sql("SELECT form, arg_max(id, score) AS id FROM ranked GROUP BY form")


def _strings(column: pa.ChunkedArray) -> Iterator[str]:
    return (text for chunk in column.chunks for text in chunk.to_pylist())
