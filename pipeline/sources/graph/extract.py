"""From RDF files to the described entities, with their texts, facts, labels and classes.

The statements wait in a database on disk, so memory does not grow with the graph.
"""

import json
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import IO

from pipeline.errors import TriplepointError
from pipeline.format.corpus import MALFORMED
from pipeline.languages import ENGLISH, language_name
from pipeline.names import DBO, FOAF
from pipeline.runtime.progress import Progress
from pipeline.sources import language as detection
from pipeline.sources.dbpedia.dumps.ontology import CLASSES
from pipeline.sources.dbpedia.linking.item import find_item
from pipeline.sources.graph import texts
from pipeline.sources.graph.tables import DumpTables
from pipeline.sources.rdf import reader
from pipeline.sources.rdf.graph import Graph, Reason
from pipeline.sources.rdf.statement import SCHEMA, Statement
from pipeline.sources.rdf.store import Store
from pipeline.sources.rdf.vocabulary import (
    DESCRIPTIONS,
    LABELS,
    SKOS,
    TYPES,
    WD,
    WDT,
    language_rank,
)
from pipeline.text.sentences import first_two

_REPORT = "report.json"
_BAD_LINES_BEFORE_VERDICT = 100_000
_GIVEN = (texts.GIVEN_TEXT, texts.GIVEN_TITLE)
_PERSON = frozenset([DBO + "Person", SCHEMA + "Person", FOAF + "Person", WD + "Q5"])
_OTHER_NAMES = frozenset(
    [*LABELS, SKOS + "altLabel", SCHEMA + "alternateName", WDT + "P1549", texts.GIVEN_TITLE]
)
"""P1549 is Wikidata's demonym."""
_EXPECTED = (Reason.OTHER_NAME, Reason.OTHER_CLASS, Reason.TEXT, Reason.LANGUAGE)
"""Statements that nobody would miss from an input."""


@dataclass
class Report:
    lines: dict[str, dict[str, int]] = field(default_factory=dict)
    """For each file, its statements as `lines`, and its `malformed` lines."""
    labels: dict[str, str] = field(default_factory=dict)
    """Of the predicates and classes whose IRIs do not spell them."""
    unused: dict[str, int] = field(default_factory=Counter)
    """The described entities' statements that give no triple, by reason."""
    given_subjects: int = 0
    """Descriptions that were made into sentences."""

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
        store = Store.of(chain(given, statements), out / "statements.sqlite")
    predicates: Collection[str] = [texts.GIVEN_TEXT] if text_file else DESCRIPTIONS
    if text and not text_file:
        predicates = [
            texts.find_predicate(text, {*store.terms.predicates, *(p for p, _ in text_languages)})
        ]
    with DumpTables(out) as tables:
        extractor = _Extractor(Graph(store, language), predicates, tables, report)
        extractor.add_all()
    store.close()
    (out / "statements.sqlite").unlink()
    source = str(text_file or (files[0][1] if len(files) == 1 else "the graph"))
    if not extractor.sample:
        others = sorted({tag for predicate, tag in text_languages if predicate in predicates})
        raise _no_texts(source, language, others, bool(text_file))
    detection.check_texts(extractor.sample, language, source)
    classes = {iri: {"depth": 0, "person": person} for iri, person in extractor.classes.items()}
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


class _Extractor:
    def __init__(
        self, graph: Graph, predicates: Collection[str], tables: DumpTables, report: Report
    ) -> None:
        self.graph, self.predicates, self.tables, self.report = graph, predicates, tables, report
        self.sample: list[str] = []
        """The first texts of entities that have facts."""
        self.classes = {DBO + "Person": True}
        """Each class in use, and whether its members are people."""
        # An entity that has left this cache is written again, which the join allows.
        self._add_entity = lru_cache(1 << 20)(self._write_entity)
        self._terms: set[str] = set()

    def add_all(self) -> None:
        progress = Progress("Gather facts", None, "subjects")
        for subject in self.graph.store.subjects():
            found = self.graph.texts(subject, self.predicates)
            if found and self.graph.is_individual(subject):
                self._add_article(subject, found[0].object)
                self.tables.flush()
            progress.advance(1)
        labels = (
            (iri, self.graph.term_label(iri)) for iri in sorted({*self._terms, *self.classes})
        )
        self.report.labels = {iri: label for iri, label in labels if label}

    def _add_article(self, subject: str, text: str) -> None:
        rows, facts = self.tables.rows, self.graph.facts(subject)
        self._add_entity(subject)
        summary = self._summary(subject, text)
        rows["long_abstracts"].append((subject, None, summary, None))
        # No input may hold its own reference.
        triples = [t for t in facts.triples if t.object != text and t.predicate not in _GIVEN]
        for triple in triples:
            self._terms.add(triple.predicate)
            rows["mappingbased_literals" if triple.datatype else "mappingbased_objects"].append(
                triple
            )
            if not triple.datatype:
                self._add_entity(triple.object)
        for statement, reason in facts.unused:
            if reason not in _EXPECTED and statement.predicate not in _GIVEN:
                self.report.unused[reason] += 1
        if triples and len(self.sample) < detection.SAMPLE:
            self.sample.append(text[:300])

    def _summary(self, subject: str, text: str) -> str:
        label, language = self.graph.name(subject) or "", self.graph.language
        summary = first_two(text, language, label)
        if not label or not summary or label in summary or _GIVEN[0] in self.predicates:
            return summary
        if find_item(summary, label, self._other_names(subject), False):
            return summary
        sentence = texts.with_subject(summary, label, language)
        self.report.given_subjects += bool(sentence)
        return sentence or summary

    def _write_entity(self, iri: str) -> None:
        rows, (label, type_) = self.tables.rows, self.graph.entity(iri)
        if label:
            rows["labels"].append((iri, None, label, None))
        if type_:
            rows["instance_types"].append((iri, None, type_, None))
            if type_ not in self.classes:
                about = self.graph.store.about(iri)
                self.classes[type_] = any(
                    s.object in _PERSON for s in about if s.predicate in TYPES
                )
        others = [name for name in self._other_names(iri) if name != label]
        rows["anchor_text"] += [(iri, None, name, None) for name in others]

    def _other_names(self, iri: str) -> list[str]:
        return [statement.object for statement in self.graph.texts(iri, _OTHER_NAMES)]


def _no_texts(
    source: str, language: str, others: list[str], is_text_file: bool
) -> TriplepointError:
    if is_text_file:
        return TriplepointError(
            f"No `id` in {source} is a subject with facts in the graph. Write each as the graph's "
            "full IRI or as a Wikidata id, and check that predicates and objects have labels."
        )
    if others:
        return TriplepointError(
            f"No entity in {source} has a description in {language_name(language)}, but there are "
            f"some in {', '.join(others[:10])}. Choose one with --language."
        )
    return TriplepointError(
        f"No entity in {source} has both facts and a description, such as an rdfs:comment or a "
        "schema:description. Name the texts' predicate with --text, or give a file of them with "
        "--texts. To describe a graph that has no texts, use `triplepoint summarise plain FILE`."
    )
