"""From facts and their frames to sentences: agreement, articles, lists and conjunctions."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from pipeline.english import frames, kinds, values
from pipeline.english.articles import is_plural_team, takes_the, usually_takes_the
from pipeline.english.facts import Fact
from pipeline.english.frames import Frame
from pipeline.english.subject import Subject
from pipeline.english.values import Value
from pipeline.english.words import PREPOSITIONS, base_form, indefinite_article, is_plural, plural

MOST_PHRASES = 3
"""In one sentence, not counting brackets and the words before the class's noun."""
_MODIFIER_ORDER = ("year", "adjective", "modifier")


class Phrase(NamedTuple):
    fact: Fact
    frame: Frame


class Sentence(NamedTuple):
    phrases: tuple[Phrase, ...]
    opens: bool = False
    """Whether it is a text's first, which names the subject and says what kind of thing it is."""

    def triples(self, subject: Subject) -> list[int]:
        """Those that it states, from 1."""
        nouns = subject.nouns if self.opens else ()
        own = [number for noun in nouns for number in noun.triples]
        return sorted(own + [number for phrase in self.phrases for number in phrase.fact.triples])


class Piece(NamedTuple):
    """A word, or a value of any length."""

    text: str
    fact: Fact | None = None
    value: Value | None = None


def arrange(subject: Subject, phrases: Sequence[Phrase], opens: bool) -> list[Sentence]:
    """One sentence with these phrases, and more for those that it has no place for."""
    has_noun = opens and bool(subject.nouns)
    own: list[Phrase] = []
    rest: list[Phrase] = []
    for phrase in phrases:
        role = phrase.frame.role
        if not has_noun and not phrase.frame.is_clause:
            phrase, role = Phrase(phrase.fact, phrase.fact.clause), phrase.fact.clause.role
        clauses = [p.frame.role for p in own if p.frame.role not in (frames.ASIDE, frames.MODIFIER)]
        if role in (frames.ASIDE, frames.MODIFIER):
            has_room = all(p.frame != phrase.frame for p in own)
        elif role == frames.POSSESSIVE:
            has_room = not has_noun and len(clauses) < 2
        else:
            has_room = len(clauses) < MOST_PHRASES and frames.POSSESSIVE not in clauses
        (own if has_room else rest).append(phrase)
    first = [Sentence(tuple(own), opens)] if own or has_noun else []
    return first + (arrange(subject, rest, False) if rest else [])


def realise(subject: Subject, sentence: Sentence) -> list[Piece]:
    if sentence.opens and subject.nouns:
        pieces = list(_opening(subject, sentence.phrases))
    else:
        pieces = list(_clauses(subject, sentence.phrases, sentence.opens))
    first = pieces[0].text
    # A name such as "eBay" keeps its spelling.
    if first.partition(" ")[0].islower():
        pieces[0] = pieces[0]._replace(text=first[0].upper() + first[1:])
    return [*pieces, Piece(".")]


def _opening(subject: Subject, phrases: Sequence[Phrase]) -> Iterator[Piece]:
    """Name (brackets) is a [modifiers] noun [reduced phrases] [verb phrases]."""
    asides = [p for p in phrases if p.frame.role == frames.ASIDE]
    modifiers = [p for p in phrases if p.frame.role == frames.MODIFIER]
    rest = [p for p in phrases if p.frame.role in (frames.PHRASE, frames.VERB)]
    yield Piece(subject.name)
    yield from _brackets(asides)
    modifiers.sort(key=lambda phrase: _MODIFIER_ORDER.index(phrase.frame.placeholder))
    noun = [piece for phrase in modifiers for piece in _values(phrase)]
    noun += _listed([[Piece(value.text, None, value)] for value in subject.nouns])
    yield Piece(_inflected("be", subject, subject.is_plural))
    yield Piece(indefinite_article(noun[0].text))
    yield from noun

    # A bare preposition goes first: after "directed by Roe", "in Ohio" would be about Roe.
    rest.sort(key=lambda phrase: not _is_bare(phrase))
    reduced = [p for n, p in enumerate(rest) if p.frame.reduced and not (n and _is_bare(p))]
    verbs = [phrase for phrase in rest if phrase not in reduced]
    bare, reduced = (
        (reduced[:1], reduced[1:]) if reduced and _is_bare(reduced[0]) else ([], reduced)
    )
    groups = [[Piece(w, p.fact) for w in _lead(p, p.frame.reduced)] + _values(p) for p in bare]
    if bare:
        yield from groups[0]
        yield from [Piece(",")] if reduced else []
    yield from _joined([(p, p.frame.reduced or ()) for p in reduced])
    if verbs:
        if subject.sort == kinds.PERSON and not reduced:
            yield Piece("who")
        elif bare or reduced:
            yield from (Piece(","), Piece("and"))
        else:
            yield Piece("that")
        # "A team that plays" agrees with the noun; "are a team in Ohio, and play", with the name.
        yield from _verb_phrases(subject, verbs, subject.is_plural and bool(bare or reduced))


