"""One example as the paper's Table 4 lays it out. Every interface renders this record."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any, Literal

from pipeline.format.slots import InputTriple
from pipeline.format.tokens import ITEM, UNKNOWN_TYPE, slot_of, tuple_of, tuple_token
from pipeline.names import shorten

Kind = Literal["text", "item", "copied", "mentioned", "linked"]


@dataclass(frozen=True)
class Phrase:
    """A stretch of a summary, or a token of a target."""

    text: str
    kind: Kind = "text"
    """`copied` is a slot, `mentioned` another form of a triple's entity, `linked` in no triple."""
    entity: str | None = None
    triple: int | None = None
    slot: int | None = None


@dataclass(frozen=True)
class Slot:
    """An entry of V^ext."""

    number: int
    form: str | None
    entity: str | None
    """What it realises, unless that is a literal."""
    used: int
    """How often the summary copies it."""

    @property
    def label(self) -> str:
        return f"{self.number}: {'null' if self.form is None else self.form}"


@dataclass(frozen=True)
class AlignedTriple:
    number: int
    subject: str
    predicate: str
    object: str
    datatype: str | None
    type: str | None
    """The class of the end that the slots realise."""
    slots: list[Slot]
    mentioned: bool
    """Whether the summary names that end, by a slot or by another form."""


@dataclass(frozen=True)
class Example:
    item: str
    label: str
    type: str | None
    split: str
    row: int
    """From 0, through the split's shards in order."""
    summary: str
    triples: list[AlignedTriple]
    phrases: list[Phrase]
    """The summary, cut at its mentions."""
    target: list[str]
    target_with_tuples: list[str]
    input_id: str | None
    references: list[str]
    category: str | None
    seen: bool | None

    @classmethod
    def from_row(cls, row: dict[str, Any], split: str, number: int) -> "Example":
        triples = list(_triples(row))
        as_stored = "item label type summary target target_with_tuples input_id category seen"
        return cls(
            split=split,
            row=number,
            triples=triples,
            phrases=list(_phrases(row, triples)),
            references=row["references"] or [],
            **{name: row[name] for name in as_stored.split()},
        )

    @property
    def slots(self) -> list[Slot]:
        return [slot for triple in self.triples for slot in triple.slots]

    @property
    def facts(self) -> list[str]:
        """What to print under the label."""
        seen = {True: "seen", False: "unseen", None: None}[self.seen]
        class_ = self.category or shorten(self.type or UNKNOWN_TYPE)
        facts = [shorten(self.item), class_, self.split, seen if self.split == "test" else None]
        return [fact for fact in [*facts, self.input_id] if fact]

    def terms(self, triple: AlignedTriple) -> tuple[str, str, str, str]:
        """A triple as Table 4 writes it: subject, predicate, object and class or datatype."""
        subject, object_ = (
            ITEM if end == self.item else shorten(end) for end in (triple.subject, triple.object)
        )
        if triple.datatype:
            object_ = f'"{triple.object}"'
        class_ = shorten(triple.type or triple.datatype or UNKNOWN_TYPE)
        return subject, shorten(triple.predicate), object_, f"[{class_}]"

    def texts(self) -> dict[str, list[Phrase]]:
        """Table 4's four summaries and any further references, each under its title."""
        with_tuples = self._tokens(self.target_with_tuples)
        others = enumerate((text for text in self.references if text != self.summary), 2)
        return {
            "Original": self.phrases,
            "Annotated": _spaced([self._annotated(token) for token in with_tuples]),
            "Target with tuples": _spaced(with_tuples),
            "Target": _spaced(self._tokens(self.target)),
        } | {f"Reference {number}": [Phrase(text)] for number, text in others}

    def as_dict(self) -> dict[str, Any]:
        return asdict(self) | {"annotated": plain(self.texts()["Annotated"])}

    def _tokens(self, tokens: list[str]) -> list[Phrase]:
        owners = {slot.number: (slot, triple) for triple in self.triples for slot in triple.slots}
        named = {p.entity: p.triple for p in self.phrases if p.kind == "mentioned"}

        def read(token: str) -> Phrase:
            if token == ITEM:
                return Phrase(token, "item", self.item)
            if number := slot_of(token):
                slot, triple = owners[number]
                return Phrase(token, "copied", slot.entity, triple.number, number)
            if pair := tuple_of(token):
                kind: Kind = "mentioned" if pair[0] in named else "linked"
                return Phrase(token, kind, pair[0], named.get(pair[0]))
            return Phrase(token)

        return [read(token) for token in tokens]

    def _annotated(self, token: Phrase) -> Phrase:
        if token.slot is None:
            return token
        form = self.slots[token.slot - 1].form or ""
        text = tuple_token(token.entity, form) if token.entity else form
        return Phrase(text, token.kind, token.entity, token.triple, token.slot)

    def __repr__(self) -> str:
        return f"<Example {shorten(self.item)}: {self.split} row {self.row}>"

    def _repr_html_(self) -> str:
        from triplepoint.display.export import example_html

        return example_html(self)


def plain(phrases: list[Phrase]) -> str:
    return "".join(phrase.text for phrase in phrases)


def printable(text: str) -> str:
    """Text whose control characters, which a terminal would obey, are spelt out."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", _spelt, text)


def _spelt(match: re.Match[str]) -> str:
    return match[0].encode("unicode_escape").decode()


def _triples(row: dict[str, Any]) -> Iterator[AlignedTriple]:
    used = Counter(mention["slot"] for mention in row["mentions"])
    named = {mention["triple"] for mention in row["mentions"]}
    q = len(row["slots"]) // max(len(row["triples"]), 1)
    for index, fields in enumerate(row["triples"]):
        triple = InputTriple(**fields)
        slots = []
        for rank, form in enumerate(row["slots"][index * q : (index + 1) * q]):
            number, term = index * q + rank + 1, triple.term(rank)
            is_literal = triple.datatype and term == triple.object
            slots.append(Slot(number, form, None if is_literal else term, used[number]))
        yield AlignedTriple(index + 1, *triple[:4], triple.type, slots, index + 1 in named)


def _phrases(row: dict[str, Any], triples: list[AlignedTriple]) -> Iterator[Phrase]:
    summary, position = row["summary"], 0
    for mention in sorted(row["mentions"], key=lambda mention: mention["start"]):
        start, end, entity, slot, triple = (
            mention[name] for name in ("start", "end", "entity", "slot", "triple")
        )
        if start > position:
            yield Phrase(summary[position:start])
        kind: Kind = "item" if entity == row["item"] else "linked"
        if triple:
            kind = "copied" if slot else "mentioned"
            if triples[triple - 1].datatype and entity != triples[triple - 1].subject:
                entity = None
        yield Phrase(summary[start:end], kind, entity, triple, slot)
        position = end
    if position < len(summary):
        yield Phrase(summary[position:])


def _spaced(tokens: list[Phrase]) -> list[Phrase]:
    return [phrase for token in tokens for phrase in (Phrase(" "), token)][1:]
