"""Triples in plain words, for readers who have never seen RDF."""

from collections.abc import Sequence

from model.inputs.triple_labels import literal_in_words, name_in_words
from pipeline.english import kinds, relations, values
from pipeline.format.input import Input
from pipeline.format.slots import InputTriple, Triple, exactly_typed
from pipeline.names import DBO, XSD

Fact = Sequence[str]
"""Subject, predicate and object."""


def fact_of(input_: Input, triple: Triple | InputTriple) -> Fact:
    predicate = input_.label_of(triple.predicate)
    object_ = _literal(triple, predicate) if triple.datatype else input_.label_of(triple.object)
    return [input_.label_of(triple.subject), name_in_words(predicate), object_]


def facts_of(input_: Input) -> list[Fact]:
    return [fact_of(input_, triple) for triple in input_.triples]


def classes_of(input_: Input) -> list[Fact]:
    """What kind of thing the item and its neighbours are, where the input says."""
    classes = {input_.item: input_.type} | {t.term(0): t.type for t in input_.triples if t.type}
    return [
        [input_.label_of(entity), "type", name_in_words(input_.label_of(class_))]
        for entity, class_ in classes.items()
        if class_ and not class_.endswith("#Thing")
    ]


def _literal(triple: Triple | InputTriple, predicate: str) -> str:
    """A number gets the unit that its datatype gives, or that DBpedia's ontology fixes."""
    datatype, unit = exactly_typed(Triple(*triple[:4]), predicate).datatype or "", ""
    if triple.predicate.startswith(DBO) and datatype != XSD + "decimal":  # WebNLG's have no unit
        relation = relations.relation(triple.predicate, predicate, kinds.NONE)
        unit = relation.unit if relation else ""
    value = values.literal_value(triple.object, datatype, unit, False)
    if value and value.kind == values.AMOUNT:
        return value.text
    return literal_in_words(triple.object, datatype)
