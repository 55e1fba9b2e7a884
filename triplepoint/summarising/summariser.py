"""Summaries of a user's own RDF. See docs/summarising.md."""

from collections import defaultdict
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import pyarrow as pa

from model.run import Run
from model.system import Word
from pipeline.errors import TriplepointError, printable
from pipeline.format.corpus import EXAMPLE
from pipeline.format.input import INPUT_COLUMNS
from pipeline.format.slots import (
    Entity,
    InputTriple,
    Lexicon,
    Slotter,
    Triple,
    bound,
    prepare,
    usable,
)
from pipeline.names import DBO, DBR, FOAF, RDF, RDFS, XSD, shorten, title
from pipeline.text.typed_names import iri_and_label
from triplepoint.summarising import rdf

LABEL, TYPE = RDFS + "label", RDF + "type"
LISTED = 5


@dataclass(frozen=True)
class Summary:
    item: str
    label: str
    text: str
    words: list[Word]
    triples: list[Triple]
    """What the system read. A word's `triple` counts in these, from 1."""
    left_out: int
    """Usable triples past the run's E_max."""
    ignored: list[str]
    """The entity's predicates that the run does not know."""

    def __str__(self) -> str:
        return self.text


def load_run(path: str | Path, device: str = "auto") -> Run:
    """Load a run once, to summarise many times."""
    return Run.load(path, device)


def summarise(
    run: Run | str | Path,
    source: rdf.Source,
    entity: str | None = None,
    *,
    format: str | None = None,
    beam: int = 8,
    seed: int = 0,
    trace: bool = False,
) -> list[Summary]:
    """Summarise `entity`, or else each subject that has usable triples.

    `source` is a path, an open file or an `rdflib.Graph`. `trace` adds p_gen and the attention to
    each word.
    """
    statements = rdf.read(source, format)
    run = run if isinstance(run, Run) else load_run(run)
    lexicon = run.lexicon
    any_predicate = replace(lexicon, predicates=None)
    graph = _Graph(statements, any_predicate if run.model.reads_any_predicate else lexicon)
    slotter = Slotter(lexicon, graph.entities)
    rows = []
    inputs: list[tuple[Any, ...]] = []
    for item in graph.subjects() if entity is None else [graph.find(entity)]:
        about = graph.about(item, chains=run.record.traits.chains)
        if lexicon.predicates:  # those that training saw are the last to be cut
            about.sort(key=lambda triple: triple.predicate not in (lexicon.predicates or ()))
        triples = bound(item, about, lexicon.e_max)
        filled, slots = slotter.fill(item, triples)
        _drop_guesses(filled, slots, lexicon)
        label, type_ = graph.label(item), graph.entities[item].type
        stored = [triple._asdict() for triple in filled]
        rows.append(
            {"item": item, "label": label, "type": type_, "triples": stored, "slots": slots}
        )
        inputs.append((item, label, triples, len(about) - len(triples), graph.ignored(item)))
    table = pa.Table.from_pylist(rows, pa.schema(map(EXAMPLE.field, INPUT_COLUMNS)))
    generations = run.generate(table, lexicon, beam, seed, trace)
    return [
        Summary(item, label, generation.text, generation.words, *read)
        for (item, label, *read), generation in zip(inputs, generations, strict=True)
    ]


