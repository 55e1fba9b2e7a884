"""Small invented inputs for the tests of the comparison systems."""

import pyarrow as pa

from pipeline.format.corpus import EXAMPLE
from pipeline.format.slots import Entity, Lexicon, Slotter, Triple
from pipeline.names import DBO, XSD, resource

LEXICON = Lexicon(q=2, e_max=6, forms={resource("Norland"): ["Norland", "Norlandic"]})
CLASSES = {"Oakby": "Town", "Elm, Norland": "Town", "Fenn": "City", "Norland": "Country"}
ENTITIES = {resource(name): Entity(name, DBO + type_) for name, type_ in CLASSES.items()}


def row(label, *facts, target=""):
    """A fact is `(property, object)` or `(subject, property, object)`. Digits make a date."""
    item = resource(label)
    triples = []
    for *subject, predicate, object_ in facts:
        end = (object_, XSD + "date") if object_[0].isdigit() else (resource(object_),)
        triples.append(Triple(resource(*subject) if subject else item, DBO + predicate, *end))
    inputs, slots = Slotter(LEXICON, ENTITIES).fill(item, triples)
    return {
        "item": item,
        "label": label,
        "category": None,
        "triples": [triple._asdict() for triple in inputs],
        "slots": slots,
        "target_with_tuples": target.split(),
    }


def table(*rows):
    return pa.Table.from_pylist(list(rows), EXAMPLE)
