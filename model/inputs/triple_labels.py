"""A triple in words, for a pretrained model to read or for a text to be compared with."""

import re
from collections.abc import Sequence

from pipeline.format import literals
from pipeline.format.input import Input
from pipeline.format.slots import InputTriple
from pipeline.names import XSD, expand, spelt_out, title

Labels = tuple[str, str, str]
"""Subject, predicate and object."""

_IRI = re.compile(r"<?(\w+://.+?)>?")
_TAGGED_LITERAL = re.compile(r'"(.*)"(?:@[\w-]+|\^\^\S+)')


def labels_of(triple: InputTriple, source: Input) -> Labels:
    object_ = literal_in_words(triple.object, triple.datatype) if triple.datatype else None
    predicate = name_in_words(source.label_of(triple.predicate))
    return source.label_of(triple.subject), predicate, object_ or source.label_of(triple.object)


def labels_with_class(source: Input) -> list[Labels]:
    """All that the input says: its triples in order, then the item's class if it has one."""
    labels = [labels_of(triple, source) for triple in source.triples]
    if source.type:
        labels.append((source.label, "type", name_in_words(source.label_of(source.type))))
    return labels


def name_in_words(name: str) -> str:
    """`UTC offset` for the predicate or class `UTCOffset`."""
    words = spelt_out(name.replace("_", " ")).split()
    return " ".join(word if word[1:].isupper() else word.lower() for word in words)


def literal_in_words(literal: str, datatype: str) -> str:
    """A date is written out, and a number keeps the digits that it was given."""
    forms = literals.read(literal, datatype).forms
    return forms.get("unit") or forms.get("given") or next(iter(forms.values()), literal)


def labels_of_terms(terms: Sequence[str]) -> Labels:
    """For a triple as a pairs file or a benchmark spells it: words, names or IRIs."""
    subject, predicate, object_ = map(_label_of_term, terms)
    return subject, name_in_words(predicate), literal_in_words(object_, XSD + "string")


def _label_of_term(term: str) -> str:
    if iri := _IRI.fullmatch(expand(term)):
        return title(iri[1])
    if literal := _TAGGED_LITERAL.fullmatch(term):
        return literal[1]
    return term.replace("_", " ").strip(' "')
