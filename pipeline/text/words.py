"""Words, by spaCy's English rules.

spaCy splits each run of non-space characters on its own, so each distinct run is split once.
"""

import sys
from functools import cache
from string import ascii_lowercase
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc


def tokenise(texts: pa.Array) -> pa.ListArray:
    """The words of each text."""
    runs = pc.utf8_split_whitespace(texts)
    distinct = runs.flatten().dictionary_encode()
    words = pa.array(map(_split, distinct.dictionary.to_pylist()), pa.list_(pa.string()))
    return regroup(words.take(distinct.indices), runs.offsets)


def regroup(lists: pa.ListArray, offsets: pa.Array) -> pa.ListArray:
    """One list for each run of `lists`, from one offset to the next."""
    return pa.ListArray.from_arrays(lists.offsets.take(offsets), lists.values)


def _split(chunk: str) -> tuple[str, ...]:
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
    ) and chunk not in tokenizer().rules:
        return word, "."
    return tuple(token.text for token in tokenizer()(chunk))


@cache
def tokenizer() -> Any:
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