def _clauses(subject: Subject, phrases: Sequence[Phrase], by_name: bool) -> Iterator[Piece]:
    verbs = [phrase for phrase in phrases if phrase.frame.role == frames.VERB]
    if verbs:
        yield Piece(subject.name if by_name else subject.pronoun)
        yield from _verb_phrases(subject, verbs, by_name and subject.is_plural)
    for index, phrase in enumerate(p for p in phrases if p not in verbs):
        follows = bool(verbs or index)
        yield from (Piece(","), Piece("and")) if follows else ()
        noun = " ".join(phrase.frame.before[1:-1])
        many = len(phrase.fact.values) > 1 or phrase.fact.is_partial or is_plural(noun)
        noun = plural(noun) if many else noun
        if by_name and not follows:
            yield from (Piece("the"), Piece(noun, phrase.fact), Piece("of"), Piece(subject.name))
        else:
            yield from (Piece(subject.possessive), Piece(noun, phrase.fact))
        partial = phrase.fact.is_partial or (is_plural(noun) and len(phrase.fact.values) == 1)
        is_list = partial and phrase.fact.values[0].kind == values.NAME
        yield Piece(_inflected("includes/included" if is_list else "be", subject, many))
        yield from _values(phrase)


def _verb_phrases(subject: Subject, phrases: Sequence[Phrase], many: bool) -> list[Piece]:
    inflected = [
        (p, (*_inflected(p.frame.before[0], subject, many).split(), *p.frame.before[1:]))
        for p in phrases
    ]
    return _joined(inflected)


def _joined(phrases: Sequence[tuple[Phrase, tuple[str, ...]]]) -> list[Piece]:
    """Coordinate phrases, given with their leading words, and say a shared verb only once."""
    verbs = [words[:-1] for _, words in phrases]
    items: list[list[Piece]] = []
    previous: tuple[str, ...] = ()
    for phrase, words in sorted(phrases, key=lambda each: verbs.index(each[1][:-1])):
        shares_verb = (
            words[:-1] == previous[:-1] and words[-1] != previous[-1] if previous else False
        )
        if shares_verb and words[:-1] not in ((), ("is",), ("was",)) and words[-1] in PREPOSITIONS:
            items[-1] += [Piece(w, phrase.fact) for w in _lead(phrase, words[-1:])] + _values(
                phrase
            )
        else:
            items.append([Piece(w, phrase.fact) for w in _lead(phrase, words)] + _values(phrase))
        previous = words
    # "was written by Roe and directed by Poe"
    if len({item[0].text for item in items}) == 1 and items[0][0].text in ("was", "were"):
        items[1:] = [item[1:] for item in items[1:]]
    return _listed(items)


def _lead(phrase: Phrase, words: Sequence[str] | None) -> list[str]:
    """The words before a value. Things happen on a day, but in a month or a year."""
    words = list(words or ())
    is_period = phrase.fact.values[0].kind == values.PERIOD
    return [*words[:-1], "in"] if is_period and words[-1:] == ["on"] else words


