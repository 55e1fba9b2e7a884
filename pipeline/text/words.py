"""Words, by spaCy's English rules.

spaCy splits each run of non-space characters on its own, so each distinct run is split once.
"""

import sys
from functools import cache
from string import ascii_lowercase
from typing import Any


def tokenise(text: str) -> list[str]:
    return [token for chunk in text.split() for token in _SPLITS[chunk]]


class _Splits(dict[str, tuple[str, ...]]):
    def __missing__(self, chunk: str) -> tuple[str, ...]:
        if len(self) > 1 << 19:
            self.clear()
        tokens = self[chunk] = _split(chunk)
        return tokens


_SPLITS = _Splits()


def _split(chunk: str) -> tuple[str, ...]:
    # Nearly all runs are a plain word, perhaps with a mark that spaCy would always split off.
    word = chunk.lstrip('("').rstrip(',;:)"')
    if word.isalpha() or word.isdigit():
        before, _, after = chunk.partition(word)
        return (*before, word, *after)
    word = chunk.removesuffix(".")
    if (
        (word.isalpha() and word[-1] in ascii_lowercase) or word.isdecimal()
    ) and chunk not in _tokenizer().rules:
        return word, "."
    return tuple(token.text for token in _tokenizer()(chunk))


@cache
def _tokenizer() -> Any:
    # spaCy imports torch if it can, which takes seconds and hangs forked workers.
    hidden = "torch" not in sys.modules
    if hidden:
        sys.modules["torch"] = None  # type: ignore[assignment]
    try:
        from spacy import util
        from spacy.lang.en import English
        from spacy.tokenizer import Tokenizer
        from spacy.vocab import Vocab
    finally:
        if hidden:
            del sys.modules["torch"]

    # A copied phrase leaves its hyphen behind, as in "[ext_1]-born", and a range is two numbers.
    rules = English.Defaults
    return Tokenizer(
        Vocab(),
        rules={k: v for k, v in rules.tokenizer_exceptions.items() if k[0].isalpha() or "'" in k},
        prefix_search=util.compile_prefix_regex([*(rules.prefixes or ()), "[-/]"]).search,
        suffix_search=util.compile_suffix_regex([*(rules.suffixes or ()), "[-/]"]).search,
        infix_finditer=util.compile_infix_regex(
            [*(rules.infixes or ()), r"[–()<>\[\]\"]"]
        ).finditer,
    )
