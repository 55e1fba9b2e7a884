"""Signs that a text has the right names in wrong relations, which a check by words misses."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from itertools import takewhile

from model.inputs.evidence import folded_words
from pipeline.english.words import PREPOSITIONS
from pipeline.format.input import Input
from pipeline.format.slots import InputTriple

_VERBS = frozenset(["is", "are", "was", "were", "has", "have", "had"])
_RELATIVES = frozenset(["where", "which", "who", "whose"])
_CLAUSE_ENDS = _RELATIVES | {".", ",", "and", "while"}
_COPULAS = frozenset(["is", "are", "was", "were"])
_ASIDES = frozenset([",", "which", "who", "also"])
_PHRASE_ENDS = PREPOSITIONS | _COPULAS | _CLAUSE_ENDS
_BEFORE_PLACES = frozenset([",", "at", "by", "from", "in"])
"""A name after one of these is not the subject: "The school in Lima is old"."""


def has_wrong_role(tokens: Sequence[str], terms: Sequence[str | None], source: Input) -> bool:
    """`terms` has, for each token that is a name, what it names."""
    return _links_strangers(tokens, terms, source) or _lists_unlike(tokens, terms, source)


def _lists_unlike(tokens: Sequence[str], terms: Sequence[str | None], source: Input) -> bool:
    """Whether a sentence ends in "A and B", where no predicate has both as values."""
    for place in range(3, len(tokens)):
        pair = terms[place - 3], terms[place - 1]
        if tokens[place] == "." and tokens[place - 2] == "and" and all(pair):
            one, other = ({t.predicate for t in source.triples if t.object == x} for x in pair)
            # "is cheap and good" lists no names
            if one.isdisjoint(other) and not tokens[place - 1].islower():
                return True
    return False


def _links_strangers(tokens: Sequence[str], terms: Sequence[str | None], source: Input) -> bool:
    """Whether it says "A is ... B" or "A, which ... B" of two things that share no triple."""
    linked = {
        ends for t in source.triples for ends in ((t.subject, t.object), (t.object, t.subject))
    }
    subject = None
    for place, (token, term) in enumerate(zip(tokens, terms, strict=True)):
        if term and subject and (subject, term) not in linked:
            return True
        if token in _RELATIVES and place:
            subject = _antecedent(tokens[:place], terms[:place])
        elif term or token in _CLAUSE_ENDS:
            subject = None
        elif token in _VERBS and place and (place < 2 or tokens[place - 2] not in _BEFORE_PLACES):
            subject = terms[place - 1] or subject
    return False


def _antecedent(tokens: Sequence[str], terms: Sequence[str | None]) -> str | None:
    """The name right before a relative pronoun. None for "a coffee shop", or after "Lima, Ohio"."""
    last = len(tokens) - 1 - (tokens[-1] == ",")
    is_in_chain = last > 1 and tokens[last - 1] == "," and terms[last - 2]
    return terms[last] if tokens[last][:1].isupper() and not is_in_chain else None


def triples_beside(
    terms: Sequence[str | None], triples: Sequence[InputTriple]
) -> Iterator[set[int]]:
    """For each token, the triples whose value is the next name to its left or right.

    A word may also go with the triple's subject: "the capital of Peru", "Lima is Peru's capital".
    """
    places = [place for place, term in enumerate(terms) if term]
    names = [None, None, *filter(None, terms), None]
    for place in range(len(terms)):
        far_left, left, right = names[bisect(places, place) :][:3]
        yield {
            index
            for index, (subject, _, object_, *_) in enumerate(triples)
            if object_ in (left, right)
            or subject == right
            or (object_, subject) == (far_left, left)
        }


def takes_predicate_for_class(
    tokens: Sequence[str], is_subject: Sequence[bool], predicate: str
) -> bool:
    """Whether it says "Roe is a genre of jazz", or "Roe is a jazz genre", for `genre: jazz`.

    `is_subject` tells for each token whether it stands for the triple's subject.
    """
    noun = predicate.lower().rpartition(" ")[2].removesuffix("s")
    clause = [pair for pair in zip(tokens, is_subject, strict=True) if pair[0] not in _ASIDES]
    for place, (token, _) in enumerate(clause):
        if token in _COPULAS and place and (clause[place - 1][1] or clause[place - 1][0] == "and"):
            after = (word for word, _ in clause[place + 1 :])
            phrase = " ".join(takewhile(lambda word: word not in _PHRASE_ENDS, after))
            if noun in (word.removesuffix("s") for word in folded_words(phrase)):
                return True
    return False
