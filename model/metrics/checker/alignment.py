"""Which words of a text name which subject or object, and which words nothing accounts for."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from anyascii import anyascii
from rapidfuzz.distance import Prefix
from rapidfuzz.fuzz import ratio

from model.inputs.triple_labels import Labels
from pipeline.languages import MONTHS
from pipeline.names import without_bracket

LEAST_LIKENESS = 80
"""Of two spellings of one word, in percent."""

_WORD = re.compile(
    r"(?:(?<![^\s(])(?:[-−–]|[Mm]inus ))?"
    r"(?:\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d+)?(?:st|nd|rd|th)?)"
    r"|(?:[^\W\d_]\.){2,}|[^\W\d_]+"
)
_NUMBER = re.compile(r"(-|minus )?0*(\d+(?:\.\d*[1-9])?)(?:\.0*|(?<=\d)0*)?(?:st|nd|rd|th)?")
_NUMERALS = "1 two three four five six seven eight nine ten eleven twelve"
_DIGITS = {
    name.lower(): str(number)
    for names in (MONTHS, [month[:3] for month in MONTHS], _NUMERALS.split())
    for number, name in enumerate(names, 1)
}
_SIGN_BEFORE = re.compile(r"(?<!\S)[-−+$€£¥]+$")
_SIGN_AFTER = re.compile(r"[+#%°€]*")
_SENTENCE_END = re.compile(r"[.!?][\"”’)]*\s+")
# Words that join facts, or carry one, and claim nothing by themselves.
_EMPTY = frozenset(
    """a about addition additionally along also although among an and another are area around as at
    based be became been being belong belongs both but by called can come comes considered consists
    contain contains could de did do does during either for found from given goes had has have
    having he her here hers him his however in include included includes including inside into is it
    its itself just kind known lies like located location made name named of on one or other part
    place provided referred s same served serves she situated so such than that the their them there
    these they this those to type under up use used uses using was well were what when where whereas
    which while whilst who whom whose with within
    """.split()  # noqa: SIM905
)
# A predicate's word, and the verbs that say it.
_VERBS = {
    "birth": "born",
    "death": "died",
    "language": "spoken speak",
    "author": "written wrote",
    "architect": "designed",
    "leader": "led",
    "alma": "graduated attended studied",
    "club": "play",
    "team": "play",
    "league": "play compete",
    "country": "originates",
}


class Word(NamedTuple):
    start: int
    end: int
    folded: str


class Alignment:
    def __init__(self, triples: Sequence[Labels], text: str) -> None:
        self.text = text
        self.words = [Word(*match.span(), _fold(match[0])) for match in _WORD.finditer(text)]
        terms = dict.fromkeys(term for s, _, o in triples for term in (s, o))
        self.owners: list[set[str]] = [set() for _ in self.words]
        """For each word, the terms in whose exact mention it stands."""
        self._find_mentions(terms)
        known = {word for triple in triples for label in triple for word in _folded(label)}
        known.update(*(_VERBS.get(word, "").split() for word in known))
        self.strays = [
            index
            for index, (word, owners) in enumerate(zip(self.words, self.owners, strict=True))
            if not (owners or word.folded in _EMPTY or _is_among(word.folded, known))
        ]
        """The places of the words that the input lacks."""

    def share_named(self, term: str, within: range | None = None) -> float:
        """How much of the term's name the text holds, from 0 to 1.

        "Lima" gets nothing from a mention of "Lima Airport".
        """
        places = within or range(len(self.words))
        if any(term in self.owners[index] for index in places):
            return 1
        words = {self.words[i].folded for i in places if not self.owners[i]}
        shares = [0.0]
        for form in _forms(term):
            parts = [word for word in form if word not in _EMPTY] or form
            shares.append(sum(_is_among(part, words) for part in parts) / len(parts))
        return max(shares)

    def sentences(self) -> list[range]:
        """The places of each sentence's words. Capitals play no part: some systems write none."""
        starts = [0]
        for index in range(1, len(self.words)):
            last, word = self.words[index - 1 : index + 1]
            ends = _SENTENCE_END.search(self.text, last.end - 1, word.start)
            abbreviated = last.end - last.start <= 2 and last.folded.isalpha()
            abbreviated |= self.text[last.end - 1] == "."
            in_name = self.owners[index - 1] & self.owners[index]
            opens = self.text[word.start].isupper() and word.folded in _EMPTY
            if ends and not in_name and (opens or not abbreviated):
                starts.append(index)
        return list(map(range, starts, [*starts[1:], len(self.words)])) if self.words else []

    def span(self, places: range) -> tuple[int, int]:
        """With the signs at its ends, as in "$12", "45%" and "C++"."""
        start, end = self.words[places[0]].start, self.words[places[-1]].end
        before = _SIGN_BEFORE.search(self.text, max(0, start - 2), start)
        after = _SIGN_AFTER.match(self.text, end)
        return before.start() if before else start, after.end() if after else end

    def is_name_or_number(self, index: int) -> bool:
        first = self.text[self.words[index].start]
        return first.isupper() or self.words[index].folded[-1:].isdigit()

    def has_stray_number(self, places: range) -> bool:
        """Whether they hold digits that the input lacks. A count in words, as "two", is none."""
        words = (self.words[index] for index in self.strays if index in places)
        return any(char.isdigit() for start, end, _ in words for char in self.text[start:end])

    def _find_mentions(self, terms: Iterable[str]) -> None:
        """Longer names go first, and a word belongs to one mention."""
        named: dict[tuple[str, ...], set[str]] = {}
        for term in terms:
            for form in _forms(term):
                named.setdefault(form, set()).add(term)
        folded = tuple(word.folded for word in self.words)
        for length in sorted(set(map(len, named)), reverse=True):
            for start in range(len(folded) - length + 1):
                owners = named.get(folded[start : start + length])
                if owners and not any(self.owners[start : start + length]):
                    self.owners[start : start + length] = [owners] * length


@lru_cache(maxsize=1 << 16)
def _forms(term: str) -> list[tuple[str, ...]]:
    """The usual ways to write a name: whole, without its gloss or its region, and by initials."""
    name = without_bracket(term)
    forms = [_folded(term), _folded(name)]
    if ", " in name and not any(map(str.isdigit, name)):
        forms.append(_folded(name.partition(", ")[0]))
    initials = "".join(word[0] for word in name.split() if word[0].isupper())
    if len(initials) > 1 and (short := _fold(initials)) not in _EMPTY:
        forms.append((short,))
    return [form for form in dict.fromkeys(forms) if form]


@lru_cache(maxsize=1 << 16)
def _folded(label: str) -> tuple[str, ...]:
    return tuple(map(_fold, _WORD.findall(label)))


@lru_cache(maxsize=1 << 16)
def _fold(word: str) -> str:
    """One spelling for "U.S." and "us", for "1,530.0" and "1530th", and for "March" and "03"."""
    word = anyascii(word).lower().replace(",", "")
    if number := _NUMBER.fullmatch(word):
        return "-" * bool(number[1]) + number[2]
    return _DIGITS.get(word) or word.replace(".", "")


def _is_among(word: str, words: set[str]) -> bool:
    """A word may be inflected or misspelt. A number must be exact."""
    if word in words or len(word) < 4 or not word.isalpha():
        return word in words
    return any(
        ratio(word, other) >= LEAST_LIKENESS
        or Prefix.similarity(word, other) >= max(4, min(len(word), len(other)) - 2)
        for other in words
    )