def _is_bare(phrase: Phrase) -> bool:
    reduced = phrase.frame.reduced
    return bool(reduced) and reduced[0] in PREPOSITIONS and reduced[0] != "with"  # type: ignore[index]


def _brackets(asides: list[Phrase]) -> Iterator[Piece]:
    if not asides:
        return
    asides.sort(key=lambda phrase: phrase.fact.relation.rank)
    is_life = [phrase.frame.before for phrase in asides] == [("born",), ("died",)]
    yield Piece("(")
    for index, phrase in enumerate(asides):
        yield from [Piece("–" if is_life else ",")] if index else []
        yield from () if is_life else (Piece(word, phrase.fact) for word in phrase.frame.before)
        yield from _values(phrase)
    yield Piece(")")


def _values(phrase: Phrase) -> list[Piece]:
    fact, frame = phrase
    if frame.placeholder in ("yes", "no"):
        return []
    if frame.placeholder in ("place", "places"):
        return _places(fact)
    if frame.placeholder == "quote":
        quoted = [Piece(f'"{value.text}"', fact, value) for value in fact.values]
        return _listed([[piece] for piece in quoted])
    written = {_written(value, frame.placeholder): value for value in reversed(fact.values)}
    items = [
        [Piece(article)] * bool(article) + [Piece(text, fact, value)]
        for (article, text), value in reversed(written.items())
    ]
    after = frame.after.removesuffix("s") if fact.values[0].text == "1" else frame.after
    if frame.placeholder == "modifier" and after and len(items) > 1 and after != "food":
        after = plural(after)
    return _listed(items) + [Piece(word, fact) for word in after.split()]


def _written(value: Value, placeholder: str) -> tuple[str, str]:
    """The article, if any, and the form."""
    if placeholder == "adjective":
        return "", value.adjective
    if placeholder in ("modifier", "year"):
        return "", value.modifier
    if placeholder == "a":
        return indefinite_article(value.modifier), value.modifier
    if placeholder == "the":
        the = usually_takes_the(value.text)
    elif placeholder == "team":
        the = is_plural_team(value.text) and not value.text.startswith("The ")
    else:
        the = (
            placeholder != "title"
            and value.kind == values.NAME
            and takes_the(value.text, value.sort)
        )
    return "the" * the, value.text


def _places(fact: Fact) -> list[Piece]:
    """A chain from the smallest place to the largest. Places of one level are listed with "and"."""
    ordered = sorted(fact.values, key=lambda value: value.level)
    levels = [list(some) for _, some in groupby(ordered, lambda value: value.level)]
    pieces: list[Piece] = []
    for index, some in enumerate(levels):
        # "Lima, Ohio" before "Allen County, Ohio" needs no "Ohio" of its own.
        later = {
            part for level in levels[index + 1 :] for v in level for part in v.text.split(", ")
        }
        is_chained = index > 0 and len(some) == len(levels[index - 1]) == 1
        items = []
        for value in some:
            first, *others = value.text.split(", ")
            text = ", ".join([first, *(part for part in others if part not in later)])
            the = not is_chained and takes_the(text, value.sort)
            items.append([Piece("the")] * the + [Piece(text, fact, value)])
        pieces += [Piece(",")] * (index > 0) + [Piece("in")] * (index > 0 and not is_chained)
        pieces += _listed(items)
    return pieces


def _listed(items: list[list[Piece]]) -> list[Piece]:
    """`a, b and c`, with a comma before "and" if an item has an "and" or a comma of its own."""
    is_long = any(p.text in ("and", ",") or ", " in p.text for item in items[:-1] for p in item)
    pieces: list[Piece] = []
    for index, item in enumerate(items):
        is_last = index == len(items) - 1
        if index and (is_long or not is_last):
            pieces.append(Piece(","))
        pieces += [Piece("and")] * (index > 0 and is_last) + item
    return pieces


def _inflected(verb: str, subject: Subject, many: bool) -> str:
    present, _, past = ("is/was" if verb == "be" else verb).partition("/")
    first, *rest = (past if past and subject.is_past else present).split("_")
    return " ".join([base_form(first) if many else first, *rest])
