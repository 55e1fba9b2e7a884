"""The built-in linker: the longest phrase wins, and an article's neighbours win ties."""

import re
from collections.abc import Iterable, Sequence

from pipeline.linking.dictionary import LONGEST_PHRASE, Dictionary
from pipeline.linking.item import capital_follows, capital_precedes
from pipeline.linking.phrases import FUNCTION_WORDS, is_boundary, occurrences, without_overlaps

Link = tuple[int, int, int]
"""Start, end and the entity's number."""
Alias = tuple[str, int, int]
"""A form, its weight and the entity's number."""

_WORD = re.compile(r"\w+")


class BuiltinLinker:
    def __init__(self, dictionary: Dictionary) -> None:
        self._prefixes = dictionary.phrases.iter_prefixes_with_ids
        self._entity_of = memoryview(dictionary.entity_of)

    def link(self, text: str, item: Sequence[Link], neighbours: Iterable[Alias]) -> list[Link]:
        """The item's spans, and links for the rest of the text."""
        ranked = [
            (len(form), 1, weight, -entity, start)
            for form, weight, entity in neighbours
            if form in text
            for start in occurrences(form, text)
        ]
        near = {start for *_, start in ranked}
        for start, end, entity in self._known_phrases(text, item[0][:2]):
            # "Lima, Ohio" must not hide an "Ohio" that the triples hold.
            comma = text.find(", ", start, end)
            if comma < 0 or not (start in near or comma + 2 in near):
                ranked.append((end - start, 0, 0, -entity, start))
        ranked.sort(reverse=True)
        spans = [(start, start + length, -entity) for length, _, _, entity, start in ranked]
        links = without_overlaps([*item, *spans], len(text))
        return [
            link
            for index, link in enumerate(links)
            if link in item or _is_whole(text, links, index, link[0] in near)
        ]

    def _known_phrases(self, text: str, skipped: tuple[int, int]) -> list[Link]:
        """The dictionary's longest phrase at each word that no earlier phrase covers."""
        links = []
        covered = 0
        for word in _WORD.finditer(text):
            start = word.start()
            if start < covered or word[0] in FUNCTION_WORDS or skipped[0] <= start < skipped[1]:
                continue
            for phrase, number in reversed([*self._prefixes(text[start : start + LONGEST_PHRASE])]):
                end = start + len(phrase)
                # Any word has a capital at the start of a sentence.
                opens = end == word.end() and (start < 2 or "." in text[start - 2 : start])
                if not opens and is_boundary(text, end):
                    links.append((start, end, self._entity_of[number]))
                    covered = start if ", " in phrase else end
                    break
        return links


def _is_whole(text: str, links: Sequence[Link], index: int, is_neighbour: bool) -> bool:
    """False for a piece of a longer, unknown name, such as "Ohio" in "Ohio Valley Museum"."""
    start, end, _ = links[index]
    if not text[start].isupper():
        return True
    follows = index + 1 < len(links) and links[index + 1][0] == end + 1
    if capital_follows(text, end) and not (follows and is_neighbour):
        return False
    # A title may stand before a full name: "President Jane Roe".
    precedes = index > 0 and links[index - 1][1] == start - 1
    return (
        " " in text[start:end] or not capital_precedes(text, start) or (precedes and is_neighbour)
    )
