"""Referring expressions: finding them in a text, and choosing one for each slot of a template."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, cast

from model.system import Word
from model.systems.webnlg.facts import Facts, Mention, capitalised
from pipeline.text.phrases import FUNCTION_WORDS

POSSESSIVES = {"he": "his", "she": "her", "it": "its", "they": "their"}
_PRONOUNS = {possessive: pronoun for pronoun, possessive in POSSESSIVES.items()}
_DETERMINERS = {"the": "description", "this": "demonstrative"}
_ARTICLES = ("the", "a", "an")
_VERBS = ("is", "was", "has")


class Reference(NamedTuple):
    term: str
    text: str
    form: str
    """`name`, `pronoun`, `description` or `demonstrative`."""


class Slot(NamedTuple):
    """A place in a template for a reference to `term`."""

    term: str
    token: str


def delexicalise(facts: Facts) -> list[str | Reference]:
    """The text with its references marked. A possessive pronoun leaves an `'s` behind.

    A pronoun, or a description such as "the dish" that opens a sentence, is taken to mean the last
    subject of a triple that opened a sentence.
    """
    subjects, topic = {fact.subject for fact in facts.triples}, facts.input.item
    properties = {word for fact in facts.triples for word in fact.property.split()}
    pieces, at = [*facts.text(), "", "", ""], 0
    marked: list[str | Reference] = []
    while piece := pieces[at]:
        following, third = pieces[at + 1 : at + 3]
        opens, length = not marked or marked[-1] == ".", 1
        if piece == "the" and isinstance(following, Mention) and (opens or _ends_phrase(third)):
            piece, length = following._replace(text=f"the {following.text}"), 2
        if isinstance(piece, Mention):
            marked.append(Reference(*piece, "name"))
            topic = piece.term if opens and piece.term in subjects else topic
        elif piece in POSSESSIVES:
            marked.append(Reference(topic, piece, "pronoun"))
        elif piece in _PRONOUNS:
            marked += [Reference(topic, _PRONOUNS[piece], "pronoun"), "'s"]
        elif opens and piece in _DETERMINERS and third in _VERBS and _is_own(following, facts):
            length = 1 if following in properties else 2
            described = Reference(topic, f"{piece} {following}", _DETERMINERS[piece])
            marked.append(piece if length == 1 else described)
        else:
            marked.append(piece)
        at += length
    return marked


@dataclass(frozen=True)
class Referrer:
    forms: dict[str, list[str]]
    """For each situation, the forms from the commonest down."""
    texts: dict[str, str]
    """The commonest text, by term and form. A name has one for a first and for a later mention."""

    @classmethod
    def learn(cls, texts: Iterable[Sequence[str | Reference]]) -> "Referrer":
        forms: dict[str, Counter[str]] = defaultdict(Counter)
        wordings: dict[str, Counter[str]] = defaultdict(Counter)
        for text in texts:
            for at, new, situation in _situations(text):
                if isinstance(reference := text[at], Reference):
                    forms[situation][reference.form] += 1
                    wordings[_key(reference.term, reference.form, new)][reference.text] += 1
        return cls(
            {key: [form for form, _ in counts.most_common()] for key, counts in forms.items()},
            {key: counts.most_common(1)[0][0] for key, counts in wordings.items()},
        )

    def realise(self, template: Sequence[str | Slot], facts: Facts) -> list[Word]:
        """Each slot takes the likeliest form that training has a text for, or else its name."""
        words = [Word(piece, piece) if isinstance(piece, str) else None for piece in template]
        for at, new, situation in _situations(template):
            term, token = cast(Slot, template[at])
            determined = at > 0 and template[at - 1] in _ARTICLES
            # Any other form than a name needs an antecedent that has no competitor.
            free = situation.startswith("topic") and not determined
            forms = [*(self.forms.get(situation, []) if free else []), "name"]
            known = (self.texts.get(_key(term, form, new)) for form in forms)
            text = next(filter(None, known), facts.names[term])
            if text in POSSESSIVES and "'s" in template[at + 1 : at + 2]:
                text, words[at + 1] = POSSESSIVES[text], None
            words[at] = facts.word(token, term, text.removeprefix("the ") if determined else text)
        return capitalised([word for word in words if word])


def _situations(text: Sequence[str | Reference | Slot]) -> Iterator[tuple[int, bool, str]]:
    """For each reference: its place, whether it is its term's first, and what decides its form."""
    given: set[str] = set()
    topic = opener = None
    for at, piece in enumerate(text):
        if piece == ".":
            topic, opener = opener or topic, None
        elif not isinstance(piece, str):
            new = piece.term not in given
            status = "new" if new else "topic" if piece.term == (opener or topic) else "given"
            role = "possessor" if "'s" in text[at + 1 : at + 2] else "other"
            role = "subject" if not at or text[at - 1] in (".", "and") else role
            yield at, new, f"{status} {role} {'within' if opener else 'across'}"
            given.add(piece.term)
            opener = opener or piece.term


def _key(term: str, form: str, new: bool) -> str:
    return f"{'first name' if new and form == 'name' else form}|{term}"


def _ends_phrase(following: str | Mention) -> bool:
    return isinstance(following, str) and (following in FUNCTION_WORDS or not following.isalpha())


def _is_own(noun: str | Mention, facts: Facts) -> bool:
    """Whether a noun may describe the item: it is in its name or its category."""
    return isinstance(noun, str) and noun in f"{facts.input.label} {facts.category}".lower()
