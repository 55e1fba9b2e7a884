"""Surface realisation: a sentence's words, with agreement, tense and conjunctions."""

from collections.abc import Sequence

from pipeline.english import frames, kinds, values
from pipeline.english.facts import Fact
from pipeline.english.lists import AND, COMMA, THE, Piece, listed, values_in
from pipeline.english.sentences import Phrase, Sentence
from pipeline.english.subject import Subject
from pipeline.english.words import (
    PREPOSITIONS,
    STATES,
    base_form,
    indefinite_article,
    is_plural,
    plural,
)

_MODIFIER_ORDER = ("year", "adjective", "modifier")

Worded = tuple[Phrase, tuple[str, ...]]
"""A phrase, and the words that lead up to its values."""


def realise(subject: Subject, sentence: Sentence) -> list[Piece]:
    if sentence.opens and subject.nouns:
        pieces = _opening(subject, sentence.phrases)
    else:
        pieces = _clauses(subject, sentence.phrases, sentence.opens)
    first = pieces[0].text
    if first != subject.name or first.startswith("the "):  # "eBay" keeps its spelling
        pieces[0] = Piece(first[0].upper() + first[1:])
    return [*pieces, Piece(".")]


def _opening(subject: Subject, phrases: Sequence[Phrase]) -> list[Piece]:
    """Name (brackets) is a [modifiers] noun [reduced phrases] [relative clause]."""
    modifiers = [phrase for phrase in phrases if phrase.frame.role == frames.MODIFIER]
    modifiers.sort(key=lambda phrase: _MODIFIER_ORDER.index(phrase.frame.placeholder))
    noun = [piece for fact, frame, _ in modifiers for piece in values_in(fact, frame)]
    # A genre such as "music magazine" already has the noun.
    noun = [p._replace(text=p.text.removesuffix(f" {subject.nouns[0].text}")) for p in noun]
    noun += [Piece("former")] * subject.is_former
    noun += listed([[Piece(value.text, None, value)] for value in subject.nouns])
    pieces = [Piece(subject.name), *_brackets([p for p in phrases if p.frame.role == frames.ASIDE])]
    pieces.append(Piece(_inflected("be", subject, subject.is_plural)))
    pieces += [Piece(indefinite_article(noun[0].text)), *noun]

    reduced = [(phrase, phrase.frame.reduced) for phrase in phrases if phrase.is_reduced]
    while reduced[1:] and reduced[0][0].frame.is_bare:
        pieces += [*_joined([reduced.pop(0)]), COMMA]
    pieces += _joined(reduced)
    if verbs := [p for p in phrases if p.frame.role == frames.VERB and not p.is_reduced]:
        if reduced and any("," in piece.text for piece in pieces[-3:]):
            pieces.append(COMMA)  # "born in Lima, Ohio, who"
        pieces.append(Piece("who" if subject.sort == kinds.PERSON else "that"))
        pieces += _verb_phrases(subject, verbs, many=False)
    return pieces


def _brackets(asides: list[Phrase]) -> list[Piece]:
    """`(born 1901)`, `(IATA: X, ICAO: Y)`, and for a whole life `(1901 – 1996)`."""
    asides.sort(key=lambda phrase: phrase.fact.relation.rank)
    is_life = [phrase.frame.before for phrase in asides] == [("born",), ("died",)]
    pieces: list[Piece] = []
    for fact, frame, _ in asides:
        pieces.append(Piece("(" if not pieces else "–" if is_life else ","))
        pieces += [Piece(word, fact) for word in frame.before if not is_life]
        pieces += values_in(fact, frame)
    return [*pieces, Piece(")")] if pieces else []


def _clauses(subject: Subject, phrases: Sequence[Phrase], by_name: bool) -> list[Piece]:
    pieces: list[Piece] = []
    if verbs := [phrase for phrase in phrases if phrase.frame.role == frames.VERB]:
        pieces.append(Piece(subject.name if by_name else subject.pronoun))
        pieces += _verb_phrases(subject, verbs, by_name and subject.is_plural)
    for phrase in phrases[len(verbs) :]:
        own = _possessive(subject, phrase, by_name and not pieces)
        pieces += [COMMA, AND, *own] if pieces else own
    return pieces


