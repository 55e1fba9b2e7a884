"""The facts that a text states in their own frames, and the sentences that say only those.

A phrase is kept if its value is one of the input's and its wording is a frame of that value's
relation. The input then bears it out, whatever stood around it. A value in any other wording is
found too, and gets its relation's plainest frame.
"""

import re
from bisect import bisect_right
from dataclasses import replace
from typing import NamedTuple

from pipeline.english import frames
from pipeline.english.facts import Description, Fact
from pipeline.english.frames import Frame
from pipeline.english.sentences import Phrase, Sentence, arrange
from pipeline.english.values import DATE, PERIOD, Shape, Value
from pipeline.text.phrases import occurrences, without_overlaps

Span = tuple[int, int]

_SENTENCE_END = re.compile(r"[.!?](?<=[a-z\d)\"]{2}.)(?<!\b(?:St|Mt|Ft|Dr|Jr|No).)\"? (?=[A-Z])")
_COPULA = re.compile(r" (?:is|was|are|were) (?:an?|the) ")
_NOUN_END = re.compile(
    r"[.(;]|, (?:and|who|which)| (?:in|of|from|by|at|on|for|who|which|that|with) "
)
# What may stand between a frame's words and the value without changing the claim's subject.
_FILLER = re.compile(
    r"(?: the| an?)?(?: (?:u\.s\. |\w+ )?(?:city|town|village|state|province|district|county|canton"
    r"|region|municipality|suburb) of(?: the)?| (?:\w+ ){0,3}(?:writer|author|novelist|architect))?"
    r"$"
)
_FILLER_ENDS = (" the", " a", " an", " of", "writer", "author", "novelist", "architect")
_NAME_GOES_ON = re.compile(r" (?!I\b)[A-Z][a-z]")
LOOK_BACK = 70


class Mention(NamedTuple):
    start: int
    end: int
    value: Value
    form: str

    @property
    def is_distinctive(self) -> bool:
        """Whether it shows by itself that the text means this value. "4" and "French" do not."""
        return len(self.form) > 3 and (self.form != self.value.adjective)


class Found(NamedTuple):
    """A fact that a text mentions."""

    phrase: Phrase
    """With only the values that the text has."""
    is_framed: bool
    """Whether the text has the phrase's frame. If not, that is the fact's plainest."""
    sentence: int
    spans: list[Span]
    """Of its frame's words and its values."""


def find_facts(text: str, description: Description) -> list[Found]:
    """In the order of the text."""
    name = description.subject.name.removeprefix("the ")
    # "Lima" within the subject's name "Lima Airport" is no mention.
    layout = _Layout(text.replace(name, "X" * len(name), 1))
    mentioned = [(f, some) for f in description.facts if (some := layout.mentions(f))]
    framed = {fact: layout.framed(fact, mentions) for fact, mentions in mentioned}
    found = list(filter(None, framed.values()))
    # A place where somebody was born is not thereby mentioned as the place of death too.
    taken = {end for each in found for _, end in each.spans}
    for fact, mentions in mentioned:
        free = [m for m in mentions if m.end not in taken and m.is_distinctive]
        if free and not framed[fact]:
            found.append(layout.found(Phrase(fact, fact.clause), free, None))
            taken.update(mention.end for mention in free)
    return sorted(found, key=lambda each: each.spans[0])


def sentences_of(
    description: Description, found: list[Found], opens: bool = True
) -> list[Sentence]:
    """The found phrases, grouped as the text groups them."""
    groups: dict[int, list[Phrase]] = {0: []} if opens else {}
    for each in found:
        groups.setdefault(each.sentence, []).append(each.phrase)
    return arrange(description.subject, groups.values(), opens)


def noun_spans(text: str, description: Description) -> list[Span]:
    """Where the text names its subject, and says what the input says that it is."""
    subject, layout = description.subject, _Layout(text)
    name = subject.name.removeprefix("the ")
    spans = [(start, start + len(name)) for start in occurrences(name, text)[:1]]
    spans += [layout.copula] if layout.copula[1] and subject.nouns else []
    for value in subject.nouns:
        at = text.lower().find(value.text.lower(), *layout.noun)
        spans += [(at, at + len(value.text))] if at >= 0 else []
    return spans


class _Layout:
    """Where a text's sentences end, and where its first one has the noun for its subject."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.ends = [match.end() for match in _SENTENCE_END.finditer(text)]
        copula = _COPULA.search(text, 0, self.ends[0] if self.ends else len(text))
        self.copula = (copula.start() + 1, copula.end() - 1) if copula else (0, 0)
        end = _NOUN_END.search(text, copula.end()) if copula else None
        self.noun = (self.copula[1], end.start() if end else len(text) if copula else 0)

    def mentions(self, fact: Fact) -> list[Mention]:
        text, found = self.text, []
        for value in fact.values:
            for form in value.forms:
                for start in occurrences(form, text) if form in text else ():
                    end = start + len(form)
                    if form == value.adjective or not _NAME_GOES_ON.match(text, end):
                        found.append(Mention(start, end, _as_written(value, form), form))
        return without_overlaps(found) if len(found) > 1 else found

    def framed(self, fact: Fact, mentions: list[Mention]) -> Found | None:
        for index, mention in enumerate(mentions):
            if matched := self._frame(fact, mention):
                frame, start = matched
                end = self.noun[1] if frame.role == frames.MODIFIER else len(self.text)
                listed = [m for m in mentions[index:] if m.start < end]
                return self.found(Phrase(fact, frame), listed, start)
        return None

    def found(self, phrase: Phrase, mentions: list[Mention], start: int | None) -> Found:
        """The phrase with the values in its first mention's sentence. Its words open at `start`."""
        first, *others = mentions
        sentence = bisect_right(self.ends, first.start)
        others = [m for m in others if bisect_right(self.ends, m.start) == sentence]
        some = {m.value.triples: m.value for m in reversed([first, *others])}
        spans = [(first.start if start is None else start, first.end), *(m[:2] for m in others)]
        fact = phrase.fact.only([*reversed(some.values())])
        return Found(Phrase(fact, phrase.frame), start is not None, sentence, spans)

    def _frame(self, fact: Fact, mention: Mention) -> tuple[Frame, int] | None:
        """The frame in which the mention stands, and where its words start."""
        start = mention.start
        if self.text.rfind("(", 0, start) > self.text.rfind(") ", 0, start):
            role = frames.ASIDE
        elif self.noun[0] <= start < self.noun[1]:
            role = frames.MODIFIER
        else:
            role = ""
        for frame in fact.frames if role else ():
            if frame.role == role:
                return frame, start
        if mention.form == mention.value.adjective != mention.value.text:
            return None
        left = max(0, start - LOOK_BACK)
        lead = f" {self.text[left:start].lower()}".rstrip(' "')
        if lead.endswith(_FILLER_ENDS) and (filler := _FILLER.search(lead, len(lead) - 44)):
            lead = lead[: filler.start()]
        cues = [
            (len(cue), -n)
            for n, frame in enumerate(fact.frames)
            for cue in frame.cues
            if lead.endswith(cue)
        ]
        if not cues:
            return None
        length, index = max(cues)
        return fact.frames[-index], left + len(lead) - length


def _as_written(value: Value, form: str) -> Value:
    """A text that gives only a date's year says no more than that."""
    is_year = value.kind == DATE and form == value.modifier
    return replace(value, text=form, shape=Shape(PERIOD, has_year=True)) if is_year else value
