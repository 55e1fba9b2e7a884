"""A graph's subjects as descriptions, with the triples that a run's training inputs had."""

from difflib import get_close_matches
from itertools import islice

from model.planning.system import has_supported_text
from model.run import Run
from pipeline.errors import TriplepointError, printable
from pipeline.format.slots import Triple
from pipeline.names import DBO, shorten, title
from pipeline.sources.graph.texts import predicates_called
from pipeline.sources.rdf.graph import Graph
from pipeline.sources.rdf.statement import canonical
from pipeline.sources.rdf.store import Store
from pipeline.sources.rdf.vocabulary import is_anonymous
from pipeline.text.typed_names import iri_and_label
from triplepoint.summarising.records import Description, Unused
from triplepoint.summarising.report import EXAMPLES, NO_SUMMARY, UNNAMED, Report

INCOMING = "it leads to the entity, and the run reads only an entity's own triples"

_MOST_COMPARED = 10_000


def graph_for(run: Run, store: Store) -> Graph:
    lexicon = run.lexicon
    # Frames go by labels. Another graph's `length` must not take the sense and unit of DBpedia's.
    goes_by_labels = run.model.plans and has_supported_text(run.record.traits)
    known = () if goes_by_labels else lexicon.predicates or _in_vocabulary(run)
    # A model that does not plan has learnt from triples with nothing to say, such as a home page.
    verbatim = () if run.model.plans else lexicon.predicates or ()
    graph = Graph(store, run.record.traits.language, lexicon.classes, known, verbatim)
    if field := run.record.traits.text_field:
        graph.text_predicates = predicates_called(field, store.terms.predicates)
    return graph


def _in_vocabulary(run: Run) -> frozenset[str]:
    """The predicates of a run on pairs. Its lexicon keeps any, and so lists none."""
    vocabulary = getattr(run.model, "source_vocabulary", None)
    tokens = vocabulary.tokens if vocabulary else ()
    return frozenset(token for token in tokens if token.startswith(DBO))


class Subjects:
    def __init__(self, run: Run, store: Store) -> None:
        self.run, self.graph = run, graph_for(run, store)

    def describe(self, subject: str, report: Report) -> Description | None:
        """The description of a subject that should have a summary. Any other is reported."""
        graph = self.graph
        if not graph.is_individual(subject):
            report.add(NO_SUMMARY, "it is a class, a property or a part of the schema", subject)
            return None
        if not graph.name(subject):
            if graph.is_value(subject) and graph.store.pointing_at(subject):
                return None  # It is read, or reported, with the subject that leads to it.
            if is_anonymous(subject):
                report.add(NO_SUMMARY, "blank nodes need an rdfs:label", subject)
                return None
        description = self.description(subject)
        if not graph.name(subject) and description.triples:
            report.add(UNNAMED, "it has no name. Give it an rdfs:label", subject)
        return description

    def description(self, item: str, is_asked_for: bool = False) -> Description:
        """The item's own triples, those that go on from them, then those that lead to it.

        An item that the user did not ask for by name needs a triple of its own.
        """
        graph, traits = self.graph, self.run.record.traits
        triples, dropped, _ = graph.facts(item)
        unused = [Unused(*statement[:3], reason) for statement, reason in dropped]
        if traits.chains:
            self._follow_chains(item, triples)
        elif not self.run.model.plans:  # as in a corpus, since the paper's models learn positions
            triples.sort(key=lambda triple: triple.datatype is not None)
        if is_asked_for or (traits.incoming and triples):
            incoming = [triple for triple in graph.incoming(item) if triple not in triples]
            if traits.incoming:
                triples += incoming
            else:
                unused += [Unused(*triple[:3], INCOMING) for triple in incoming]
        label, type_ = graph.entity(item)
        nodes = (iri for t in triples for iri in (t.subject, t.object)[: 1 if t.datatype else 2])
        entities = {iri: graph.entity(iri) for iri in nodes}
        labels = graph.labels(item, triples)
        return Description(item, label or title(item), type_, triples, entities, labels, unused)

    def _follow_chains(self, item: str, triples: list[Triple]) -> None:
        """Add the neighbours' own triples, the nearest first, while the input has room."""
        reached = {item}
        for triple in triples:
            if len(triples) >= self.run.lexicon.e_max:
                return
            if not triple.datatype and triple.object not in reached:
                reached.add(triple.object)
                triples += self.graph.facts(triple.object).triples[: self.run.lexicon.e_max]

    def find(self, name: str) -> str:
        """The entity that a user means by an IRI, a prefixed name, an identifier or a label."""
        store = self.graph.store
        iri, label = iri_and_label(name)
        for known in (canonical(iri), name) if "://" in name or name.startswith("dbr:") else ():
            if store.about(known) or store.pointing_at(known):
                return known
        named, identified = [], []
        for subject in store.subjects():
            if is_called(name, label, subject, self.graph.name(subject)):
                named.append(subject)
            elif title(subject) == title(name) and "://" not in name:
                identified.append(subject)
        if iri in named or (not named and not identified and store.pointing_at(iri)):
            return iri
        found = named or identified
        if len(found) == 1:
            return found[0]
        if found:
            listed = ", ".join(map(shorten, found[:EXAMPLES]))
            raise TriplepointError(printable(f"{name} could be {listed}. Give the IRI."))
        choices = [shorten(subject) for subject in islice(store.subjects(), _MOST_COMPARED)]
        near = ", ".join(get_close_matches(shorten(iri), choices, EXAMPLES) or choices[:EXAMPLES])
        message = f"The input has no entity {name}. Its subjects include {near or 'none'}."
        raise TriplepointError(printable(message))


def is_called(typed: str, typed_label: str, iri: str, label: str | None) -> bool:
    names = (typed.strip().casefold(), typed_label.casefold())
    return iri == typed or (label or "").casefold() in names
