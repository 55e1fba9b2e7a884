"""A graph's described entities, written out with their texts, facts, labels and classes."""

from collections import Counter
from collections.abc import Collection, Iterator
from functools import lru_cache

from pipeline.format.slots import Triple
from pipeline.names import DBO, FOAF
from pipeline.runtime.progress import Progress
from pipeline.sources.dbpedia.linking.item import find_item
from pipeline.sources.graph.tables import DumpTables
from pipeline.sources.graph.texts import GIVEN_TEXT, GIVEN_TITLE, with_subject
from pipeline.sources.language import SAMPLE
from pipeline.sources.rdf.graph import Graph, Reason
from pipeline.sources.rdf.statement import SCHEMA, Statement
from pipeline.sources.rdf.vocabulary import LABELS, SKOS, TYPES, WD, WDT
from pipeline.text.sentences import first_two

_PERSON = frozenset([DBO + "Person", SCHEMA + "Person", FOAF + "Person", WD + "Q5"])
_DEMONYM = WDT + "P1549"
_OTHER_NAMES = frozenset(
    [*LABELS, SKOS + "altLabel", SCHEMA + "alternateName", _DEMONYM, GIVEN_TITLE]
)
_EXPECTED = (Reason.OTHER_NAME, Reason.OTHER_CLASS, Reason.TEXT, Reason.LANGUAGE)
"""Statements that nobody would miss from an input."""


class DescribedEntities:
    """The individuals that have a text under one of `predicates`."""

    def __init__(self, graph: Graph, predicates: Collection[str], tables: DumpTables) -> None:
        self.graph, self._text_predicates, self._tables = graph, predicates, tables
        self.sample: list[str] = []
        """The first texts of entities that have facts."""
        self.classes = {DBO + "Person": True}
        """Each class in use, and whether its members are people."""
        self.unused: Counter[str] = Counter()
        """The statements that give no triple, by reason."""
        self._predicates: set[str] = set()
        self._unlabelled: set[str] = set()
        self._reworded = 0
        # An entity that has left this cache is written again, which the join allows.
        self._write_entity_once = lru_cache(1 << 20)(self._write_entity)

    def write_all(self) -> None:
        progress = Progress("Gather facts", None, "subjects")
        for subject in self.graph.store.subjects():
            texts = self.graph.texts(subject, self._text_predicates)
            if texts and self.graph.is_individual(subject):
                self._write_article(subject, texts[0])
                self._tables.flush()
            progress.advance(1)

    def term_labels(self) -> dict[str, str]:
        terms = sorted({*self._predicates, *self.classes})
        return {iri: label for iri in terms if (label := self.graph.term_label(iri))}

    def notes(self) -> Iterator[str]:
        for reason, count in self.unused.most_common():
            yield f"Statements left out: {count:,}, as {reason}."
        if self._unlabelled:
            yield (
                f"Predicates with no label: {len(self._unlabelled):,}, such as "
                f"{min(self._unlabelled)}. `grounded` and `plain` cannot word those: add their "
                "labels, or Wikidata's property entities, to --source."
            )
        if self._reworded:
            yield f"Descriptions that were given their entity as a subject: {self._reworded:,}."

    def _write_article(self, subject: str, text: Statement) -> None:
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
        if triples and len(self.sample) < SAMPLE:
            self.sample.append(text.object[:300])

    def _triples(self, subject: str, hidden: Collection[str]) -> list[Triple]:
        facts = self.graph.facts(subject)
        triples = [triple for triple in facts.triples if triple.predicate not in hidden]
        for statement, reason in facts.unused:
            # The paper's systems can learn what a predicate means without its label.
            if reason == Reason.UNNAMED_PREDICATE and statement.subject == subject:
                reason = self.graph.why_unusable(DBO + "value", statement) or ""
            if not reason:
                self._unlabelled.add(statement.predicate)
                triples.append(Triple(*statement[:4]))
            elif reason not in _EXPECTED and statement.predicate not in hidden:
                self.unused[reason] += 1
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
        self._reworded += bool(sentence)
        return sentence or summary

    def _write_entity(self, iri: str) -> None:
        rows, (label, type_) = self._tables.rows, self.graph.entity(iri)
        if label:
            rows["labels"].append((iri, None, label, None))
        if type_:
            rows["instance_types"].append((iri, None, type_, None))
            if type_ not in self.classes:
                types = (s.object for s in self.graph.store.about(iri) if s.predicate in TYPES)
                self.classes[type_] = not _PERSON.isdisjoint(types)
        others = [name for name in self._other_names(iri) if name != label]
        rows["anchor_text"] += [(iri, None, name, None) for name in others]

    def _other_names(self, iri: str) -> list[str]:
        return [statement.object for statement in self.graph.texts(iri, _OTHER_NAMES)]
