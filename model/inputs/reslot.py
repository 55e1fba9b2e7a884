"""Rows of one corpus, slotted again for a run that was trained on another."""

from dataclasses import replace

import pyarrow as pa

from pipeline.format.input import Input
from pipeline.format.slots import Entity, Lexicon, Slotter, Triple, bound, usable
from pipeline.names import is_resource


def reslot(rows: pa.Table, old: Lexicon, new: Lexicon) -> pa.Table:
    """The inputs with the tokens and slots that the lexicon `new` gives them."""
    # Literals that the paper's treatment has already split must not go through it again.
    keeping = replace(new, paper=new.paper and not old.paper)
    inputs = rows.to_pylist()
    for row in inputs:
        source = Input.of(row)
        stored = [Triple(*triple[:4]) for triple in source.triples]
        triples = bound(source.item, usable(stored, keeping), new.e_max)
        filled, slots = Slotter(new, _entities(source)).fill(source.item, triples)
        row.update(triples=[triple._asdict() for triple in filled], slots=slots)
    return pa.Table.from_pylist(inputs, rows.schema)


def _entities(source: Input) -> dict[str, Entity]:
    """What an input tells of its entities and predicates. A DBpedia IRI holds its own label."""
    entities = {iri: Entity(label) for iri, label in source.labels.items()}
    for number, triple in enumerate(source.triples, 1):
        iri = triple.term(0)
        first_form = None if is_resource(iri) else source.slots_of(number)[0]
        entities[iri] = Entity(source.labels.get(iri, first_form), triple.type)
    return entities
