"""What an input lets a text say: the names of its nodes, and all the words that it holds."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from typing import Any

from pipeline.format import literals
from pipeline.format.slots import Entity, InputTriple, Lexicon, label_forms
from pipeline.names import spelt_out, title, without_bracket

WORD = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?(?:st|nd|rd|th|s)?(?!\w)|[^\W_]+")
_SPLIT_NUMBER = re.compile(r"(?<=\d) (\.(?= \d)|,(?= \d{3}\b)) ")
_NUMBER = re.compile(r"0*([\d,]*\d(?:\.\d*[1-9])?)(?:\.?0*)(?:st|nd|rd|th)?")
_ACCENT = re.compile("[\u0300-\u036f]")

Span = tuple[int, int]


def plain(text: str) -> str:
    """The text without accents, and with numbers that a tokeniser has split made whole."""
    return _SPLIT_NUMBER.sub(r"\1", _ACCENT.sub("", unicodedata.normalize("NFKD", text)))


@lru_cache(maxsize=1 << 17)
def fold(word: str) -> str:
    """One spelling for a word in any case, and for "1,530", "1530.0" and "1530th"."""
    number = _NUMBER.fullmatch(word)
    return number[1].replace(",", "") if number else word.casefold()


@lru_cache(maxsize=1 << 17)
def folded_words(text: str) -> tuple[str, ...]:
    return tuple(map(fold, WORD.findall(plain(text))))


class Wording:
    """A text in which to look for names, whatever their case, spacing and punctuation."""

    def __init__(self, text: str) -> None:
        self.text = plain(text)
        self.words = list(map(fold, WORD.findall(self.text)))
        self._letters = "".join(self.words)
        self._breaks = {0, *accumulate(map(len, self.words))}

    def find(self, names: frozenset[str]) -> list[Span]:
        """Where any of `names`, each folded words run together, stands as whole words."""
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
    triples: list[InputTriple]
    names: dict[str, frozenset[str]]
    """For the item and each end of a triple, its forms as `Wording.find` takes them."""
    words: frozenset[str]
    """The folded words of all forms, titles, classes and predicates."""
    slots: dict[str, list[str | None]]
    """The slots of each entity that has some, in the order of their rank."""

    @classmethod
    def of(cls, row: dict[str, Any], lexicon: Lexicon) -> "Evidence":
        """From a corpus row's input columns. Its reference text plays no part."""
        triples = [InputTriple(**triple) for triple in row["triples"]]
        item, label = row["item"], row["label"]
        forms = {item: {label, without_bracket(label), *_entity_forms(item, lexicon)}}
        slots: dict[str, list[str | None]] = {}
        others = {_class_words(row["type"]), _class_words(row["category"])}
        for index, triple in enumerate(triples):
            for end, datatype in ((triple.subject, None), (triple.object, triple.datatype)):
                known = _literal_forms(end, datatype) if datatype else _entity_forms(end, lexicon)
                forms.setdefault(end, set()).update(known)
            own: dict[str, list[str | None]] = {}
            for rank, form in enumerate(row["slots"][index * lexicon.q : (index + 1) * lexicon.q]):
                term = triple.term(rank)
                if not (triple.datatype and term == triple.object):
                    own.setdefault(term, []).append(form)
                    forms[term].update([form] if form else [])
            slots = own | slots
            others |= {_class_words(triple.predicate), _class_words(triple.type)}
        names = {
            term: frozenset("".join(folded_words(form)) for form in some) - {""}
            for term, some in forms.items()
        }
        words = frozenset().union(*map(folded_words, others.union(*forms.values())))
        return cls(item, triples, names, words, slots)

    def holds(self, phrase: list[str]) -> bool:
        """Whether folded words lie within one name, as "AS Roma" does in "A.S. Roma Youth"."""
        letters = "".join(phrase)
        return any(letters in name for names in self.names.values() for name in names)


def _entity_forms(iri: str, lexicon: Lexicon) -> list[str]:
    return [*_title_forms(iri), *lexicon.forms.get(iri, ())]


@lru_cache(maxsize=1 << 16)
def _title_forms(iri: str) -> list[str]:
    forms = label_forms(iri, Entity())
    return [title(iri), *forms] if forms else []


def _literal_forms(literal: str, datatype: str) -> list[str]:
    forms = literals.read(literal, datatype).forms.values()
    # A unit or a gloss in brackets, as in "9.8 (kilograms)", may be said in other words.
    return [literal, without_bracket(literal), *forms]


@lru_cache(maxsize=1 << 12)
def _class_words(iri: str | None) -> str:
    return spelt_out(title(iri or ""))
