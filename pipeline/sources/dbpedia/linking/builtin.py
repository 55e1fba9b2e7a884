"""The built-in linker: the longest phrase wins, and an article's neighbours win ties."""

import re
from collections.abc import Iterable, Sequence
from functools import cache

from pipeline.format.slots import CAPITALISED_NOUNS, Entity, label_forms
from pipeline.sources.dbpedia.linking.dictionary import LONGEST_PHRASE, Dictionary
from pipeline.sources.dbpedia.linking.item import capital_follows, capital_precedes
from pipeline.text.phrases import FUNCTION_WORDS, is_boundary, occurrences, without_overlaps

Link = tuple[int, int, int]
"""Start, end and the entity's number."""
Alias = tuple[str, int, int]
"""A form, its weight and the entity's number."""

_WORD = re.compile(r"\w+")
# Heads that a title needs and running text drops: "Rock music", "Private university".
_HEAD = re.compile(
    r" (?:music|film|languages?|university|school|architecture|fiction|(?:video )?game"
    r"|(?:(?:wo)?men's )?(?:football|basketball|baseball|ice hockey))$"
)
# "German: Der Prozess" names a language, and says nothing about Germany.
_LANGUAGE_NOTES = (":", " pronunciation", " title", " for ")


def neighbour_aliases(iri: str, entity: Entity, number: int) -> list[Alias]:
    """Forms of a label that are too loose to link anywhere, but safe beside the entity's triple."""
    forms = label_forms(iri, entity)
    if not forms:
        return []
    name, loose = forms[0], []
    if name.rpartition(" ")[2][1:].islower() and (" " not in name or not name.istitle()):
        common = name[0].lower() + name[1:]
        loose = [common, common + "s", _HEAD.sub("", name), _HEAD.sub("", common)]
    elif len(words := name.split()) > 2 and len(initials := _initials(words)) > 2:
        loose = [initials]
    if "-" in name:
        loose += [form.replace("-", " ") for form in (name, *loose)]
    weights = dict.fromkeys(loose, 1) | dict.fromkeys(forms, 2)
    return [
        (f, weight, number) for f, weight in weights.items() if f[1:] and f not in FUNCTION_WORDS
    ]


class BuiltinLinker:
    def __init__(self, dictionary: Dictionary, language: str) -> None:
        self._capitals_mark_names = language not in CAPITALISED_NOUNS
        self._phrases = dictionary.phrases
        self._may_begin = cache(self._begins_phrase)
        self._entity_of = memoryview(dictionary.entity_of)

    def link(
        self, text: str, item: Sequence[Link], neighbours: Iterable[list[Alias]]
    ) -> list[Link]:
        """The item's spans, and links for the rest of the text."""
        ranked = [
            (len(form), True, weight, -entity, start)
            for aliases in neighbours
            for form, weight, entity in aliases
            if form in text
            for start in occurrences(form, text)
        ]
        near = {(start, start + length) for length, *_, start in ranked}
        ranked += [(e - s, False, 0, -entity, s) for s, e, entity in self._known(text, item[0])]
        ranked.sort(reverse=True)
        spans = [
            (start, start + length, -entity)
            for length, is_near, _, entity, start in ranked
            if not _hides_neighbour(text, start, start + length, is_near, near)
        ]
        links = without_overlaps([*item, *spans])
        # In "die Hauptstadt Berlin", a capital beside a neighbour does not make a longer name.
        trusted = (
            item if self._capitals_mark_names else [*item, *(s for s in links if s[:2] in near)]
        )
        return _whole_names(text, links, trusted, near)

    def _known(self, text: str, skipped: Link) -> list[Link]:
        """The dictionary's longest phrase at each word that no earlier phrase covers."""
        links = []
        covered = 0
        may_begin = self._may_begin
        for word in [word for word in _WORD.finditer(text) if may_begin(word[0])]:
            start = word.start()
            if start < covered or skipped[0] <= start < skipped[1]:
                continue
            for phrase in reversed(self._phrases.prefixes(text[start : start + LONGEST_PHRASE])):
                end = start + len(phrase)
                # Any word has a capital at the start of a sentence.
                opens = end == word.end() and (start < 2 or "." in text[start - 2 : start])
                if not opens and is_boundary(text, end):
                    links.append((start, end, self._entity_of[self._phrases[phrase]]))
                    if ", " not in phrase:
                        covered = end
                        break
        return links

    def _begins_phrase(self, word: str) -> bool:
        if not word.islower():
            return True
        longer = (next(self._phrases.iterkeys(word + space), None) for space in " -")
        return word not in FUNCTION_WORDS and (word in self._phrases or any(longer))


def _initials(words: list[str]) -> str:
    return "".join(word[0] for word in words if word[0].isupper())


def _hides_neighbour(
    text: str, start: int, end: int, is_near: bool, near: set[tuple[int, int]]
) -> bool:
    """ "Lima, Ohio" is two mentions if the triples hold Ohio, or hold only Lima."""
    comma = text.find(", ", start, end)
    if comma < 0:
        return False
    has_head, has_tail = (start, comma) in near, (comma + 2, end) in near
    return has_head and has_tail if is_near else has_head or has_tail


def _whole_names(
    text: str, links: list[Link], trusted: Sequence[Link], near: set[tuple[int, int]]
) -> list[Link]:
    """Drop each piece of a longer, unknown name, such as "Ohio" in "Ohio Valley Museum"."""
    ends = {end for _, end, _ in links}
    kept: list[Link] = []
    for link in reversed(links):
        start, end, _ = link
        if link not in trusted and text[start].isupper():
            is_near, is_one_word = (start, end) in near, " " not in text[start:end]
            # A neighbour may stand next to another name: "an American Catholic".
            if capital_follows(text, end) and not (is_near and kept and kept[-1][0] == end + 1):
                continue
            # A title may stand before a full name: "President Jane Roe".
            if (
                is_one_word
                and capital_precedes(text, start)
                and not (is_near and start - 1 in ends)
            ):
                continue
            in_brackets = text.rfind("(", 0, start) > text.rfind(")", 0, start)
            if is_one_word and in_brackets and text.startswith(_LANGUAGE_NOTES, end):
                continue
        kept.append(link)
    return kept[::-1]
