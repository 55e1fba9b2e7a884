"""An input as the challenge's systems see it: named terms, and the properties between them."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import pyarrow as pa

from model.inputs.streams import evenly_spread
from model.system import Word
from pipeline.format.corpus import CorpusFolder
from pipeline.format.input import INPUT_COLUMNS, Input
from pipeline.names import spelt_out, without_bracket

TRAINING_COLUMNS = (*INPUT_COLUMNS, "summary", "mentions")

_TOKEN = re.compile(r"(?:[A-Z]\.){2,}|['’]s\b|\w+(?:[.,]\d+)*|\S")


class Fact(NamedTuple):
    subject: str
    property: str
    """In lower-case words, such as `birth place`."""
    object: str


class Mention(NamedTuple):
    term: str
    text: str


class Facts:
    """A corpus row. Only a row with the TRAINING_COLUMNS has a text."""

    def __init__(self, row: Mapping[str, Any]) -> None:
        self.row, self.input = row, Input.of(row)
        label_of = self.input.label_of
        self.category = self.input.category or self.input.type or ""
        self.triples = [
            Fact(t.subject, spelt_out(label_of(t.predicate)).lower(), t.object)
            for t in self.input.triples
        ]
        self.literals = {t.object for t in self.input.triples if t.datatype}
        forms = {slot.term: slot.form for slot in reversed(list(self.input.filled_slots()))}
        self.names = {
            term: forms.get(term, term)
            if term in self.literals
            else without_bracket(label_of(term))
            for term in terms_of(self.triples)
        }
        """What to call each entity and literal, in the order of the triples."""

    @classmethod
    def all_of(cls, rows: pa.Table) -> list["Facts"]:
        return list(map(cls, rows.to_pylist()))

    @property
    def references(self) -> list[str]:
        return self.row.get("references") or [self.row["summary"]]

    def text(self) -> list[str | Mention]:
        """The text's words, and the phrases that the corpus found to be most like each term."""
        summary, at = self.row["summary"], 0
        pieces: list[str | Mention] = []
        for mention in self.row["mentions"]:
            if mention["entity"] in self.names and mention["start"] >= at:
                pieces += tokenise(summary[at : mention["start"]])
                at = mention["end"]
                pieces.append(Mention(mention["entity"], summary[mention["start"] : at]))
        pieces += tokenise(summary[at:])
        return [
            piece.lower() if opens and isinstance(piece, str) and piece.istitle() else piece
            for piece, opens in zip(pieces, _sentence_starts(pieces), strict=True)
        ]

    def tokens(self) -> list[str]:
        """The text's words, with no capital that only a sentence's start has caused."""
        return [w for p in self.text() for w in ([p] if isinstance(p, str) else tokenise(p.text))]

    def template(self, slots: Mapping[str, str]) -> list[str]:
        """The text with each term's slot in place of its mentions."""
        return [p if isinstance(p, str) else slots[p.term] for p in self.text()]

    def word(self, token: str, term: str, text: str | None = None) -> Word:
        """A mention of `term`, which counts as saying the first triple that leads to it."""
        numbers = (n for n, fact in enumerate(self.triples, 1) if fact.object == term)
        return Word(token, text or self.names[term], triple=next(numbers, None))

    def fill(self, tokens: Iterable[str], slots: Mapping[str, str]) -> list[Word]:
        """The inverse of `template`."""
        terms = {slot: term for term, slot in slots.items()}
        return capitalised([self.word(t, terms[t]) if t in terms else Word(t, t) for t in tokens])

    def words(self, tokens: Sequence[str]) -> list[Word]:
        """Tokens that hold no slots. A run of them that spells a name becomes a mention."""
        names = {(*tokenise(name.lower()),): term for term, name in self.names.items()}
        longest_first = sorted(filter(None, names), key=len, reverse=True)
        folded, words, at = tuple(token.lower() for token in tokens), [], 0
        while at < len(tokens):
            name = next((n for n in longest_first if folded[at : at + len(n)] == n), ())
            token = " ".join(tokens[at : at + max(len(name), 1)])
            words.append(self.word(token, names[name]) if name else Word(token, token))
            at += max(len(name), 1)
        return capitalised(words)


def validation_rows(corpus: CorpusFolder, most: int) -> pa.Table:
    """Rows from all over the validation split, with their references. A tiny corpus may lack it."""
    split = "validation" if corpus.manifest.splits.get("validation") else "train"
    return pa.concat_tables(evenly_spread(corpus, split, [*TRAINING_COLUMNS, "references"], most))


def tokenise(text: str) -> list[str]:
    return _TOKEN.findall(text)


def terms_of(triples: Iterable[Fact]) -> list[str]:
    """The subjects and objects, each once, in order."""
    return list(dict.fromkeys(term for fact in triples for term in (fact.subject, fact.object)))


def pattern(triples: Sequence[Fact]) -> str:
    """The properties in order, and how they share their terms, which `terms_of` numbers."""
    terms = terms_of(triples)
    return "|".join(f"{terms.index(s)} {name} {terms.index(o)}" for s, name, o in triples)


def capitalised(words: list[Word]) -> list[Word]:
    """The words with a capital at the start of each sentence, but for a name such as "eBay"."""
    starts = _sentence_starts([word.text for word in words])
    return [
        replace(word, text=word.text[:1].upper() + word.text[1:])
        if opens and not word.text[1:2].isupper()
        else word
        for word, opens in zip(words, starts, strict=True)
    ]


def _sentence_starts(pieces: list[Any]) -> Iterator[bool]:
    return (not at or pieces[at - 1] == "." for at in range(len(pieces)))
