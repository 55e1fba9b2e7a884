"""The check on text in a corpus's own wording, which has no frames to be read back into.

It goes word by word: each must belong to a triple, and stand beside that triple's value.
"""

import re
from collections import Counter
from collections.abc import Iterator, Set
from dataclasses import replace
from itertools import pairwise

from model.inputs.evidence import WORD, Evidence, Wording, fold, folded_words
from model.planning.check import Request
from model.planning.passage import Passage
from model.planning.roles import has_wrong_role, triples_beside
from model.planning.usage import CLAIM_NOTHING, Usage, keys_of
from model.system import Generation, Word
from pipeline.english import kinds, relations
from pipeline.english.subject import PRONOUNS
from pipeline.english.words import indefinite_article
from pipeline.format import literals
from pipeline.format.input import Input
from pipeline.format.slots import InputTriple, Lexicon
from pipeline.format.tokens import ITEM, detokenise

STEM = 4
"""Two words count as forms of one if they start with so many equal letters."""
LONG_LITERAL = 4
"""In words."""
_NEGATIONS = frozenset(["no", "non", "not", "never", "t"])
_CAPITALISED_NOUNS = ("de", "lb")


class WordCheck:
    """Each word must be the input's, or one that the corpus uses for the input's predicates."""

    def __init__(
        self,
        request: Request,
        lexicon: Lexicon,
        usage: Usage | None,
        unfamiliar: Set[str],
        needs_names: bool,
    ) -> None:
        """`unfamiliar` has the predicates that training lacked. A text must spell those out.

        With `needs_names`, an entity is said only by one of its names, and never by a cue.
        """
        self.needs_names = needs_names
        self.request, self.usage, self.unfamiliar = request, usage, unfamiliar
        self.source, self.language = request.input, lexicon.language
        self.evidence = Evidence.of(self.source, lexicon)
        self.own_stems = [_stems(self.source, triple) for triple in self.source.triples]
        self.stems = frozenset().union(*self.own_stems, (w[:STEM] for w in self.evidence.words))
        self.general = CLAIM_NOTHING | (usage.for_any(self.source) if usage else set())
        self.own_words = [usage.for_triple(self.source, t) for t in self.source.triples if usage]
        self.allowed = self.general.union(*self.own_words) if usage else None
        self.banned = guessed_pronouns(request.source, self.language)

    def passing(self, candidate: Generation) -> list[Passage]:
        """The sentences before the first that fails. Later ones might lean on that one."""
        triples, passages = self.source.triples, []
        uses = Counter(triple.object for triple in triples)
        subjects = {triple.subject for triple in triples}
        # The text must name its item before a triple of the item's counts as said.
        named = set() if self.request.opens else {self.source.item}
        done, surely_done = set[int](), set[int]()
        for words in _sentences(candidate.words):
            text = Wording(detokenise((word.text for word in words), self.language))
            here = self.evidence.named_in(text)
            named |= here
            mentioned = [n for n in range(len(triples)) if self._mentions(n, text, here, named)]
            said = {n for n in mentioned if self._is_worded(n, text)}
            # A value of several triples may take a sentence for each.
            is_new = any(n not in surely_done or uses[triples[n].object] > 1 for n in said)
            is_guess = not said.union(done).issuperset(mentioned)
            is_fragment, terms = len(words) < 3, list(map(self._term_of, words))
            if (
                not is_new
                or is_fragment
                or is_guess
                or _loops(text)
                or self._calls_a_person_it(words, said)
                or any(terms.count(term) > uses[term] for term in uses.keys() - subjects)
                or has_wrong_role([word.text for word in words], terms, self.source)
                or self._has_misplaced_word(words, terms, said)
                or self._has_stray_word(text)
            ):
                break
            done |= said
            surely_done |= {n for n in said if not self._is_within_another(triples[n].object, here)}
            numbers = frozenset(self.request.numbers[n] for n in said)
            words = _with_fitting_articles(words) if self.language == "en" else words
            passages.append(Passage(list(map(self._in_whole_input, words)), numbers))
        return passages

    def _mentions(self, index: int, text: Wording, here: set[str], named: set[str]) -> bool:
        """Whether the sentence has the triple's value, after or beside its other end."""
        triple = self.source.triples[index]
        value, other = triple.object, triple.subject
        if value == self.source.item:
            value, other = other, value
        if self.needs_names and not triple.datatype:
            return other in named and value in here
        cues = self.usage.cues.get(keys_of(self.source, triple)[1], ()) if self.usage else ()
        is_cued = any(word in cues for word in text.words) or self._is_affirmed(index, text)
        # A text may recast a long literal: "bread, oil and garlic" for "Bread, garlic, oil".
        own = set(folded_words(value)) - CLAIM_NOTHING if triple.datatype else set()
        numbers = sum(word[0].isdigit() for word in own)  # two could change places
        is_recast = len(own) >= LONG_LITERAL and numbers < 2 and own.issubset(text.words)
        return other in named and (value in here or is_cued or is_recast)

    def _is_affirmed(self, index: int, text: Wording) -> bool:
        """Whether a true flag stands in its predicate's own words, as "is family friendly"."""
        triple, stems = self.source.triples[index], {word[:STEM] for word in text.words}
        is_true = triple.datatype and literals.read(triple.object, triple.datatype)[0] == "<true>"
        is_worded = self.own_stems[index] and self.own_stems[index] <= stems
        return bool(is_true and is_worded) and _NEGATIONS.isdisjoint(text.words)

    def _is_within_another(self, term: str, here: set[str]) -> bool:
        """Whether its name is part of another's in the sentence, as "rice" of "white rice"."""
        names = self.evidence.names
        others = (name for other in here - {term} for name in names[other])
        return any(own in name for name in others for own in names[term])

    def _is_worded(self, index: int, text: Wording) -> bool:
        """Whether the sentence names the relation, if no reader would understand it unnamed."""
        triple = self.source.triples[index]
        predicate, pair = keys_of(self.source, triple)
        marks, cues = (self.usage.marks, self.usage.cues) if self.usage else ({}, {})
        if triple.predicate not in self.unfamiliar and predicate not in marks:
            return True
        words = {*marks.get(predicate, ()), *marks.get(pair, ()), *cues.get(pair, ())}
        return any(word in words or word[:STEM] in self.own_stems[index] for word in text.words)

    def _calls_a_person_it(self, words: list[Word], said: set[int]) -> bool:
        is_person = self.request.description.subject.sort == kinds.PERSON
        is_of_item = all(self.source.triples[n].subject == self.source.item for n in said)
        return is_person and is_of_item and any(w.text in ("it", "It", "its", "Its") for w in words)

    def _term_of(self, word: Word) -> str | None:
        if word.slot:
            return self.source.slot(word.slot).term
        return self.source.item if word.token == ITEM else None

    def _has_misplaced_word(
        self, words: list[Word], terms: list[str | None], said: set[int]
    ) -> bool:
        """Whether one predicate's word stands only by other values: "designed by" a tenant."""
        triples = self.source.triples
        # A value that is said in other words may stand anywhere.
        anywhere = {index for index in said if triples[index].object not in terms}
        for word, term, beside in zip(words, terms, triples_beside(terms, triples), strict=True):
            for each in () if term else folded_words(word.text):
                owners = {
                    index
                    for index, own in enumerate(self.own_words)
                    if each in own or each[:STEM] in self.own_stems[index]
                }
                is_free = each in self.general or self.evidence.holds([each])
                if owners and not is_free and owners.isdisjoint(beside | anywhere):
                    return True
        return False

    def _has_stray_word(self, text: Wording) -> bool:
        for index, written in enumerate(WORD.findall(text.text)):
            word = fold(written)
            if word in self.evidence.words:
                continue
            if word[0].isdigit() or word in self.banned:
                return True
            if word in CLAIM_NOTHING or word[:STEM] in self.stems:
                continue
            is_name = index and written[0].isupper() and self.language not in _CAPITALISED_NOUNS
            if is_name or (self.allowed is not None and word not in self.allowed):
                return True
        return False

    def _in_whole_input(self, word: Word) -> Word:
        """The word, with its slot, triple and attention counted in the request's whole input."""
        whole, numbers = self.request.source, self.request.numbers
        triple = word.triple and numbers[word.triple - 1]
        slot = word.slot and triple and (triple - 1) * whole.q + (word.slot - 1) % whole.q + 1
        weights = dict(zip(numbers, word.attention or (), strict=False))
        attention = word.attention and [weights.get(n + 1, 0.0) for n in range(len(whole.triples))]
        return replace(word, slot=slot, triple=triple, attention=attention)


