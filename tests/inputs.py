"""Inputs for tests, written briefly."""

import re

from model.run import Run
from pipeline.format.corpus import table_of_inputs
from pipeline.format.input import Input
from pipeline.format.slots import Entity, Lexicon, Slotter, Triple
from pipeline.names import DBO, XSD, resource

LEXICON = Lexicon(q=2, e_max=7)
OWN = "https://example.org/"


def source(label, class_, facts):
    """`facts` is "predicate value; ...". A value is a date, a number, 'text' or a name.

    A name may end in its class, as "Lima:City". A predicate is DBpedia's unless it starts with ":".
    One that starts with "^" points at the item.
    """
    item, triples, entities = resource(label), [], {}
    for fact in filter(None, facts.split("; ")):
        name, _, value = fact.partition(" ")
        predicate = OWN + name[1:] if name[0] == ":" else DBO + name.lstrip("^")
        if datatype := _datatype(value):
            triples.append(Triple(item, predicate, value.strip("'"), XSD + datatype))
            continue
        other, _, kind = value.partition(":")
        entities[resource(other)] = Entity(other, DBO + kind if kind else None)
        ends = (resource(other), item) if name[0] == "^" else (item, resource(other))
        triples.append(Triple(ends[0], predicate, ends[1]))
    filled, slots = Slotter(LEXICON, entities).fill(item, triples)
    return Input(item, label, class_ and DBO + class_, filled, slots)


def _datatype(value):
    patterns = {"date": r"\d{4}-\d\d-\d\d", "integer": r"\d+", "double": r"[\d.e]+"}
    patterns |= {"boolean": "true|false", "string": "'.*'"}
    return next((name for name, each in patterns.items() if re.fullmatch(each, value)), None)


def plain(each, facts=None):
    run = Run.load("plain")
    return run.generate(table_of_inputs([each]), LEXICON, facts=facts)[0]
