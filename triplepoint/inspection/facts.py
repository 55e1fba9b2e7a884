"""Triples in plain words, for readers who have never seen RDF."""

from collections.abc import Sequence

from pipeline.format import literals
from pipeline.format.input import Input
from pipeline.format.slots import InputTriple, Triple
from pipeline.names import RDF, XSD, spelt_out, title

Fact = Sequence[str]
"""Subject, predicate and object."""


def fact_of(input_: Input, triple: Triple | InputTriple) -> Fact:
    subject, predicate = input_.label_of(triple.subject), _term(input_, triple.predicate)
    return [subject, predicate, _object(input_, triple)]


def facts_of(input_: Input) -> list[Fact]:
    return [fact_of(input_, triple) for triple in input_.triples]


def classes_of(input_: Input) -> list[Fact]:
    """What kind of thing the item and its neighbours are, where the input says."""
    classes = {input_.item: input_.type} | {t.term(0): t.type for t in input_.triples if t.type}
    return [
        [input_.label_of(entity), "kind of thing", _term(input_, class_)]
        for entity, class_ in classes.items()
        if class_ and not class_.endswith("#Thing")
    ]


def _term(input_: Input, iri: str) -> str:
    """`UTC offset` for dbo:UTCOffset."""
    words = spelt_out(title(iri)).split()
    spelt = " ".join(word if word[1:].isupper() else word.lower() for word in words)
    return input_.labels.get(iri, spelt)


def _object(input_: Input, triple: Triple | InputTriple) -> str:
    if not triple.datatype:
        return input_.label_of(triple.object)
    text = next(iter(literals.read(triple.object, triple.datatype).forms.values()), triple.object)
    is_unit = not triple.datatype.startswith((XSD, RDF))
    return f"{text} ({_term(input_, triple.datatype)})" if is_unit else text
