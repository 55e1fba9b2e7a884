"""A name that the model has copied badly, put right: "Tür Anıtı" for "Türk Anıtı"."""

import re
from collections.abc import Collection, Iterable, Iterator

from rapidfuzz import fuzz, process

from model.inputs.evidence import folded_words
from pipeline.format.tokens import detokenise
from pipeline.text.phrases import FUNCTION_WORDS

LEAST_LIKENESS = 86
LONGEST_NAME = 16
"""In words."""

_HEAD = re.compile(r"([A-Z].+?) (?:of|in) (?:the )?[A-Z].*")
_DIGITS = re.compile(r"\d+")


def mended(tokens: list[str], missing: Iterable[str], names: Collection[str]) -> list[str]:
    """Each `missing` name takes the place of the phrase most like it, if that has its digits.

    A name that was cut short, as "Prime Minister" for "Prime Minister of Peru", is made whole.
    A token among `names` is a sound mention, and stays unless it is a part of the missing name.
    """
    for name in sorted(missing, key=len, reverse=True):
        others = {other for other in names if other not in name}
        phrases = {
            span: phrase
            for span in _spans(tokens, others, min(name.count(" ") + 3, LONGEST_NAME))
            if _DIGITS.findall(phrase := detokenise(tokens[slice(*span)])) == _DIGITS.findall(name)
        }
        found = process.extractOne(
            name, phrases, scorer=fuzz.ratio, processor=str.lower, score_cutoff=LEAST_LIKENESS
        )
        if found and folded_words(found[0]) != folded_words(name):
            phrase, _, (start, end) = found
            spelling = name.lower() if phrase.islower() and name[1:].islower() else name
            start -= bool(start) and name.lower().startswith(f"{tokens[start - 1].lower()} ")
            tokens = [*tokens[:start], spelling, *tokens[end:]]
        # "The University" may stand for another name with that word, so a shared head stays.
        elif (
            not found and (head := _HEAD.fullmatch(name)) and all(head[1] not in o for o in others)
        ):
            spans = (span for span, phrase in phrases.items() if phrase == head[1])
            if span := next((s for s in spans if _stands_alone(tokens, *s)), None):
                tokens = [*tokens[: span[0]], name, *tokens[span[1] :]]
    return tokens


def _stands_alone(tokens: list[str], start: int, end: int) -> bool:
    """Whether a phrase is a whole name, and no part of a longer one."""
    before, after = tokens[start - 1] if start > 1 else "", "".join(tokens[end : end + 1])
    is_joined = (before[:1].isupper() and before.lower() not in FUNCTION_WORDS) or after == "of"
    return not (is_joined or after[:1].isupper())


def _spans(tokens: list[str], names: Collection[str], longest: int) -> Iterator[tuple[int, int]]:
    """The phrases within a sentence that start and end with a word of some weight."""
    weighty = [token[0].isalnum() and token.lower() not in FUNCTION_WORDS for token in tokens]
    for start in range(len(tokens)):
        for last in range(start, min(start + longest, len(tokens))):
            if tokens[last] == "." or tokens[last] in names:
                break
            if weighty[start] and weighty[last]:
                yield start, last + 1