def _possessive(subject: Subject, phrase: Phrase, by_name: bool) -> list[Piece]:
    """`its capital is X`, or where the subject is yet to be named, `the capital of Y is X`."""
    fact, noun = phrase.fact, " ".join(phrase.frame.before[1:-1])
    are_names = fact.values[0].kind == values.NAME
    many = (
        len(fact.values) > 1 or (are_names and fact.is_partial) or is_plural(kinds.head_word(noun))
    )
    is_sample = are_names and many and (fact.is_partial or len(fact.values) == 1)
    owned = Piece(plural(noun) if many else noun, fact)
    owner = (
        [THE, owned, Piece("of"), Piece(subject.name)]
        if by_name
        else [Piece(subject.possessive), owned]
    )
    verb = _inflected("includes/included" if is_sample else "be", subject, many)
    return [*owner, Piece(verb), *values_in(fact, phrase.frame)]


def _verb_phrases(subject: Subject, phrases: Sequence[Phrase], many: bool) -> list[Piece]:
    def lead(fact: Fact, words: tuple[str, ...]) -> tuple[str, ...]:
        # Several owners mostly came one after another.
        verb, past = words[0], words[0].partition("/")[2]
        if fact.values[1:] and "successive" in fact.relation.options and verb != "was":
            verb = f"has_{past}/{past}" if past else "has_been/was"
        return (*_inflected(verb, subject, many).split(), *words[1:])

    return _joined([(phrase, lead(phrase.fact, phrase.frame.before)) for phrase in phrases])


def _joined(phrases: Sequence[Worded]) -> list[Piece]:
    """Coordinate phrases, and say a verb or an auxiliary that they share only once."""
    verbs = [words[:-1] if phrase.frame.verb else phrase for phrase, words in phrases]
    items: list[list[Piece]] = []
    for verb in (each for n, each in enumerate(verbs) if each not in verbs[:n]):
        sharing = [each for each, own in zip(phrases, verbs, strict=True) if own == verb]
        first, *others = sorted(sharing, key=lambda each: each[0].fact.relation.rank)
        items.append(_pieces(*first))
        for phrase, words in others:
            # "was born on 1 May 1901 in Vienna", but "plays at Elm Park and in Serie D"
            is_apart = words[-1] == first[1][-1] or "at" in (words[-1], first[1][-1])
            items[-1] += [AND] * is_apart + _pieces(phrase, words[-1:])
    # "was written by Roe and directed by Poe", "has a population of 9 and an area of 2 hectares"
    starts = {
        (first.text, second.text in ("a", "an") or bool(second.value))
        for first, second, *_ in items
    }
    is_parallel = all(item[1].text not in ("active", "part") for item in items)
    if (
        is_parallel
        and len(starts) == 1
        and starts
        <= {
            ("was", False),
            ("were", False),
            ("has", True),
            ("with", True),
        }
    ):
        items[1:] = [item[1:] for item in items[1:]]
    return listed(items)


def _pieces(phrase: Phrase, words: tuple[str, ...]) -> list[Piece]:
    """Things happen on a day, but in a month or a year."""
    fact, frame, _ = phrase
    if words[-1] == "on" and fact.values[0].kind == values.PERIOD:
        words = (*words[:-1], "in")
    elif words[-1] == "in" and frame.is_chain and _is_island(fact):
        words = (*words[:-1], "on")
    elif words[-2:-1] == ("the",) and fact.values[-1].text.endswith(f" {words[-1]}"):
        words = words[:-1]  # "the Elm series", and not "the series Elm series"
    elif fact.values[1:] and words[-3:] == ("the", "field", "of"):
        words = (*words[:-2], "fields", "of")
    elif fact.values[1:] and "the" in words[:-1] and words[-1] not in PREPOSITIONS:
        words = (*words[:-1], plural(words[-1]))  # "is in the families"
    return [Piece(word, fact) for word in words] + values_in(fact, frame)


def _is_island(fact: Fact) -> bool:
    first = min(fact.values, key=lambda value: value.shape.level)
    return first.text.endswith(" Island") and first.text not in STATES


def _inflected(verb: str, subject: Subject, many: bool) -> str:
    present, _, past = ("is/was" if verb == "be" else verb).partition("/")
    first, *rest = (past if past and subject.is_past else present).split("_")
    return " ".join([base_form(first) if many else first, *rest])
