"""One example as the paper's Table 4 lays it out. Every interface renders this record."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from html import escape
from typing import Any

from pipeline.format.input import Input
from pipeline.format.tokens import ITEM, UNKNOWN_TYPE, slot_of, tuple_of, tuple_token
from pipeline.names import DBO, DBR, shorten, title, without_bracket
from triplepoint.inspection.phrases import (
    Kind,
    Phrase,
    Span,
    bracketing_cuts,
    located,
    plain,
    spaced,
    with_cuts,
)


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
class SupportedSentence:
    """A sentence of the summary, reduced to what the triples support."""

    text: str
    triples: list[int]
    """Those that it says, from 1."""
    kept: list[Span]
    """The parts of the summary that it is made of, as character offsets."""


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
    """The summary, split at its mentions and where the supported text cuts it."""
    target: list[str]
    target_with_tuples: list[str]
    input_id: str | None
    references: list[str]
    category: str | None
    seen: bool | None
    labels: dict[str, str]
    """The label of each entity, predicate and class whose IRI does not spell it."""
    supported: list[SupportedSentence] | None
    """None in a corpus of format 1."""

    @classmethod
    def from_row(cls, row: dict[str, Any], split: str, number: int) -> "Example":
        input_ = Input.of(row)
        triples = list(aligned_triples(input_, row["mentions"]))
        phrases, supported = _phrases(row, triples), None
        if row["supported"] is not None:
            supported = list(map(_supported_sentence, row["supported"]))
            phrases = with_cuts(phrases, [span for each in supported for span in each.kept])
        as_stored = "item label type summary target target_with_tuples input_id category seen"
        return cls(
            split=split,
            row=number,
            triples=triples,
            phrases=list(phrases),
            references=row["references"] or [],
            labels=dict(input_.labels),
            supported=supported,
            **{name: row[name] for name in as_stored.split()},
        )

    @property
    def slots(self) -> list[Slot]:
        return [slot for triple in self.triples for slot in triple.slots]

    @property
    def supported_text(self) -> str | None:
        """The part of the summary that the triples support. It may be empty."""
        return None if self.supported is None else " ".join(s.text for s in self.supported)

    @property
    def tags(self) -> list[str]:
        """What to print under the label."""
        seen = {True: "seen", False: "unseen", None: None}[self.seen]
        class_ = self.category or short_name(self.type or UNKNOWN_TYPE, self.labels)
        tags = [shorten(self.item), class_, self.split, seen if self.split == "test" else None]
        return [tag for tag in [*tags, self.input_id] if tag]

    def terms(self, triple: AlignedTriple) -> tuple[str, str, str, str]:
        """A triple as Table 4 writes it: subject, predicate, object and class or datatype."""
        subject, object_ = (
            ITEM if end == self.item else short_name(end, self.labels)
            for end in (triple.subject, triple.object)
        )
        if triple.datatype:
            object_ = f'"{triple.object}"'
        class_ = short_name(triple.type or triple.datatype or UNKNOWN_TYPE, self.labels)
        predicate = short_name(triple.predicate, self.labels)
        if predicate != shorten(triple.predicate):  # a label would run into its object's
            predicate = f"‹{predicate}›"
        return subject, predicate, object_, f"[{class_}]"

    def texts(self) -> dict[str, list[Phrase]]:
        """Table 4's four summaries, the supported text and further references, by title."""
        with_tuples = self._tokens(self.target_with_tuples)
        others = enumerate((text for text in self.references if text != self.summary), 2)
        return {
            "Original": self.phrases,
            **self._supported_texts(),
            "Annotated": spaced(map(self._annotated, with_tuples)),
            "Target with tuples": spaced(with_tuples),
            "Target": spaced(self._tokens(self.target)),
        } | {f"Reference {number}": [Phrase(text)] for number, text in others}

    def as_dict(self) -> dict[str, Any]:
        annotated = plain(self.texts()["Annotated"])
        return asdict(self) | {"annotated": annotated, "supported_text": self.supported_text}

    def _supported_texts(self) -> dict[str, list[Phrase]]:
        if self.supported_text in (None, self.summary):
            return {}
        supported = [
            phrase
            for sentence in self.supported or ()
            for phrase in (Phrase(" "), *located(sentence.text, self._names(sentence.triples)))
        ]
        return {
            "Kept and cut": bracketing_cuts(self.phrases),
            "Supported": supported[1:] or [Phrase("(nothing)")],
        }

    def _names(self, triples: list[int]) -> Iterator[Phrase]:
        """The ways to name the item and these triples' ends."""
        for phrase in self.phrases:
            if not phrase.cut and (phrase.kind == "item" or phrase.triple in triples):
                yield phrase
        for number in triples:
            for slot in self.triples[number - 1].slots:
                yield Phrase(slot.form or "", "copied", slot.entity, number, slot.number)
        yield Phrase(without_bracket(self.label), "item", self.item)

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
        def td(content: str, span: int = 1) -> str:
            return f'<td colspan="{span}" style="text-align:left">{content}</td>'

        def slot_html(slot: Slot) -> str:
            return (Phrase(f"{slot.label} ✓", "copied") if slot.used else Phrase(slot.label)).html()

        width = max((len(triple.slots) for triple in self.triples), default=0) + 1
        rows = [td(f"<b>{escape(self.label)}</b>") + td(escape(" · ".join(self.tags)), width)]
        for triple in self.triples:
            slots = "".join(td(slot_html(slot)) for slot in triple.slots)
            terms = td(escape(" ".join(self.terms(triple))))
            rows.append(td(f"Triple {triple.number}") + terms + slots)
        for heading, text in self.texts().items():
            rows.append(td(heading) + td("".join(phrase.html() for phrase in text), width))
        body = "".join(f"<tr>{row}</tr>" for row in rows)
        # Without these classes a notebook typesets what stands between two dollar signs.
        return f'<table class="tex2jax_ignore mathjax_ignore">{body}</table>'


def short_name(iri: str, labels: Mapping[str, str]) -> str:
    """`dbo:country` for DBpedia's terms, as the paper writes them, and a label for any other."""
    if iri in labels and not iri.startswith((DBR, DBO)):
        return labels[iri]
    short = shorten(iri)
    return title(iri) if short == iri and ":" in iri else short


def aligned_triples(input_: Input, mentions: list[dict[str, Any]]) -> Iterator[AlignedTriple]:
    used = Counter(mention["slot"] for mention in mentions)
    named = {mention["triple"] for mention in mentions}
    slots: dict[int, list[Slot]] = {number: [] for number in range(1, len(input_.triples) + 1)}
    for number, form in enumerate(input_.slots, 1):
        slot = input_.slot(number)
        triple = input_.triples[slot.triple - 1]
        entity = None if triple.datatype and slot.term == triple.object else slot.term
        slots[slot.triple].append(Slot(number, form, entity, used[number]))
    for number, triple in enumerate(input_.triples, 1):
        yield AlignedTriple(number, *triple[:4], triple.type, slots[number], number in named)


def _supported_sentence(stored: dict[str, Any]) -> SupportedSentence:
    kept = [(span["start"], span["end"]) for span in stored["kept"]]
    return SupportedSentence(stored["text"], stored["triples"], kept)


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
