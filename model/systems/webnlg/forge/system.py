"""Order the triples, merge those that share a predicate, and fuse shared arguments into clauses."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from model.system import Word
from model.systems.webnlg.counted import CountedSystem
from model.systems.webnlg.facts import Facts, Mention, capitalised, tokenise
from model.systems.webnlg.forge.frames import PREPOSITIONS, Frame, frame_of, key, templates
from pipeline.english import kinds
from pipeline.format.corpus import CorpusFolder

_DAY = re.compile(r"\d{4}-\d\d-\d\d|\b\d\d?(st|nd|rd|th)?\b.*\d{4}")

Piece = str | Mention


class Forge(CountedSystem):
    reads_any_predicate = True

    def learn(self, examples: list[Facts], corpus: CorpusFolder) -> dict[str, Any]:
        """Its lexicon of the names that take an article. The rules need no training."""
        votes: Counter[str] = Counter()
        for text in map(Facts.text, examples):
            for before, piece in zip(["", *text], text, strict=False):
                if isinstance(piece, Mention):
                    votes[piece.term] += 1 if before == "the" else -1
        return {"definite": {term: count for term, count in votes.items() if count > 0}}

    def write(self, facts: Facts, beam: int) -> list[Word]:
        pieces = _Planner(facts).text()
        words = []
        for before, piece in zip([".", *pieces], pieces, strict=False):
            if isinstance(piece, str):
                words.append(Word(piece, piece))
                continue
            takes_article = (
                piece.term in self.learnt["definite"] and piece.text[:4].lower() != "the "
            )
            if takes_article and before in (".", ",", "and", "is", *PREPOSITIONS):
                words.append(Word("the", "the"))
            words.append(facts.word(piece.text, piece.term))
        return capitalised(words)


@dataclass
class Clause:
    """All that one predicate says of a subject."""

    frame: Frame
    arguments: dict[str, list[str]] = field(default_factory=dict)
    """The objects that fill each complement."""


def _people_by_class(facts: Facts) -> set[str]:
    given = facts.input
    classes = {t.term(0): t.type for t in given.triples} | {given.item: given.type}
    return {
        term
        for term, iri in classes.items()
        if iri and kinds.sort_of(kinds.class_noun(given.label_of(iri))) == kinds.PERSON
    }


class _Planner:
    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        self.people = _people_by_class(facts)
        self.things: set[str] = set()
        clauses: dict[str, dict[tuple[str, str], Clause]] = {}
        for subject, name, object_ in dict.fromkeys(facts.triples):
            frame = frame_of(name)
            clause = clauses.setdefault(subject, {}).setdefault(frame[:2], Clause(frame))
            clause.arguments.setdefault(frame.complement, []).append(object_)
            self.people |= {
                term for term, mark in ((subject, "<"), (object_, ">")) if mark in frame.people
            }
            self.things |= {subject} if key(name) in templates() else set()
        objects = {fact.object for fact in facts.triples}
        order = sorted(clauses, key=lambda subject: (subject in objects, -len(clauses[subject])))
        self.unsaid = {
            subject: sorted(clauses[subject].values(), key=lambda c: c.frame.form == "noun")
            for subject in order
        }

    def text(self) -> list[Piece]:
        pieces: list[Piece] = []
        for subject, clauses in self.unsaid.items():
            given = False
            while clauses:
                sentence = self._sentence(subject, clauses, given)
                relative = self._relative(sentence[-1], subject)
                pieces += [*sentence, *relative, "."]
                given = not relative  # the relative clause's subject would compete for a pronoun
        return pieces

    def _sentence(self, subject: str, clauses: list[Clause], given: bool) -> list[Piece]:
        """It takes one or two clauses. Only a thing gets a pronoun: no gender is known."""
        pronoun = given and subject in self.things - self.people
        name: list[Piece] = ["it" if pronoun else self._mention(subject)]
        first = clauses.pop(0)
        if first.frame.form == "noun":
            noun, rest = self._nominal(first)
            said = ["its", *noun, *rest] if pronoun else ["the", *noun, "of", *name, *rest]
            if clauses:
                noun, rest = self._nominal(clauses.pop(0))
                said += ["and", "the", *noun, *rest]
            return said
        if not clauses or clauses[0].frame.form == "noun":
            return [*name, *self._verbal(first)]
        one, two = self._verbal(first), self._verbal(clauses.pop(0))
        if first.frame.is_passive and not pronoun:
            return [*name, ",", *one[1:], ",", *two]  # a participle
        return [*name, *one, "and", *two]

    def _relative(self, last: Piece, subject: str) -> list[Piece]:
        """A clause about the entity that a sentence ends with."""
        if isinstance(last, str) or last.term == subject or not self.unsaid.get(last.term):
            return []
        clause = self.unsaid[last.term].pop(0)
        if clause.frame.form == "noun":
            noun, rest = self._nominal(clause)
            return [",", "whose", *noun, *rest]
        return [",", "who" if last.term in self.people else "which", *self._verbal(clause)]

    def _nominal(self, clause: Clause) -> tuple[list[str], list[Piece]]:
        [objects] = clause.arguments.values()
        is_list = objects[0] in self.facts.literals and " and " in objects[0]
        plural = len(objects) > 1 or is_list
        return clause.frame.noun(plural), ["are" if plural else "is", *self._list(objects)]

    def _verbal(self, clause: Clause) -> list[Piece]:
        """Unlike prepositional phrases stand side by side; other complements are coordinated."""
        pieces: list[Piece] = [*clause.frame.verb()]
        for number, (complement, objects) in enumerate(clause.arguments.items()):
            words = tokenise(complement)
            if number and (clause.frame.head in ("be", "have") or words[0] not in PREPOSITIONS):
                pieces.append("and")
            when = "on" if _DAY.search(self.facts.names[objects[0]]) else "in"
            for word in words:
                pieces += self._list(objects) if word == "_" else [when if word == "@" else word]
        return pieces

    def _list(self, terms: list[str]) -> list[Piece]:
        *others, last = map(self._mention, dict.fromkeys(terms))
        listed: list[Piece] = [piece for other in others for piece in (",", other)]
        return [*listed[1:], "and", last] if others else [last]

    def _mention(self, term: str) -> Mention:
        return Mention(term, self.facts.names[term])
