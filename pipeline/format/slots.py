"""From triples to the encoder's tokens (section 3.2) and the slots to copy (V^ext, Eq. 8).

The corpus builder and `summarise` both go through `fill`, so a model meets its inputs in one form.
"""

import json
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import NamedTuple

from pipeline.format import literals
from pipeline.format.predicates import takes_common_nouns
from pipeline.format.tokens import ITEM, UNKNOWN_TYPE
from pipeline.languages import ENGLISH
from pipeline.names import is_resource, title, without_bracket

_PLAIN_WORDS = re.compile(r"[A-Z][a-z -]+")
CAPITALISED_NOUNS = ("de", "lb")
_INTERMEDIATE_NODE = re.compile(r"__\d+$")

_Node = tuple[str, str | None, list[str | None]]
"""One end of a triple: its token, its class and its Q slots."""


class Triple(NamedTuple):
    subject: str
    predicate: str
    object: str
    datatype: str | None = None
    """A literal's datatype IRI. None means that the object is an entity."""


class Entity(NamedTuple):
    label: str | None = None
    type: str | None = None


class InputTriple(NamedTuple):
    """A triple as a corpus stores it. docs/format.md describes the fields."""

    subject: str
    predicate: str
    object: str
    datatype: str | None
    points_at: str
    type: str | None
    subject_token: str
    object_token: str

    def term(self, rank: int) -> str:
        """The entity or literal that this triple's slot `rank`, counted from 0, realises."""
        on_subject = self.points_at == "subject" or (self.points_at == "both" and rank % 2)
        return self.subject if on_subject else self.object


@dataclass(frozen=True)
class Lexicon:
    """All that the training split decides about how triples become slots."""

    q: int
    e_max: int
    paper: bool = False
    predicates: frozenset[str] | None = None
    """The frequent predicates. None keeps every triple."""
    forms: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Each frequent entity's Q commonest surface forms (the paper's G^k)."""
    styles: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """For each predicate, the styles in which its literals are written, commonest first."""
    classes: Mapping[str, int] = field(default_factory=dict)
    """Each class's depth in the ontology, to choose the most specific of several."""
    language: str = ENGLISH
    """The language in which dates and numbers are written."""

    def item_name(self, label: str) -> str:
        """The text of `<item>`."""
        return label if self.paper else without_bracket(label)

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self), default=sorted, sort_keys=True), "utf-8")

    @classmethod
    def load(cls, path: Path) -> "Lexicon":
        fields = json.loads(path.read_bytes())
        predicates = fields.pop("predicates")
        return cls(predicates=None if predicates is None else frozenset(predicates), **fields)


def label_forms(iri: str, entity: Entity, may_be_common: bool = True) -> list[str]:
    """The ways to name an entity that follow from its label. A node with no name has none.

    With `may_be_common`, a label that could be a common noun also comes in lower case.
    """
    if _INTERMEDIATE_NODE.search(iri) or not (entity.label or is_resource(iri)):
        return []
    label = entity.label or title(iri)
    if literals.is_url_or_file(label):
        return []
    name = without_bracket(label)
    if ", " in name:
        return [name, name.partition(", ")[0]]
    # A title always has a capital. "Indie rock" is a common noun; most things with a class are not.
    is_unclassed = not entity.type or entity.type.endswith("#Thing")
    if may_be_common and _PLAIN_WORDS.fullmatch(name) and (" " in name or is_unclassed):
        return [name, name.lower()]
    return [name]


def exactly_typed(triple: Triple, predicate_label: str | None = None) -> Triple:
    """The triple with the datatype that `literals.exact_datatype` gives its literal."""
    _, predicate, literal, given = triple
    if not given:
        return triple
    datatype = literals.exact_datatype(predicate, literal, given)
    if predicate_label:
        datatype = literals.exact_datatype(predicate_label, literal, datatype)
    return triple if datatype == given else triple._replace(datatype=datatype)


def prepare(triples: Iterable[Triple], paper: bool) -> list[Triple]:
    """The triples without repeats. With `paper`, literals are treated as in the paper."""
    if paper:
        triples = [part for triple in triples for part in _paper_triples(triple)]
    return list(dict.fromkeys(triples))


def usable(triples: Iterable[Triple], lexicon: Lexicon) -> list[Triple]:
    """The prepared triples whose predicate is frequent."""
    known = lexicon.predicates
    if known is None and not lexicon.paper:
        return list(triples)
    return [t for t in prepare(triples, lexicon.paper) if known is None or t.predicate in known]


def bound(
    item: str, triples: list[Triple], e_max: int, mentioned: Collection[str] = ()
) -> list[Triple]:
    """Cut an oversized set to E_max, keeping the order.

    Duplicates, which point at what an earlier triple points at, go first. Of the rest, triples
    that point at something in `mentioned` stay first; only training may pass it.
    """
    if len(triples) <= e_max:
        return triples
    seen: set[str] = set()
    ranks = []
    for position, triple in enumerate(triples):
        term = triple.subject if triple.object == item else triple.object
        ranks.append((term in seen, term not in mentioned, position))
        seen.add(term)
    return [triples[position] for position in sorted(rank[2] for rank in sorted(ranks)[:e_max])]