def _drop_guesses(triples: list[InputTriple], slots: list[str | None], lexicon: Lexicon) -> None:
    """With no class given, "Paris" could be a common noun. If training knew it, it was not."""
    for index, form in enumerate(slots):
        known = lexicon.forms.get(triples[index // lexicon.q].term(index % lexicon.q))
        if known and form and form.islower() and not any(map(str.islower, known)):
            slots[index] = None


class _Graph:
    """A file's entities, and the triples that a run can use."""

    def __init__(self, statements: list[rdf.Statement], lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self.entities = _entities(statements, lexicon)
        self.facts = [
            _with_year(triple)
            for triple, language in statements
            if triple.predicate not in (LABEL, TYPE) and language in (None, "en")
        ]
        self.own: dict[str, list[Triple]] = defaultdict(list)
        for triple in self.facts:
            self.own[triple.subject].append(triple)
        self.outgoing: dict[str, list[Triple]] = defaultdict(list)
        self.incoming: dict[str, list[Triple]] = defaultdict(list)
        for triple in usable(self.facts, lexicon):
            self.outgoing[triple.subject].append(triple)
            if not triple.datatype and triple.object != triple.subject:
                self.incoming[triple.object].append(triple)

    def ignored(self, item: str) -> list[str]:
        facts = prepare(self.own.get(item, ()), self.lexicon.paper)
        return sorted({t.predicate for t in set(facts).difference(self.outgoing.get(item, ()))})

    def label(self, iri: str) -> str:
        return self.entities[iri].label or title(iri)

    def subjects(self) -> list[str]:
        named = [s for s in self.outgoing if self.entities[s].label or not s.startswith(rdf.BLANK)]
        if self.outgoing and not named:
            raise TriplepointError("The input's subjects are blank nodes. Give them an rdfs:label.")
        if not named:
            raise self._unusable("The input", self.facts)
        return named

    def find(self, name: str) -> str:
        """The entity that a user means by an IRI, a `dbr:` form or a label."""
        iri, label = iri_and_label(name)
        found = [known for known in (name, iri) if known in self.entities][:1]
        labels = {known: self.label(known).casefold() for known in self.entities}
        found = found or [known for known in labels if labels[known] == label.casefold()]
        if len(found) > 1:
            raise _error(f"{name} could be {_listed(found)}. Give the IRI.")
        if not found:
            choices = [shorten(subject) for subject in self.outgoing][:10_000]
            near = get_close_matches(shorten(iri), choices, LISTED) or choices
            raise _error(f"The input has no entity {name}. Its subjects include {_listed(near)}.")
        if not self.about(found[0], chains=False):
            facts = [t for t in self.facts if found[0] in (t.subject, t.object)]
            raise self._unusable(shorten(found[0]), facts)
        return found[0]

    def about(self, item: str, chains: bool) -> list[Triple]:
        """The item's own triples, with `chains` those that go on from them, then incoming ones."""
        triples, reached = list(self.outgoing.get(item, ())), {item}
        if not chains:  # as in a DBpedia corpus, since the paper's models learn positions
            triples.sort(key=lambda triple: triple.datatype is not None)
        for triple in triples if chains else ():
            if len(triples) <= self.lexicon.e_max and triple.object not in reached:
                reached.add(triple.object)
                triples += () if triple.datatype else self.outgoing.get(triple.object, ())
        return list(dict.fromkeys([*triples, *self.incoming.get(item, ())]))

    def _unusable(self, what: str, facts: list[Triple]) -> TriplepointError:
        known = self.lexicon.predicates
        if not facts:
            reason = "it is empty, or has none but labels, classes and text in other languages"
        elif unknown := [t.predicate for t in facts if known and t.predicate not in known]:
            reason = f"the run was not trained on {_listed(unknown)}"
        else:
            reason = "a run on a --paper corpus reads no strings"
        examples = _listed(sorted(known or [DBO + "birthPlace"]))
        return _error(
            f"{what} has no usable triple: {reason}. Use predicates that the run knows, such as "
            f"{examples}; its lexicon.json lists them."
        )


def _with_year(triple: Triple) -> Triple:
    """`dbo:foundingYear 1971` is an integer to Turtle, but nobody writes that year "1,971"."""
    is_year = triple.datatype == XSD + "integer" and triple.predicate.endswith(("Year", "Date"))
    return triple._replace(datatype=XSD + "gYear") if is_year else triple


def _entities(statements: list[rdf.Statement], lexicon: Lexicon) -> dict[str, Entity]:
    """Each node's label, in English if there is one, and its most specific known class."""
    nodes: dict[str, None] = {}
    labels: dict[str, dict[str | None, str]] = defaultdict(dict)
    types: dict[str, list[str]] = defaultdict(list)
    names: dict[str, str] = {}
    for (subject, predicate, object_, datatype), language in statements:
        nodes[subject] = None
        if predicate == LABEL and datatype and object_.strip():
            labels[subject].setdefault(language, " ".join(object_.split()))
        elif predicate == FOAF + "name" and datatype and not subject.startswith(DBR):
            names.setdefault(subject, " ".join(object_.split()))
        elif predicate == TYPE and object_ in lexicon.classes:
            types[subject].append(object_)
        elif predicate != TYPE and not datatype:
            nodes[object_] = None
    own = {_namespace(triple.subject) for triple, _ in statements} - {""}
    entities = {}
    for iri in nodes:
        given = labels.get(iri, {})
        other = None if iri.startswith(DBR) else next(iter(given.values()), names.get(iri))
        # An IRI beside the file's own subjects holds a name. Any other may be just an address.
        implied = title(iri) if _namespace(iri) in own else None
        type_ = max(sorted(types.get(iri, ())), key=lexicon.classes.__getitem__, default=None)
        entities[iri] = Entity(given.get("en") or given.get(None) or other or implied, type_)
    return entities


def _namespace(iri: str) -> str:
    return iri[: max(iri.rfind("/"), iri.rfind("#")) + 1]


def _listed(iris: list[str]) -> str:
    names = list(dict.fromkeys(map(shorten, iris)))
    more = f" and {len(names) - LISTED:,} more" if len(names) > LISTED else ""
    return (", ".join(names[:LISTED]) or "none") + more


def _error(message: str) -> TriplepointError:
    return TriplepointError(printable(message))
