"""Which phrases can share a sentence, and where each then stands."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pipeline.english import frames, kinds
from pipeline.english.facts import Fact
from pipeline.english.frames import Frame
from pipeline.english.subject import Subject
from pipeline.english.values import CONTINENT

MOST_PHRASES, MOST_VALUES = 3, 7
"""In one sentence, not counting brackets and the words before the class's noun."""


class Phrase(NamedTuple):
    fact: Fact
    frame: Frame
    is_reduced: bool = False
    """Whether it follows the class's noun with no verb: "a film directed by"."""


class Sentence(NamedTuple):
    phrases: Sequence[Phrase]
    opens: bool = False
    """Whether it is a text's first, which names the subject and says what kind of thing it is."""

    def triples(self, subject: Subject) -> list[int]:
        """Those that it states, from 1."""
        nouns = subject.nouns if self.opens else ()
        own = [number for noun in nouns for number in noun.triples]
        own += () if self.opens else subject.gender
        return sorted(own + [number for phrase in self.phrases for number in phrase.fact.triples])


def arrange(subject: Subject, groups: Iterable[Sequence[Phrase]], opens: bool) -> list[Sentence]:
    """A sentence for each group. A phrase that has no place in its own goes on to the next."""
    sentences: list[Sentence] = []
    waiting, left = list(groups), list[Phrase]()
    while waiting or left:
        phrases = [*left, *(waiting.pop(0) if waiting else ())]
        if waiting:  # "played as a pitcher" joins "played for" in the sentence before
            verbs = {phrase.frame.verb for phrase in phrases} - {()}
            phrases += [phrase for phrase in waiting[0] if phrase.frame.verb in verbs]
            waiting[0] = [phrase for phrase in waiting[0] if phrase.frame.verb not in verbs]
        is_first = opens and not sentences
        has_noun = is_first and bool(subject.nouns)
        own = _opening(subject, phrases) if has_noun else _clauses(subject, phrases)
        placed = {phrase.fact for phrase in own}
        left = [phrase for phrase in phrases if phrase.fact not in placed]
        sentences += [Sentence(own, is_first)] if own or has_noun else []
    return sentences


def _opening(subject: Subject, phrases: list[Phrase]) -> list[Phrase]:
    """Brackets and modifiers; then reduced phrases, a relative clause, or for a person both."""
    if any(phrase.frame.role == frames.ASIDE for phrase in phrases):
        phrases = list(map(_in_brackets, phrases))  # not "(born 1878) was a poet who died in 1963"
    before = {
        p.frame: p for p in reversed(phrases) if p.frame.role in (frames.ASIDE, frames.MODIFIER)
    }
    rest = [p for p in phrases if p.frame.role in (frames.PHRASE, frames.VERB)]
    # A bare preposition goes first: after "directed by Roe", "in Ohio" would be about Roe.
    bare = [phrase for phrase in rest if phrase.frame.is_bare]
    is_nested = len(bare) == 2 and all(phrase.frame.reduced == ("in",) for phrase in bare)
    # Only places follow each other: "in the Alps, in Tyrol, Austria".
    reduced = sorted(bare, key=_extent) if is_nested else bare[:1]
    reduced += [p for p in rest if p.frame.reduced and not p.frame.is_bare]
    if sum(not phrase.frame.is_bare for phrase in reduced) > 1:  # not "built by Roe and with a"
        reduced = [p for p in reduced if p.frame.reduced[0] != "with"]
    verbs = [p for p in rest if p not in reduced and p.frame.is_clause]
    if subject.sort == kinds.PERSON and verbs:
        # "Who" may follow a place, but after "trained by Roe" it would mean Roe.
        reduced = [p for p in reduced if p.frame.is_chain][:1]
        verbs = [p for p in rest if p not in reduced and p.frame.is_clause]
    elif reduced:
        verbs = []
    after = [Phrase(fact, frame, True) for fact, frame, _ in reduced] + verbs
    return [*before.values(), *_within_limits(after)]


def _extent(phrase: Phrase) -> tuple[bool, bool]:
    return phrase.fact.values[0].shape.level == CONTINENT, phrase.frame.is_chain


def _in_brackets(phrase: Phrase) -> Phrase:
    aside = next((frame for frame in phrase.fact.frames if frame.role == frames.ASIDE), None)
    return Phrase(phrase.fact, aside) if aside else phrase


def _clauses(subject: Subject, phrases: list[Phrase]) -> list[Phrase]:
    """Verb phrases that share the subject, then at most one clause with a subject of its own."""
    own: list[Phrase] = []
    for fact, frame, _ in _within_limits(phrases):
        frame = frame if frame.is_clause else fact.clause
        if frame.role == frames.POSSESSIVE:
            has_room = not own or (len(own) == 1 and subject.possessive in ("its", "his", "her"))
        else:
            has_room = not own or own[-1].frame.role == frames.VERB
        if not has_room:
            break
        own.append(Phrase(fact, frame))
    return own


def _within_limits(phrases: list[Phrase]) -> list[Phrase]:
    values = 0
    for count, phrase in enumerate(phrases):
        values += min(len(phrase.fact.values), 2 if phrase.frame.is_chain else 99)
        if count == MOST_PHRASES or (count and values > MOST_VALUES):
            return phrases[:count]
    return phrases
