"""Words, by spaCy's rules for each language.

spaCy splits each run of non-space characters on its own, so each distinct run is split once.
"""

import sys
from functools import cache, partial
from importlib.util import find_spec
from string import ascii_lowercase
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from pipeline.languages import ENGLISH
from pipeline.text.phrases import FUNCTION_WORDS


def tokenise(texts: pa.Array, language: str = ENGLISH) -> pa.ListArray:
    """The words of each text."""
    runs = pc.utf8_split_whitespace(texts)
    distinct = runs.flatten().dictionary_encode()
    split = _split_english if language == ENGLISH else partial(_split, language=language)
    words = pa.array(map(split, distinct.dictionary.to_pylist()), pa.list_(pa.string()))
    return regroup(words.take(distinct.indices), runs.offsets)


def regroup(lists: pa.ListArray, offsets: pa.Array) -> pa.ListArray:
    """One list for each run of `lists`, from one offset to the next."""
    return pa.ListArray.from_arrays(lists.offsets.take(offsets), lists.values)


def _split(chunk: str, language: str) -> tuple[str, ...]:
    if chunk.isalpha():
        return (chunk,)
    return tuple(token.text for token in tokenizer(language)(chunk))


def _split_english(chunk: str) -> tuple[str, ...]:
    # Nearly all runs are a plain word, perhaps with a mark that spaCy would always split off.
    word = chunk.lstrip('("').rstrip(',;:)"')
    if not chunk:
        return ()
    if word.isalpha() or word.isdigit():
        before, _, after = chunk.partition(word)
        return (*before, word, *after)
    word = chunk.removesuffix(".")
    if (
        (word.isalpha() and word[-1] in ascii_lowercase) or word.isdecimal()
    ) and chunk not in tokenizer(ENGLISH).rules:
        return word, "."
    return _split(chunk, ENGLISH)


def tokenizer(language: str = ENGLISH) -> Any:
    return _tokenizer(language)


@cache
def _tokenizer(language: str) -> Any:
    rules = _spacy_defaults(language)
    from spacy import util
    from spacy.tokenizer import Tokenizer
    from spacy.vocab import Vocab

    # A copied phrase leaves its hyphen behind, as in "[ext_1]-born", and a range is two numbers.
    return Tokenizer(
        Vocab(),
        rules={k: v for k, v in rules.tokenizer_exceptions.items() if k[0].isalpha() or "'" in k},
        prefix_search=util.compile_prefix_regex([*(rules.prefixes or ()), "[-/]"]).search,
        suffix_search=util.compile_suffix_regex([*(rules.suffixes or ()), "[-/]"]).search,
        infix_finditer=util.compile_infix_regex(
            [*(rules.infixes or ()), r"[–()<>\[\]\"]"]
        ).finditer,
    )


@cache
def function_words(language: str) -> frozenset[str]:
    """Words that name nothing, in lower case."""
    if language == ENGLISH:
        return FUNCTION_WORDS
    return frozenset(_spacy_defaults(language).stop_words)


def _spacy_defaults(language: str) -> Any:
    """spaCy's rules for the language, or its general ones for a language that it lacks."""
    # spaCy imports torch if it can, which takes seconds and hangs forked workers.
    hidden = "torch" not in sys.modules
    if hidden:
        sys.modules["torch"] = None  # type: ignore[assignment]
    try:
        from spacy.util import get_lang_class

        known = find_spec(f"spacy.lang.{language}")
        return get_lang_class(language if known else "xx").Defaults
    finally:
        if hidden:
            del sys.modules["torch"]
