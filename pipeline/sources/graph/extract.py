"""From RDF files to the described entities, with their texts, facts, labels and classes.

The statements wait in a database on disk, so memory does not grow with the graph.
"""

import json
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import IO

from pipeline.errors import TriplepointError
from pipeline.format.corpus import MALFORMED
from pipeline.languages import ENGLISH, language_name
from pipeline.runtime.progress import Progress
from pipeline.sources import language as detection
from pipeline.sources.dbpedia.dumps.ontology import CLASSES
from pipeline.sources.graph import texts
from pipeline.sources.graph.entities import DescribedEntities
from pipeline.sources.graph.tables import DumpTables
from pipeline.sources.rdf import reader
from pipeline.sources.rdf.graph import Graph
from pipeline.sources.rdf.statement import Statement
from pipeline.sources.rdf.store import Store
from pipeline.sources.rdf.vocabulary import (
    DESCRIPTIONS,
    LABELS,
    WD,
    language_rank,
)

_DATABASE = "statements.sqlite"
_REPORT = "report.json"
_BAD_LINES_BEFORE_VERDICT = 100_000


@dataclass
class Report:
    lines: dict[str, dict[str, int]] = field(default_factory=dict)
    """For each file, its statements as `lines`, and its `malformed` lines."""
    labels: dict[str, str] = field(default_factory=dict)
    """Of the predicates and classes whose IRIs do not spell them."""
    notes: list[str] = field(default_factory=list)

    @classmethod
    def load(cls, folder: Path) -> "Report":
        return cls(**json.loads((folder / _REPORT).read_bytes()))


def extract(
    files: Sequence[tuple[str, Path]], text_file: Path | None, text: str, language: str, out: Path
) -> None:
    """Write a folder for each of DBpedia's dumps, and a report.

    `files` have a name and a path. The texts come from `text_file`, or else from the predicate
    `text`, or else from the usual predicates.
    """
    report = Report()
    text_languages: Counter = Counter()
    with (out / MALFORMED).open("w", encoding="utf-8") as malformed:
        statements = _statements(files, report, malformed)
        statements = _in_language(statements, language, text_languages)
        given = texts.read_texts(text_file) if text_file else ()
        store = Store.of(chain(given, statements), out / _DATABASE)
    predicates: Collection[str] = [texts.GIVEN_TEXT] if text_file else DESCRIPTIONS
    if text and not text_file:
        predicates = [
            texts.find_predicate(text, {*store.terms.predicates, *(p for p, _ in text_languages)})
        ]
    with DumpTables(out) as tables:
        entities = DescribedEntities(Graph(store, language), predicates, tables)
        entities.write_all()
    report.labels, report.notes = entities.term_labels(), list(entities.notes())
    store.close()
    (out / _DATABASE).unlink()
    source = str(text_file or (files[0][1] if len(files) == 1 else "the graph"))
    if not entities.sample:
        tags = (tag for (p, tag), _ in text_languages.most_common() if p in predicates)
        raise _no_articles(source, entities, list(dict.fromkeys(tags)), bool(text_file))
    detection.check_texts(entities.sample, language, source)
    classes = {iri: {"depth": 0, "person": person} for iri, person in entities.classes.items()}
    (out / "ontology" / CLASSES).write_text(json.dumps(classes))
    (out / _REPORT).write_text(json.dumps(vars(report)))


def _statements(
    files: Sequence[tuple[str, Path]], report: Report, malformed: IO[str]
) -> Iterator[Statement]:
    progress = Progress("Read the graph", None, "statements")
    for number, (name, path) in enumerate(files):
        counts = report.lines[name] = {"lines": 0, "malformed": 0}

        def skip(message: str, counts: dict[str, int] = counts) -> None:
            counts["malformed"] += 1
            if counts["malformed"] > max(counts["lines"], _BAD_LINES_BEFORE_VERDICT):
                raise TriplepointError(f"Most lines are malformed, such as {message}.")
            print(message, file=malformed)

        statements = reader.read(path, on_bad_line=skip, scope=f"{number}-" if number else "")
        while batch := list(islice(statements, 10_000)):
            counts["lines"] += len(batch)
            progress.advance(len(batch))
            yield from batch
        if not counts["lines"] and counts["malformed"]:
            list(reader.read(path))  # raises the first line's error


def _in_language(
    statements: Iterator[Statement], language: str, dropped: Counter
) -> Iterator[Statement]:
    """Leave out text in other languages, counting it by predicate and language.

    A foreign label is better than none, but of Wikidata's hundreds only the English one stays.
    """
    for statement in statements:
        tag = statement.language
        if (
            tag is None
            or language_rank(tag, language) is not None
            or (
                statement.predicate in LABELS
                and (tag == ENGLISH or not statement.subject.startswith(WD))
            )
        ):
            yield statement
        else:
            dropped[statement.predicate, tag] += 1


def _no_articles(
    source: str, entities: DescribedEntities, other_languages: list[str], is_text_file: bool
) -> TriplepointError:
    language, unused = entities.graph.language, entities.unused
    if unused:
        return TriplepointError(
            "No described entity has a usable triple. Most statements were left out as "
            f"{unused.most_common(1)[0][0]}. Add labels for the graph's nodes to --source."
        )
    if is_text_file:
        return TriplepointError(
            f"No `id` in {source} is a subject with facts in the graph. Write each as the graph's "
            "full IRI, or as a Wikidata id."
        )
    if other_languages:
        return TriplepointError(
            f"No entity in {source} has a description in {language_name(language)}, but there are "
            f"some in {', '.join(other_languages[:10])}. Choose one with --language."
        )
    return TriplepointError(
        f"No entity in {source} has both facts and a description, such as an rdfs:comment or a "
        "schema:description. Name the texts' predicate with --text, or give a file of them with "
        "--texts. To describe a graph that has no texts, use `triplepoint summarise plain FILE`."
    )
