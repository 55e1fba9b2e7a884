"""Names in any script, through a tokeniser that lacks most scripts.

T5 reads "Łódź" as "<unk>ód<unk>". So the model is given a stand-in that it can spell, "Lodz", and
the name is put back in what it writes.
"""

import re
from collections.abc import Mapping
from functools import cache
from itertools import count
from string import ascii_lowercase

from anyascii import anyascii
from tokenizers import Tokenizer

_WORD = re.compile(r"(?:\w|[^\s!\"'(),\-./:;?|–—‘’“”])+")


class Speller:
    LONGEST = 512
    """Tokens in a source or a text: as many as T5 was pretrained on."""

    def __init__(self, tokeniser: Tokenizer) -> None:
        self.tokeniser = tokeniser
        tokeniser.no_truncation()
        tokeniser.no_padding()
        self.knows = cache(self._knows)

    def stand_ins(self, source: str) -> dict[str, str]:
        """For each word that the tokeniser would lose, one that no other word here is."""
        words = dict.fromkeys(_WORD.findall(source))
        taken, stand_ins = {word.lower() for word in words}, {}
        for word in words:
            if not self.can_spell(word):
                stem = self._transliterated(word) or "X"
                spellings = (stem + _suffix(number) for number in count())
                stand_ins[word] = next(s for s in spellings if s.lower() not in taken)
                taken.add(stand_ins[word].lower())
        return stand_ins

    def respell(self, text: str, stand_ins: Mapping[str, str]) -> str:
        """The text as the model reads or learns it."""

        def spelling(match: re.Match[str]) -> str:
            word = match[0]
            if self.can_spell(word):
                return word
            return stand_ins.get(word) or self._transliterated(word)

        return _WORD.sub(spelling, text)

    def can_spell(self, word: str) -> bool:
        return all(map(self.knows, word))

    def _knows(self, character: str) -> bool:
        """`<` is left out, so that no name can spell a control token such as `</s>`."""
        tokens = self.tokeniser.encode(f"a{character}a", add_special_tokens=False).ids
        return character != "<" and self.tokeniser.decode(tokens) == f"a{character}a"

    def _transliterated(self, word: str) -> str:
        return "".join(filter(self.knows, "".join(_WORD.findall(anyascii(word)))))


def restore(text: str, stand_ins: Mapping[str, str]) -> str:
    """What the model wrote, with each name in its own spelling."""
    names = {stand_in: word for word, stand_in in stand_ins.items()}
    return _WORD.sub(lambda match: names.get(match[0], match[0]), text)


def _suffix(number: int) -> str:
    """Nothing for 0, then a to z, then aa and so on."""
    return _suffix((number - 1) // 26) + ascii_lowercase[(number - 1) % 26] if number else ""