def guessed_pronouns(source: Input, language: str) -> frozenset[str]:
    """Those of "he", "she" and their forms for which the input gives no gender."""
    values = {source.label_of(triple.object).lower() for triple in source.triples}
    guesses = (words for gender, words in PRONOUNS.items() if gender not in values)
    return frozenset().union(*guesses) if language == "en" else frozenset()


def _stems(source: Input, triple: InputTriple) -> frozenset[str]:
    """Of the words in the predicate's label and in its listed frames."""
    label = source.label_of(triple.predicate)
    relation = relations.relation(triple.predicate, label, kinds.NONE)
    frames = [frame.text for frame in relation.frames if relation.is_listed] if relation else []
    text = re.sub(r"\{\w*\}|\bbe\b", "", " ".join([relations.normal_label(label), *frames]))
    words = set(folded_words(text))
    return frozenset(word[:STEM] for word in words - CLAIM_NOTHING or words)


def _loops(text: Wording) -> bool:
    """Whether a few words come three times running. "New York, New York" may come twice."""
    return bool(
        re.search(
            r"( \S+(?: \S+){0,3}?)\1\1 |( (?:is|was|and|of|not))\2 ", f" {' '.join(text.words)} "
        )
    )


def _with_fitting_articles(words: list[Word]) -> list[Word]:
    """A network writes "a" or "an" before it knows which slot it will copy."""
    return [
        replace(word, text=indefinite_article(after.text))
        if word.text in ("a", "an") and after.slot and not word.slot
        else word
        for word, after in pairwise([*words, Word("", "")])
    ]


def _sentences(words: list[Word]) -> Iterator[list[Word]]:
    start = 0
    for end, word in enumerate(words, 1):
        if word.text in (".", "!", "?") or end == len(words):
            yield words[start:end]
            start = end
