"""Signs that a text has the right names in wrong relations, which a check by words misses."""

from collections.abc import Sequence

from pipeline.format.input import Input

_VERBS = frozenset(["is", "are", "was", "were", "has", "have", "had"])
_CLAUSE_ENDS = frozenset([".", ",", "and", "where", "which", "while", "who"])
_BEFORE_PLACES = frozenset([",", "at", "by", "from", "in"])
"""A name after one of these is not the subject: "The school in Lima is old"."""


def has_wrong_role(tokens: Sequence[str], terms: Sequence[str | None], source: Input) -> bool:
    """Whether it says "A is ... B" of two things that share no triple, or "A is ... A".

    `terms` has, for each token that is a name, what it names.
    """
    linked = {
        ends for t in source.triples for ends in ((t.subject, t.object), (t.object, t.subject))
    }
    subject = None
    for place, (token, term) in enumerate(zip(tokens, terms, strict=True)):
        if term and subject and (subject, term) not in linked:
            return True
        if term or token in _CLAUSE_ENDS:
            subject = None
        elif token in _VERBS and place and (place < 2 or tokens[place - 2] not in _BEFORE_PLACES):
            subject = terms[place - 1]
    return False


def calls_a_person_it(tokens: Sequence[str], source: Input, is_person: bool) -> bool:
    is_only_subject = all(triple.subject == source.item for triple in source.triples)
    return is_person and is_only_subject and any(t.lower() in ("it", "its") for t in tokens)
