"""What a graph says of each subject, in any vocabulary, and what it says that no text could."""

from collections.abc import Collection
from enum import StrEnum
from typing import NamedTuple

from pipeline.format.literals import LONGEST_STRING, is_url_or_file
from pipeline.format.slots import Triple
from pipeline.names import RDF, RDFS, XSD, is_resource, spelt_out, title
from pipeline.sources.rdf import nodes, vocabulary
from pipeline.sources.rdf.naming import Naming
from pipeline.sources.rdf.statement import BLANK, Statement
from pipeline.sources.rdf.vocabulary import (
    LABELS,
    TYPES,
    language_rank,
)

_LONGEST_PATH = 4
"""How many nameless nodes in a row are read through."""


class Reason(StrEnum):
    """Why a statement gives no fact."""

    LANGUAGE = "its text is in another language"
    OTHER_NAME = "its subject has a better name"
    OTHER_CLASS = "its class has no name, or its subject has a more specific one"
    TEXT = "it holds a text, not a fact"
    LINK = "it holds a web address, a file or an identifier"
    EMPTY = "its value is empty"
    UNNAMED_OBJECT = "its object has no label, and no name in its IRI"
    UNNAMED_PREDICATE = "its predicate has no label, and no name in its IRI"
    DETAIL = "it is a detail of a quantity or an address"


class Unused(NamedTuple):
    statement: Statement
    reason: str


class Facts(NamedTuple):
    triples: list[Triple]
    """Those that a text could state. The subject's label and class are not among them."""
    unused: list[Unused]
    nodes: set[str]
    """The nameless nodes that were read through."""


class Graph(Naming):
    text_predicates: Collection[str] = ()
    """Those whose values are texts, however short."""

    def texts(
        self, iri: str, predicates: Collection[str] = vocabulary.DESCRIPTIONS
    ) -> list[Statement]:
        """The subject's descriptions in the graph's language, the longest first."""
        found = [
            s
            for s in self._about(iri)
            if s.predicate in predicates
            and s.datatype
            and language_rank(s.language, self.language) is not None
        ]
        return sorted(found, key=lambda statement: -len(statement.object))

    def facts(self, subject: str) -> Facts:
        """The subject's triples in the file's order, and each statement that gives none."""
        facts = Facts([], [], set())
        label, type_ = self.entity(subject)
        statements = self._about(subject)
        in_language = {s.predicate for s in statements if s.language == self.language}
        for statement in statements:
            predicate = self.predicate(statement.predicate)
            if predicate in TYPES and not statement.datatype:
                if statement.object != type_:
                    facts.unused.append(Unused(statement, Reason.OTHER_CLASS))
            elif (
                statement.predicate in in_language
                and language_rank(statement.language, self.language) == 1
            ):
                facts.unused.append(Unused(statement, Reason.LANGUAGE))
            elif predicate not in LABELS or (
                predicate in self._verbatim and predicate != RDFS + "label"
            ):
                self._add(facts, subject, predicate, statement, 0)
            elif vocabulary.tidy(statement.object) != label:
                is_foreign = language_rank(statement.language, self.language) is None
                reason = Reason.LANGUAGE if is_foreign else Reason.OTHER_NAME
                facts.unused.append(Unused(statement, reason))
        # A value may stand twice, as with and without a language tag.
        facts.triples[:] = {triple[:3]: triple for triple in facts.triples}.values()
        return facts

    def _add(self, facts: Facts, subject: str, predicate: str, last: Statement, depth: int) -> None:
        """Add the fact that `predicate` leads from `subject` to the object of `last`."""
        reason = self.why_unusable(predicate, last)
        if reason is None or (
            predicate in self._verbatim
            and reason != Reason.LANGUAGE
            and not last.object.startswith(BLANK)
        ):
            facts.triples.append(Triple(subject, predicate, last.object, last.datatype))
        elif (
            reason == Reason.UNNAMED_OBJECT
            and depth < _LONGEST_PATH
            and last.object not in facts.nodes
            and self.is_value(last.object)
        ):
            self._read_through(facts, subject, predicate, last.object, depth)
        else:
            facts.unused.append(Unused(last, reason))

    def is_value(self, node: str) -> bool:
        """Whether a nameless node is a part of another's description, and not an entity."""
        statements = self._about(node)
        if vocabulary.is_anonymous(node) and not is_resource(node):
            return bool(statements)
        return nodes.single_value(statements, self.name, self.language) is not None

    def incoming(self, item: str) -> list[Triple]:
        """The facts of other individuals that lead to the item, from a store that has them."""
        triples = []
        for statement in self.store.pointing_at(item):
            subject, predicate = statement.subject, self.predicate(statement.predicate)
            is_fact = self.name(subject) and not self.why_unusable(predicate, statement)
            if subject != item and (is_fact or predicate in self._verbatim):
                triples.append(Triple(subject, predicate, item))
        return list(dict.fromkeys(triples))

    def _read_through(
        self, facts: Facts, subject: str, predicate: str, node: str, depth: int
    ) -> None:
        facts.nodes.add(node)
        statements = [s for s in self._about(node) if s.predicate not in TYPES]
        if value := nodes.single_value(statements, self.name, self.language):
            text, datatype, read = value
            whole = read[0]._replace(object=text, datatype=datatype)
            self._add(facts, subject, predicate, whole, depth + 1)
            facts.unused.extend(Unused(s, Reason.DETAIL) for s in statements if s not in read)
            return
        for statement in statements:  # A list's later cells are added as they are found.
            inner = self.predicate(statement.predicate)
            if inner == RDF + "rest":
                if statement.object not in facts.nodes and statement.object.startswith(BLANK):
                    facts.nodes.add(statement.object)
                    statements += self._about(statement.object)
            elif inner == predicate or nodes.is_member(inner):
                self._add(facts, subject, predicate, statement, depth + 1)
            elif reason := self._why_not_a_step(inner, statement):
                facts.unused.append(Unused(statement, reason))
            else:
                self._add(facts, subject, self._path(predicate, inner), statement, depth + 1)

    def _why_not_a_step(self, predicate: str, statement: Statement) -> Reason | None:
        reason = self.why_unusable(predicate, statement)
        return None if reason == Reason.UNNAMED_OBJECT else reason

    def _path(self, outer: str, inner: str) -> str:
        """A predicate for two in a row: `geo`, then `latitude`, is "geo latitude"."""
        path = outer + title(inner)[:1].upper() + title(inner)[1:].replace(" ", "_")
        labels = (self.term_label(p) or spelt_out(title(p)).lower() for p in (outer, inner))
        self._paths[path] = " ".join(labels)
        return path

    def why_unusable(self, predicate: str, statement: Statement) -> Reason | None:
        """Why no text could state that `predicate` leads to the statement's object."""
        _, _, object_, datatype, tag = statement
        if tag and language_rank(tag, self.language) is None:
            return Reason.LANGUAGE
        if predicate in vocabulary.LINKS or datatype in (XSD + "anyURI", vocabulary.EXTERNAL_ID):
            return Reason.LINK
        if vocabulary.is_code(predicate) and not self.term_label(predicate):
            return Reason.UNNAMED_PREDICATE
        if not datatype:
            return None if self.entity(object_).label else Reason.UNNAMED_OBJECT
        if predicate in vocabulary.DESCRIPTIONS and not vocabulary.is_short_description(object_):
            return Reason.TEXT
        if is_url_or_file(object_):
            return Reason.LINK
        if len(object_) > LONGEST_STRING or statement.predicate in self.text_predicates:
            return Reason.TEXT
        return None if object_.strip() else Reason.EMPTY
