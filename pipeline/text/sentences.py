"""Sentence boundaries: those that sentencex finds, corrected for the habits of encyclopedias."""

import re
from collections.abc import Iterator
from functools import cache

import sentencex

from pipeline.languages import ENGLISH
from pipeline.names import without_bracket
from pipeline.text.debris import has_debris, without_debris
from pipeline.text.words import function_words

LONGEST_SUMMARY = 2000

# A full stop after these ends no sentence.
_ABBREVIATION = re.compile(
    r"(?:^|[\s(])(?:St|Sts|Ste|Mt|Ft|Dr|Mr|Mrs|Ms|Prof|Rev|Hon|Rt|Gen|Lt|Col|Maj|Capt|Sgt|Adm|Brig"
    r"|Sen|Gov|Fr|vs?|c|ca|approx|lit|fl|syn|e\.g|i\.e|a\.k\.a)\.\s*$"
)
# After an initial, or a mark that is more often part of a title, only an opener starts a sentence.
_DOUBTFUL_END = r"(?:(?:^|[\s.(-])(?:[A-Z]|Jr|Sr|Inc|Co|Ltd|Bros|Corp|No{})\.|[!?])\s*$"
_DOUBTFUL = re.compile(_DOUBTFUL_END.format(""))
# Many languages write an ordinal with a full stop: "im 19. Jahrhundert", "Heinrich IV. Graf".
_DOUBTFUL_WITH_ORDINALS = re.compile(_DOUBTFUL_END.format(r"|\d{1,3}|[IVX]+"))
_MARK = re.compile(r"[.!?] ")
# After a number these are units, and not initials or titles, so any capitalised word may follow.
_UNIT_STOP = r"(?:(?<=\d\s[mgltsh])|(?<=\d\smm))\. (?=[A-Z][a-z])"
_ENGLISH_OPENERS = (
    "The|An?|It|Its|He|His|She|Her|They|Their|This|These|There|In|On|At|As|After|Since|With|For"
    "|From|During|Although|According|Born|Founded|Built|Located|Established|Originally"
)
_WITH_ORDINAL_STOPS = (
    *("bs", "cs", "da", "de", "et", "eu", "fi", "fo", "hr", "hu"),
    *("is", "lv", "nb", "nn", "no", "pl", "sk", "sl", "sr", "tr"),
)


def first_two(abstract: str, language: str = ENGLISH, title: str = "") -> str:
    """The first two sentences, less markup. Long ones are cut just past LONGEST_SUMMARY."""
    summary = _first_two(abstract.strip(), language, title)
    if has_debris(summary):
        return _first_two(without_debris(abstract[: 2 * LONGEST_SUMMARY]), language, title)
    return summary


def sentence_ends(text: str, language: str = ENGLISH, title: str = "") -> Iterator[int]:
    """The offset past each sentence and the space after it. None falls inside `title`."""
    opener, hidden_end, doubtful = _rules(language)
    name = without_bracket(title).rstrip(".!?") if _MARK.search(title) else ""

    def is_end(at: int) -> bool:
        return _ends_sentence(text, at, opener, doubtful) and not (
            name and _is_inside(name, text, at)
        )

    start = 0
    for piece in sentencex.segment(language, text):
        start = text.find(piece, start)
        stop = start + len(piece)
        # sentencex takes the "m." of "12 m. It is" for an initial, and an apostrophe for a quote.
        at = start
        while hidden := hidden_end.search(text, at, stop):
            at = hidden.end()
            if _is_outside_marks(text[start:at]) and is_end(at):
                yield at
        if not piece.isspace() and (stop == len(text) or is_end(stop)):
            yield stop
        start = stop


def _first_two(text: str, language: str, title: str) -> str:
    text = text[: LONGEST_SUMMARY + 100]
    ends = sentence_ends(text, language, title)
    next(ends, None)
    return text[: next(ends, None)].rstrip()


@cache
def _rules(language: str) -> tuple[re.Pattern[str], re.Pattern[str], re.Pattern[str]]:
    """Patterns for an opening word, an end that sentencex may miss, and one that it may invent."""
    capitalised = (re.escape(word.capitalize()) for word in sorted(function_words(language)))
    openers = _ENGLISH_OPENERS if language == ENGLISH else "|".join(capitalised)
    opener = rf"(?:{openers})\s" if openers else "(?!)"
    doubtful = _DOUBTFUL_WITH_ORDINALS if language in _WITH_ORDINAL_STOPS else _DOUBTFUL
    hidden_end = rf"\. (?={opener})" + (f"|{_UNIT_STOP}" if language == ENGLISH else "")
    return re.compile(opener), re.compile(hidden_end), doubtful


def _ends_sentence(text: str, end: int, opener: re.Pattern[str], doubtful: re.Pattern[str]) -> bool:
    before, after = text[max(end - 12, 0) : end], text[end : end + 24].lstrip()
    if after[:1].islower() or after[:1] in ",;)-":
        return False
    if before.endswith(". ") and len(before) > 8 and before[-9:-2].isalnum():
        return True  # too long for an abbreviation
    if _ABBREVIATION.search(before):
        return False
    return not doubtful.search(before) or bool(opener.match(after))


def _is_inside(name: str, text: str, at: int) -> bool:
    return text.find(name, max(at - len(name) + 1, 0), at + len(name) - 1) >= 0


def _is_outside_marks(before: str) -> bool:
    """Whether every bracket and quotation has been closed."""
    pairs_closed = all(
        before.count(a) <= before.count(b) for a, b in ("()", "[]", "“”", "«»", "„“")
    )
    return pairs_closed and not before.count('"') % 2
