"""What an input lets a text say: the names of its nodes, and all the words that it holds."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate

from pipeline.format import literals
from pipeline.format.input import Input
from pipeline.format.slots import Entity, InputTriple, Lexicon, label_forms
from pipeline.names import spelt_out, title, without_bracket

WORD = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?(?:st|nd|rd|th|s)?(?!\w)|\d+\.\d+|[^\W_]+")
_SPLIT_NUMBER = re.compile(r"(?<=\d) (\.(?= \d)|,(?= \d{3}\b)) ")
_NUMBER = re.compile(r"0*([\d,]*\d(?:\.\d*[1-9])?)(?:\.?0*)(?:st|nd|rd|th)?")
_ACCENT = re.compile("[\u0300-\u036f]")

Span = tuple[int, int]


def unaccented(text: str) -> str:
    """The text without accents, and with numbers that a tokeniser has split made whole."""
    return _SPLIT_NUMBER.sub(r"\1", _ACCENT.sub("", unicodedata.normalize("NFKD", text)))


@lru_cache(maxsize=1 << 17)
def fold(word: str) -> str:
    """One spelling for a word in any case, and for "1,530", "1530.0" and "1530th"."""
    number = _NUMBER.fullmatch(word)
    return number[1].replace(",", "") if number else word.casefold()


@lru_cache(maxsize=1 << 17)
def folded_words(text: str) -> tuple[str, ...]:
    return tuple(map(fold, WORD.findall(unaccented(text))))


class Wording:
    """A text in which to look for names, whatever their case, spacing and punctuation."""

    def __init__(self, text: str) -> None:
        self.text = unaccented(text)
        self.words = list(map(fold, WORD.findall(self.text)))
        self._letters = "".join(self.words)
        self._breaks = {0, *accumulate(map(len, self.words))}

    def find(self, names: frozenset[str]) -> list[Span]:
        """The spans of `names`, as whole words. A name is its folded words, run together."""
        spans = []
        for name in names:
            start = -1
            while (start := self._letters.find(name, start + 1)) >= 0:
                if start in self._breaks and start + len(name) in self._breaks:
                    spans.append((start, start + len(name)))
        return spans


@dataclass(frozen=True)
class Evidence:
    item: str
    triples: Sequence[InputTriple]
    names: dict[str, frozenset[str]]
    """For the item and each end of a triple, its forms as `Wording.find` takes them."""
    words: frozenset[str]
    """The folded words of all forms, titles, classes and predicates."""
    slots: dict[str, list[str | None]]
    """The slots of each entity that has some, in the order of their rank."""

    @classmethod
    def of(cls, source: Input, lexicon: Lexicon) -> "Evidence":
        """From an input alone. Its reference text plays no part."""
        item, label = source.item, source.label
        forms = {item: {label, without_bracket(label), *_entity_forms(source, item, lexicon)}}
        kinds = [source.type, source.category]
        for triple in source.triples:
            for end, datatype in ((triple.subject, None), (triple.object, triple.datatype)):
                known = (
                    _literal_forms(end, datatype)
                    if datatype
                    else _entity_forms(source, end, lexicon)
                )
                forms.setdefault(end, set()).update(known)
            kinds += [triple.predicate, triple.type]
        slots: dict[str, list[str | None]] = {}
        owners: dict[str, int] = {}
        for slot in map(source.slot, range(1, len(source.slots) + 1)):
            triple = source.triples[slot.triple - 1]
            forms[slot.term].update([slot.form] if slot.form else [])
            is_literal = triple.datatype and slot.term == triple.object
            if not is_literal and owners.setdefault(slot.term, slot.triple) == slot.triple:
                slots.setdefault(slot.term, []).append(slot.form or None)
        names = {
            term: frozenset("".join(folded_words(form)) for form in some) - {""}
            for term, some in forms.items()
        }
        others = {spelt_out(source.label_of(iri)) for iri in kinds if iri}
        words = frozenset().union(*map(folded_words, others.union(*forms.values())))
        return cls(item, source.triples, names, words, slots)

    def named_in(self, text: Wording) -> set[str]:
        """The nodes that the text names. "Lima" in the item's name "Lima Airport" is no mention."""
        item = text.find(self.names[self.item])
        return {
            term
            for term, names in self.names.items()
            for start, end in text.find(names)
            if term == self.item
            or not any(
                left <= start and end <= right and right - left > end - start
                for left, right in item
            )
        }

    def holds(self, phrase: list[str]) -> bool:
        """Whether folded words lie within one name, as "AS Roma" does in "A.S. Roma Youth"."""
        letters = "".join(phrase)
        return any(letters in name for names in self.names.values() for name in names)


def _entity_forms(source: Input, iri: str, lexicon: Lexicon) -> list[str]:
    return [*_label_forms(iri, source.labels.get(iri)), *lexicon.forms.get(iri, ())]


@lru_cache(maxsize=1 << 16)
def _label_forms(iri: str, label: str | None) -> list[str]:
    forms = label_forms(iri, Entity(label))
    return [label or title(iri), *forms] if forms else []


def _literal_forms(literal: str, datatype: str) -> list[str]:
    forms = literals.read(literal, datatype).forms.values()
    # A unit or a gloss in brackets, as in "9.8 (kilograms)", may be said in other words.
    return [literal, without_bracket(literal), *forms]
