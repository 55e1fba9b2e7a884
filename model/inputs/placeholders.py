"""Property-type placeholders (section 5.2), for the systems that cannot point at a triple.

A placeholder stands for a rare entity or a literal of the input. A frequent entity needs none: it
is a surface form tuple, which the system learns like a word.
"""

import re
from collections.abc import Iterable, Mapping
from random import Random
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.system import Word
from pipeline.format.input import Input, Slot
from pipeline.format.slots import InputTriple, Lexicon
from pipeline.format.tokens import UNKNOWN_TYPE, slot_of, token_text, tuple_token
from pipeline.names import shorten, title

PLACEHOLDER_COLUMNS = ("triples", "slots", "target_with_tuples")

_TOKEN = re.compile(r"<(.+) (subject|object) (\S+) (\d+)>")


class Placeholder(NamedTuple):
    """Written `<dbo:birthPlace object dbo:City 1>` or `<dbo:birthDate object <date> 2>`."""

    predicate: str
    side: str
    type: str
    """An entity's class, or the token that the encoder reads for a literal."""
    form: int
    """Which of its slots is meant, from 1. It tells "10 July 1919" from "July 10, 1919"."""

    @classmethod
    def of(cls, triple: InputTriple, rank: int) -> "Placeholder":
        """The placeholder for the triple's slot `rank`, counted from 0."""
        side = "subject" if triple.term(rank) == triple.subject else "object"
        if side == "object" and triple.datatype:
            type_ = triple.object_token
        else:
            type_ = shorten(triple.type or UNKNOWN_TYPE)
        return cls(shorten(triple.predicate), side, type_, rank + 1)

    @classmethod
    def parse(cls, token: str) -> "Placeholder | None":
        match = _TOKEN.fullmatch(token)
        return cls(match[1], match[2], match[3], int(match[4])) if match else None

    @property
    def token(self) -> str:
        return f"<{self.predicate} {self.side} {self.type} {self.form}>"

    @property
    def role(self) -> tuple[str, str]:
        return self.predicate, self.side


def templates(rows: pa.Table, q: int) -> pa.ListArray:
    """The rows' targets, with a placeholder or a surface form tuple for each copied slot."""
    triples, slots, targets = (rows[name].combine_chunks() for name in PLACEHOLDER_COLUMNS)
    tokens = targets.flatten()
    distinct = tokens.dictionary_encode()
    numbers = np.array([slot_of(token) or 0 for token in distinct.dictionary.to_pylist()], int)
    numbers = numbers[distinct.indices.to_numpy()]
    copied = numbers > 0
    lengths = pc.list_value_length(targets).to_numpy()
    row, slot = np.repeat(np.arange(len(rows)), lengths)[copied], numbers[copied] - 1

    sources = triples.values.take(triples.offsets.to_numpy()[row] + slot // q)
    forms = slots.values.take(slots.offsets.to_numpy()[row] + slot)
    columns = [column.to_numpy(zero_copy_only=False) for column in (forms, *sources.flatten())]
    replacements = [
        _replacement(InputTriple(*fields), rank, form)
        for rank, form, *fields in zip((slot % q).tolist(), *columns, strict=True)
    ]
    tokens = pc.replace_with_mask(tokens, pa.array(copied), pa.array(replacements, pa.string()))
    return pa.ListArray.from_arrays(pa.array([0, *lengths.cumsum()], pa.int32()), tokens)


def _replacement(triple: InputTriple, rank: int, form: str) -> str:
    term = triple.term(rank)
    if term == triple.subject:
        frequent = term == triple.subject_token
    else:
        frequent = term == triple.object_token and not triple.datatype
    return tuple_token(term, form) if frequent else Placeholder.of(triple, rank).token


def offers(source: Input) -> dict[Slot, Placeholder]:
    """For each slot that holds text, the placeholder that names it."""
    slots = source.filled_slots()
    return {slot: Placeholder.of(source.triples[slot.triple - 1], slot.rank) for slot in slots}


def draws(row: Mapping[str, Any], seed: int) -> Random:
    """A random generator for this input, so that its text does not depend on the other inputs."""
    facts = [(t["subject"], t["predicate"], t["object"]) for t in row["triples"]]
    return Random(repr((seed, row["item"], facts)))


def fill(
    template: Iterable[str], row: Mapping[str, Any], lexicon: Lexicon, random: Random
) -> list[Word]:
    """The words of a template for one input. A placeholder that nothing fits stays visible."""
    source = Input.of(row)
    name, offered = lexicon.item_name(source.label), offers(source)
    used: set[int] = set()
    words = []
    for token in template:
        wanted = Placeholder.parse(token)
        if wanted is None:
            words.append(Word(token, token_text(token, name, ())))
        elif fitting := _best_fits(wanted, offered, used):
            slot = random.choice(fitting)
            used.add(slot.triple)
            words.append(Word(token, slot.form, slot.number, slot.triple))
        else:
            words.append(Word(token, f"<{title(wanted.predicate)}>"))
    return words


def _best_fits(wanted: Placeholder, offered: dict[Slot, Placeholder], used: set[int]) -> list[Slot]:
    """Of the slots with the wanted predicate and side: unused first, then by class and form."""
    faults = {
        slot: (slot.triple in used, offer.type != wanted.type, offer.form != wanted.form, slot.rank)
        for slot, offer in offered.items()
        if offer.role == wanted.role
    }
    least = min(faults.values(), default=None)
    return [slot for slot, fault in faults.items() if fault == least]
