"""Rows of one corpus, slotted again for a run that was trained on another."""

from dataclasses import replace
from typing import Any

import pyarrow as pa

from pipeline.format.slots import Entity, InputTriple, Lexicon, Slotter, Triple, bound, usable
from pipeline.names import DBR


def reslot(rows: pa.Table, old: Lexicon, new: Lexicon) -> pa.Table:
    # Literals that the paper's treatment has already split must not go through it again.
    keeping = replace(new, paper=new.paper and not old.paper)
    inputs = rows.to_pylist()
    for row in inputs:
        stored = [InputTriple(**triple) for triple in row["triples"]]
        triples = bound(row["item"], usable([Triple(*t[:4]) for t in stored], keeping), new.e_max)
        filled, slots = Slotter(new, _entities(row, stored, old)).fill(row["item"], triples)
        row.update(triples=[triple._asdict() for triple in filled], slots=slots)
    return pa.Table.from_pylist(inputs, rows.schema)


def _entities(row: dict[str, Any], stored: list[InputTriple], old: Lexicon) -> dict[str, Entity]:
    """What a row tells of its entities. A DBpedia IRI holds its own label."""
    entities = {}
    for triple, form in zip(stored, row["slots"][:: old.q], strict=True):
        iri = triple.term(0)
        entities[iri] = Entity(None if iri.startswith(DBR) else form, triple.type)
    return entities
