"""A written text as words, in which each name is linked to its triple."""

import re
from collections.abc import Collection
from itertools import takewhile
from typing import NamedTuple

from model.inputs.triple_labels import labels_of
from model.system import Word
from model.systems.pretrained.mending import mended
from pipeline.english import kinds
from pipeline.english.facts import describe
from pipeline.format.input import Input
from pipeline.names import without_bracket
from pipeline.text.phrases import FUNCTION_WORDS

_BEFORE_WORD = r"(?<![^\s\"(])"
_AFTER_WORD = r"(?=['’]s\b|[.,;:!?]*(?:\s(?![-–] )|[\"()]|$))"
# An abbreviation keeps its full stop, so that a full stop by itself ends a sentence.
_WORD = (
    r"(?:[A-Za-z]\.){2,}|(?:[A-Z]|St|Mt|Dr|Mr|Mrs|Ms|No|Jr|Sr)\.(?= )|[\w.]+\.(?=[,;)]| [a-z])"
    rf"|['’]s\b|[^\s\"()](?:[^\s\"()]| [-–] )*?{_AFTER_WORD}|\S"
)


class Name(NamedTuple):
    term: str
    slot: int | None = None
    triple: int | None = None


class WordSplitter:
    def __init__(self, source: Input) -> None:
        self.source = source
        self.names: dict[str, Name] = {}
        self.labels = {source.item: without_bracket(source.label)}
        for slot in source.filled_slots():
            triple = source.triples[slot.triple - 1]
            label = labels_of(triple, source)[0 if slot.term != triple.object else 2]
            self.labels.setdefault(slot.term, without_bracket(label))
            for name in (slot.form, label, without_bracket(label)):
                self.names.setdefault(name, Name(slot.term, slot.number, slot.triple))
        self.names |= dict.fromkeys(
            (source.label, without_bracket(source.label)), Name(source.item)
        )
        names = "|".join(map(re.escape, sorted(filter(None, self.names), key=len, reverse=True)))
        self.pattern = re.compile(f"{_BEFORE_WORD}(?:{names or '(?!)'}){_AFTER_WORD}|{_WORD}")

    def words(self, text: str, guesses: Collection[str]) -> list[Word]:
        """A pronoun among `guesses`, which would guess a gender, gives way to the surname."""
        found = self.pattern.findall(text)
        named = {self.names[token].term for token in found if token in self.names}
        missing = [label for term, label in self.labels.items() if term not in named]
        found = mended(found, missing, self.names)
        tokens: list[str] = []
        for place, token in enumerate(found):
            after, is_name = found[place + 1 :], token in self.names
            opens = token.istitle() and token.lower() in FUNCTION_WORDS and not is_name
            if opens and tokens and tokens[-1].endswith(".") and tokens[-1] != ".":
                tokens.append(".")  # the abbreviation before it also ended a sentence
            if token.lower() in guesses and not is_name and (name := self._referent(tokens, after)):
                has_noun = after and after[0][0].isalnum() and after[0] not in FUNCTION_WORDS
                owns = token.lower() == "his" or (token.lower() == "her" and has_noun)
                tokens += [name, "'s"] if owns else [name]
            else:
                tokens.append(token)
        return [Word(token, token, *self.names.get(token, Name(""))[1:]) for token in tokens]

    def term_of(self, token: str) -> str | None:
        return self.names[token].term if token in self.names else None

    def _referent(self, before: list[str], after: list[str]) -> str | None:
        """Who has been named, and shares a triple with what is named next. None, if in doubt."""
        source = self.source
        named = {self.names[token].term for token in before if token in self.names} | {source.item}
        clause = takewhile(lambda token: token != ".", after)
        following = next((self.names[token].term for token in clause if token in self.names), None)
        linked = {t.subject for t in source.triples if following in (t.object, None)}
        linked |= {t.object for t in source.triples if t.subject == following and not t.datatype}
        fitting = [term for term in named & linked if term != following]
        if fitting[1:]:
            fitting = [t for t in fitting if describe(source, t).subject.sort == kinds.PERSON]
        if len(fitting) != 1:
            return None
        subject = describe(source, fitting[0]).subject
        bearers = [term for term, name in self.labels.items() if subject.pronoun in name.split()]
        is_surname = subject.sort == kinds.PERSON and bearers == fitting
        return subject.pronoun if is_surname else without_bracket(source.label_of(fitting[0]))
