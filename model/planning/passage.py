"""Sentences that may be printed, and the ones that `plain` writes when no others may."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from model.system import Generation, Word
from pipeline.english import frames
from pipeline.english.facts import Description, Fact
from pipeline.english.lists import Piece
from pipeline.english.realise import realise
from pipeline.english.relations import is_listed
from pipeline.english.sentences import Phrase, Sentence, arrange
from pipeline.english.subject import Subject
from pipeline.format.input import Input
from pipeline.format.tokens import detokenise
from pipeline.languages import has_latin_script
from pipeline.names import spelt_out, without_bracket

_PLACES = (("in",), ("from",))

Step = tuple[float, dict[int, float]]
"""A network's p_gen at one token, and its attention by the triple's number."""
Steps = Mapping[Fact | None, tuple[Step, Step]]
"""In a trace, the steps at which each fact was copied and its frame was chosen."""


class Passage(NamedTuple):
    """One sentence."""

    words: list[Word]
    said: frozenset[int]
    """The input's triples that it states, from 1."""
    is_plain: bool = False


def generation_of(passages: Sequence[Passage], language: str) -> Generation:
    words = [word for passage in passages for word in passage.words]
    said = sorted(frozenset().union(*(passage.said for passage in passages)))
    fallbacks = sum(passage.is_plain for passage in passages)
    text = detokenise((word.text for word in words), language)
    return Generation(text, words, said, len(passages), fallbacks)


def passage_of(source: Input, subject: Subject, sentence: Sentence, steps: Steps) -> Passage:
    words = [_word(source, piece, steps) for piece in realise(subject, sentence)]
    return Passage(words, frozenset(sentence.triples(subject)))


def plain_passages(
    source: Input, description: Description, opens: bool, language: str
) -> list[Passage]:
    """The description's facts in their plainest frames. With `opens`, it introduces its subject."""
    subject, facts = description
    if language != "en":
        return _listing(source, facts, language)
    if facts and [noun.text for noun in subject.nouns] == ["person"]:
        subject = subject._replace(nouns=())  # its facts show as much
    groups: list[list[Phrase]] = [[]] if opens and subject.nouns else []
    facts = sorted(facts, key=lambda fact: fact.relation.rank)
    if opens and not groups:  # "Elm lies in Ohio" opens better than "The mayor of Elm is Roe"
        facts.sort(key=lambda fact: fact.clause.role == frames.POSSESSIVE)
    for fact in facts:
        phrase = Phrase(fact, fact.clause)
        if groups and _joins(groups[-1], phrase):
            groups[-1].append(phrase)
        else:
            groups.append([phrase])
    passages = (passage_of(source, subject, each, {}) for each in arrange(subject, groups, opens))
    return [Passage(words, said, is_plain=True) for words, said, _ in passages]


def _joins(group: list[Phrase], phrase: Phrase) -> bool:
    """Whether two short clauses start alike, or a place can follow the class: "a town in Ohio"."""
    words = phrase.frame.before
    if not group:
        return words[0] == "be" and words[1:] in _PLACES
    other = group[0]
    is_short = len(group) == 1 and len(other.fact.values) + len(phrase.fact.values) <= 3
    is_alike = other.frame.before[0] == words[0] and other.frame.before[1:] not in _PLACES
    return is_short and is_alike


def _listing(source: Input, facts: Iterable[Fact], language: str) -> list[Passage]:
    """`Name, label: value.` in the graph's own words, since our frames are English."""
    passages: list[Passage] = []
    previous = ""
    for number in sorted({number for fact in facts for number in fact.triples}):
        triple, slot = source.triples[number - 1], source.slot_number(number)
        literal = source.slots[slot - 1] or triple.object
        value = literal if triple.datatype else source.label_of(triple.object)
        owner = without_bracket(source.label_of(triple.subject))
        label = spelt_out(source.label_of(triple.predicate))
        if triple.predicate not in source.labels and _is_english(label, language):
            words = [Word(owner, owner)]
        elif triple.subject == previous:
            words = [Word(label, label[0].upper() + label[1:], None, number)]
        else:
            words = [Word(owner, owner), Word(",", ","), Word(label, label, None, number)]
        words += [Word(":", ":"), Word(value, value, slot, number), Word(".", ".")]
        passages.append(Passage(words, frozenset([number]), True))
        previous = triple.subject
    return passages


def _is_english(label: str, language: str) -> bool:
    """Whether the words of a predicate's IRI are plainly not the language's."""
    return is_listed(label) or (label.isascii() and not has_latin_script(language))


def _word(source: Input, piece: Piece, steps: Steps) -> Word:
    """A value links to its triple and one of its slots. A frame links to its triple alone."""
    text, fact, value = piece
    word = Word(text, text, None, fact.values[0].triples[0]) if fact else Word(text, text)
    if value and value.triples:
        number, own = value.triples[0], source.slots_of(value.triples[0])
        rank = own.index(text) if text in own else 0
        word = Word(text, text, source.slot_number(number, rank), number)
    if fact not in steps:
        return word
    p_gen, weights = steps[fact][not value]
    attention = [weights.get(number, 0.0) for number in range(1, len(source.triples) + 1)]
    return replace(word, p_gen=p_gen, attention=attention)