class Slotter:
    """Fills the slots of inputs that share a lexicon and a table of entities."""

    def __init__(self, lexicon: Lexicon, entities: Mapping[str, Entity]) -> None:
        self.lexicon = lexicon
        self.entities = entities
        self._main: _Node = ITEM, None, self._pad([])
        self._terms: dict[tuple[str, bool], _Node] = {}
        self._objects: dict[tuple[str, str, str | None], tuple[str | None, _Node]] = {}
        self._predicates: dict[str, tuple[str | None, bool]] = {}

    def fill(
        self, item: str, triples: Sequence[Triple]
    ) -> tuple[list[InputTriple], list[str | None]]:
        """Usable, bounded triples as the model reads them, and their Q slots each."""
        inputs, slots = [], []
        for triple, side in zip(triples, _pointed_sides(item, triples), strict=True):
            subject = self._main if triple.subject == item else self._entity(triple.subject, False)
            is_item = triple.object == item and not triple.datatype
            datatype, object_ = (None, self._main) if is_item else self._object(triple[1:])
            _, type_, forms = subject if side == "subject" else object_
            if side == "both":
                forms = self._pad(f for pair in zip(forms, subject[2], strict=True) for f in pair)
            inputs.append(InputTriple(*triple[:3], datatype, side, type_, subject[0], object_[0]))
            slots += forms
        return inputs, slots

    def _object(self, key: tuple[str, str, str | None]) -> tuple[str | None, _Node]:
        """The exact datatype and the node, for a triple without its subject."""
        if key not in self._objects:
            label, is_common = self._predicate(key[0])
            _, predicate, term, datatype = exactly_typed(Triple("", *key), label)
            if datatype:
                self._objects[key] = datatype, self._literal(predicate, term, datatype)
            else:
                self._objects[key] = None, self._entity(term, is_common)
        return self._objects[key]

    def _predicate(self, iri: str) -> tuple[str | None, bool]:
        """The predicate's label, and whether its values may be written in lower case."""
        if iri not in self._predicates:
            label = (self.entities.get(iri) or Entity()).label
            lowers = self.lexicon.language not in CAPITALISED_NOUNS
            self._predicates[iri] = label, lowers and takes_common_nouns(label or iri)
        return self._predicates[iri]

    def _entity(self, iri: str, may_be_common: bool) -> _Node:
        key = iri, may_be_common
        if key not in self._terms:
            entity = self.entities.get(iri) or Entity()
            frequent = self.lexicon.forms.get(iri)
            forms = label_forms(iri, entity, may_be_common)
            if self.lexicon.paper:
                forms = list(frequent or ([entity.label or title(iri)] if forms else []))
            elif frequent:
                forms = list(dict.fromkeys([*frequent, *forms]))
            token = (entity.type or UNKNOWN_TYPE) if frequent is None else iri
            self._terms[key] = token, entity.type, self._pad(forms)
        return self._terms[key]

    def _literal(self, predicate: str, literal: str, datatype: str) -> _Node:
        value = literals.read(literal, datatype, self.lexicon.language)
        if self.lexicon.paper:
            forms = literals.paper_form(value)
        elif len(value.forms) < 2:
            forms = list(value.forms.values())
        else:
            styles = [*self.lexicon.styles.get(predicate, ()), *value.forms]
            if styles[0] != "lower" and not self._predicate(predicate)[1]:
                styles = [style for style in styles if style != "lower"]
            forms = list(dict.fromkeys(value.forms[s] for s in styles if s in value.forms))
        return value.token, None, self._pad(forms)

    def _pad(self, forms: Iterable[str | None]) -> list[str | None]:
        return [*forms, *[None] * self.lexicon.q][: self.lexicon.q]


def _paper_triples(triple: Triple) -> list[Triple]:
    triple = exactly_typed(triple)
    if triple.datatype is None:
        return [triple]
    parts = literals.paper_parts(triple.object, triple.datatype)
    return [Triple(triple.subject, triple.predicate + suffix, *rest) for suffix, *rest in parts]


def _pointed_sides(item: str, triples: Sequence[Triple]) -> list[str]:
    """The end of each triple that its slots realise, so that every node but the item has slots.

    That is the object, or the subject of a triple that ends at the item. In a graph with several
    subjects, one that is no triple's object takes its first triple's slots, or shares them.
    """
    sides = ["subject" if t.object == item and not t.datatype else "object" for t in triples]
    for index, triple in enumerate(triples):
        if triple.subject != item and sides[index] == "object":
            others = {
                end
                for other, (t, side) in enumerate(zip(triples, sides, strict=True))
                for end, skipped in ((t.subject, "object"), (t.object, "subject"))
                if other != index and side != skipped
            }
            if triple.subject not in others:
                sides[index] = "subject" if triple.object in others else "both"
    return sides
