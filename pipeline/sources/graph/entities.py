"""A graph's described entities, written out with their texts, facts, labels and classes."""

import json
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import islice
from pathlib import Path

from pipeline.format.slots import Triple
from pipeline.names import DBO, FOAF
from pipeline.runtime.progress import Progress
from pipeline.sources.dbpedia.linking.item import find_item
from pipeline.sources.graph.load import Loaded, open_store
from pipeline.sources.graph.tables import DumpTables
from pipeline.sources.graph.texts import GIVEN_TEXT, GIVEN_TITLE, with_subject
from pipeline.sources.language import SAMPLE
from pipeline.sources.rdf.graph import Graph, Reason
from pipeline.sources.rdf.statement import SCHEMA, Statement
from pipeline.sources.rdf.vocabulary import LABELS, SKOS, WD, WDT
from pipeline.text.sentences import first_two

_GATHERED = "gathered.json"
_PERSON = frozenset([DBO + "Person", SCHEMA + "Person", FOAF + "Person", WD + "Q5"])
_DEMONYM = WDT + "P1549"
_OTHER_NAMES = frozenset(
    [*LABELS, SKOS + "altLabel", SCHEMA + "alternateName", _DEMONYM, GIVEN_TITLE]
)
_EXPECTED = (Reason.OTHER_NAME, Reason.OTHER_CLASS, Reason.TEXT, Reason.LANGUAGE)
"""Statements that nobody would miss from an input."""


@dataclass
class Gathered:
    """What was found on the way. It adds up across parts."""

    sample: list[str] = field(default_factory=list)
    """The first texts of entities that have facts."""
    labels: dict[str, str] = field(default_factory=dict)
    """Of the predicates and classes whose IRIs do not spell them."""
    classes: list[str] = field(default_factory=list)
    classes_of_people: list[str] = field(default_factory=list)
    unlabelled: list[str] = field(default_factory=list)
    """The predicates that have neither a label nor a name in their IRI."""
    unused: Counter[str] = field(default_factory=Counter)
    """The statements that give no triple, by reason."""
    reworded: int = 0
    """The descriptions that were given a subject."""

    @classmethod
    def total(cls, folders: Iterable[Path]) -> "Gathered":
        total = cls()
        for folder in folders:
            part = json.loads((folder / _GATHERED).read_bytes())
            for name, value in vars(total).items():
                if isinstance(value, dict):
                    value.update(part[name])
                else:
                    setattr(total, name, value + part[name])
        return total


def gather(loaded: Path, language: str, part: int, parts: int, out: Path) -> None:
    """Write the tables for one of every `parts` subjects: the individuals that have a text."""
    predicates, graph = Loaded.read(loaded).text_predicates, Graph(open_store(loaded), language)
    progress = Progress(f"Gather facts, part {part + 1} of {parts}", None, "subjects")
    with DumpTables(out, first_line=part << 32) as tables:
        writer = _Writer(graph, tables)
        for subject in islice(graph.store.subjects(), part, None, parts):
            texts = graph.texts(subject, predicates)
            if texts and graph.is_individual(subject):
                writer.write_article(subject, texts[0])
                tables.flush()
            progress.advance(1)
    (out / _GATHERED).write_text(json.dumps(vars(writer.findings())))
    graph.store.close()


class _Writer:
    def __init__(self, graph: Graph, tables: DumpTables) -> None:
        self.graph, self._tables, self._found = graph, tables, Gathered()
        self._predicates: set[str] = set()
        self._unlabelled: set[str] = set()
        self._is_person: dict[str, bool] = {}
        """For each class in use, whether any of its described members is a person."""
        # An entity that has left this cache is written again, and the merge drops the copy.
        self._write_entity_once = lru_cache(1 << 18)(self._write_entity)

    def findings(self) -> Gathered:
        terms = sorted({*self._predicates, *self._is_person})
        return replace(
            self._found,
            labels={iri: label for iri in terms if (label := self.graph.term_label(iri))},
            classes=list(self._is_person),
            classes_of_people=[iri for iri, is_person in self._is_person.items() if is_person],
            unlabelled=sorted(self._unlabelled),
        )

    def write_article(self, subject: str, text: Statement) -> None:
        rows = self._tables.rows
        self._write_entity_once(subject)
        rows["long_abstracts"].append((subject, None, self._summary(subject, text), None))
        # No input may hold its own reference, or a variant of it.
        hidden = GIVEN_TEXT, GIVEN_TITLE, text.predicate
        triples = [t for t in self._triples(subject, hidden) if t.object != text.object]
        for triple in triples:
            self._predicates.add(triple.predicate)
            if triple.datatype:
                rows["mappingbased_literals"].append(triple)
            else:
                rows["mappingbased_objects"].append(triple)
                self._write_entity_once(triple.object)
        if triples and len(self._found.sample) < SAMPLE:
            self._found.sample.append(text.object[:300])

    def _triples(self, subject: str, hidden: Collection[str]) -> list[Triple]:
        facts = self.graph.facts(subject)
        if type_ := self.graph.entity(subject).type:
            others = (s.object for s, reason in facts.unused if reason == Reason.OTHER_CLASS)
            self._is_person[type_] |= not _PERSON.isdisjoint([type_, *others])
        triples = [triple for triple in facts.triples if triple.predicate not in hidden]
        for statement, reason in facts.unused:
            # The paper's systems can learn what a predicate means without its label.
            if reason == Reason.UNNAMED_PREDICATE and statement.subject == subject:
                reason = self.graph.why_unusable(DBO + "value", statement) or ""
            if not reason:
                self._unlabelled.add(statement.predicate)
                triples.append(Triple(*statement[:4]))
            elif reason not in _EXPECTED and statement.predicate not in hidden:
                self._found.unused[reason] += 1
        return triples

    def _summary(self, subject: str, text: Statement) -> str:
        label, language = self.graph.name(subject) or "", self.graph.language
        summary = first_two(text.object, language, label)
        if not (label and summary) or summary.startswith(label):
            return summary
        is_phrase = summary[0].islower() and not summary.endswith(".")
        if not is_phrase and find_item(summary, label, self._other_names(subject), False):
            return summary
        sentence = with_subject(summary, label, language)
        self._found.reworded += bool(sentence)
        return sentence or summary

    def _write_entity(self, iri: str) -> None:
        rows, (label, type_) = self._tables.rows, self.graph.entity(iri)
        if label:
            rows["labels"].append((iri, None, label, None))
        if type_:
            rows["instance_types"].append((iri, None, type_, None))
            self._is_person.setdefault(type_, False)
        others = [name for name in self._other_names(iri) if name != label]
        rows["anchor_text"] += [(iri, None, name, None) for name in others]

    def _other_names(self, iri: str) -> list[str]:
        return [statement.object for statement in self.graph.texts(iri, _OTHER_NAMES)]
