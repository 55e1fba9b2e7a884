"""What a graph's nodes are: their names and classes, and which predicates mean the same."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import cache, lru_cache

from pipeline.format.slots import Entity, Triple
from pipeline.languages import ENGLISH
from pipeline.names import DBO, RDF, is_resource, title
from pipeline.sources.rdf import classes, vocabulary
from pipeline.sources.rdf.statement import SCHEMA, Statement
from pipeline.sources.rdf.store import Store
from pipeline.sources.rdf.vocabulary import (
    LABELS,
    TYPES,
    WD,
    WDT,
    WIKIDATA_PROPERTIES,
    language_rank,
    name_in,
)

_CACHED_NODES = 1 << 16


class Naming:
    def __init__(
        self,
        store: Store,
        language: str = ENGLISH,
        depths: Mapping[str, int] | None = None,
        known: Collection[str] = (),
        verbatim: Collection[str] = (),
    ) -> None:
        """The last three adapt the graph to a trained run.

        `depths` are its ontology's. A predicate becomes one of those `known` if it is equivalent to
        it or has its name. A `verbatim` predicate's triples are facts, even with nothing to say.
        """
        self.store, self.language = store, language
        self._depths, self._known, self._verbatim = depths or {}, known, verbatim
        self._by_name = {_key(title(iri)): iri for iri in sorted(known, key=lambda p: (-len(p), p))}
        self._equivalents: dict[str, set[str]] = defaultdict(set)
        for pair in store.terms.equivalents:
            joined = {*pair, *self._equivalents[pair[0]], *self._equivalents[pair[1]]}
            self._equivalents.update(dict.fromkeys(joined, joined))
        self._paths: dict[str, str] = {}
        """The labels of the predicates made for paths through nameless nodes."""
        self._about = lru_cache(256)(store.about)
        self.entity = lru_cache(_CACHED_NODES)(self._entity)
        self.predicate = cache(self._predicate)
        self.term_label = cache(self._term_label)
        self._ancestors = cache(self._find_ancestors)
        self._most_specific = lru_cache(_CACHED_NODES)(self._choose_class)

    def name(self, iri: str) -> str | None:
        return self.entity(iri).label

    def _entity(self, iri: str) -> Entity:
        """A node's name and its most specific class. Either may be None."""
        statements = self._about(iri)
        given = tuple(s.object for s in statements if s.predicate in TYPES and not s.datatype)
        return Entity(self._name(iri, statements), self._most_specific(given) if given else None)

    def _name(self, iri: str, statements: list[Statement]) -> str | None:
        """A label in the graph's language, else the IRI's own name, else any label."""
        # DBpedia's `foaf:name` is whatever an infobox held, and its titles are better.
        predicates = LABELS[:1] if is_resource(iri) else LABELS
        labels: list[tuple[int, int, int, str]] = []
        for _, predicate, text, datatype, tag in statements:
            predicate = self.predicate(predicate) if predicate in self._equivalents else predicate
            if predicate in predicates and datatype and text.strip():
                rank = language_rank(tag, self.language)
                rank = (3 if tag == ENGLISH else 4) if rank is None else rank
                labels.append((rank, predicates.index(predicate), len(labels), text))
        if not labels:
            return name_in(iri) or self._full_name(statements)
        rank, _, _, text = min(labels)
        return (rank > 2 and name_in(iri)) or vocabulary.tidy(text)

    def _full_name(self, statements: list[Statement]) -> str | None:
        """A person's given and family names together."""
        parts = {
            s.predicate: s.object
            for s in reversed(statements)
            if s.datatype and language_rank(s.language, self.language) is not None
        }
        pairs = ([parts.get(part, "").strip() for part in pair] for pair in vocabulary.NAME_PARTS)
        return next((vocabulary.tidy(" ".join(pair)) for pair in pairs if all(pair)), None)

    def _term_label(self, iri: str) -> str | None:
        """The label of a predicate or a class, if its IRI does not already spell it."""
        entity = self.store.terms.properties.get(iri) or iri.replace(WDT, WD, 1)
        for node in dict.fromkeys((iri, entity)):
            labels = [s for s in self.store.about(node) if s.predicate in LABELS]
            if (name := self._name(node, labels)) and name != name_in(node):
                return name
        usual = WIKIDATA_PROPERTIES.get(iri) if self.language == ENGLISH else None
        return usual or self._paths.get(iri)

    def _predicate(self, iri: str) -> str:
        """The predicate that stands for this one and for its equivalents."""

        def rank(p: str) -> tuple:
            usual = p.startswith(DBO), p.startswith(SCHEMA)
            return p in LABELS, p in self._known, usual, not vocabulary.is_code(p), p

        iri = max(self._equivalents.get(iri) or [iri], key=rank)
        if not self._known or iri in self._known or iri in LABELS or iri in TYPES:
            return iri
        names = (self.term_label(iri), title(iri))
        return next((self._by_name[k] for n in names if n and (k := _key(n)) in self._by_name), iri)

    def _choose_class(self, given: tuple[str, ...]) -> str | None:
        def name(iri: str) -> str | None:
            is_learnt = self._verbatim and iri in self._depths
            return self.term_label(iri) or (title(iri) if is_learnt else name_in(iri))

        return classes.most_specific(given, name, self._ancestors, self._depths)

    def _find_ancestors(self, iri: str) -> set[str]:
        found: set[str] = set()
        waiting = [iri]
        while waiting:
            about = self.store.about(waiting.pop())
            parents = {s.object for s in about if s.predicate in vocabulary.SUBCLASS} - found
            found |= parents
            waiting += parents
        return found

    def is_individual(self, iri: str) -> bool:
        """Whether it is not a class, a property, an ontology or a wiki's page about an item."""
        terms = self.store.terms
        if iri in terms.classes or iri in terms.predicates or iri.startswith(WD + "P"):
            return False
        return not any(
            predicate in vocabulary.SCHEMA_PREDICATES
            or (predicate == RDF + "type" and vocabulary.is_schema_class(object_))
            or (predicate == SCHEMA + "about" and object_.startswith(WD) and "/wiki/" in iri)
            for _, predicate, object_, _, _ in self._about(iri)
        )

    def labels(self, item: str, triples: Collection[Triple]) -> dict[str, str]:
        """For an input's `labels`: each entity, predicate and class that its IRI does not spell."""
        labels: dict[str, str | None] = {}
        nodes = {item: None}
        for subject, predicate, object_, datatype in triples:
            labels[predicate] = self.term_label(predicate)
            nodes[subject] = None
            if not datatype:
                nodes[object_] = None
        for node in nodes:
            name, type_ = self.entity(node)
            if node != item and name != title(node):
                labels[node] = name
            if type_:
                labels[type_] = self.term_label(type_)
        return {iri: label for iri, label in labels.items() if label}


def _key(name: str) -> str:
    """What `familyFriendly`, `family_friendly` and "Family friendly" share."""
    return "".join(filter(str.isalnum, name.casefold()))
