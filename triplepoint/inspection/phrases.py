"""A text cut into phrases, each with the entity, triple and slot behind it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from html import escape
from itertools import groupby
from typing import Literal

Kind = Literal["text", "item", "copied", "mentioned", "linked", "predicate"]
Span = tuple[int, int]

_STYLES = {
    "item": "font-weight:600",
    "copied": "background:#2fa37a40;border-radius:3px;padding:0 2px",
    "mentioned": "border-bottom:2px dashed #2fa37a",
    "linked": "border-bottom:1px dotted",
}


@dataclass(frozen=True)
class Phrase:
    """A stretch of a summary, or a token of a target."""

    text: str
    kind: Kind = "text"
    """`copied` is a slot, `mentioned` another form of a triple's entity, `linked` in no triple.

    Only a generated text has `predicate`: the words of a triple's predicate.
    """
    entity: str | None = None
    triple: int | None = None
    slot: int | None = None
    cut: bool = False
    """Whether the supported text leaves it out, or words it otherwise."""

    def html(self) -> str:
        text, style = escape(self.text), _STYLES.get(self.kind)
        return f'<span style="{style}">{text}</span>' if style else text


def plain(phrases: Iterable[Phrase]) -> str:
    return "".join(phrase.text for phrase in phrases)


def spaced(tokens: Iterable[Phrase]) -> list[Phrase]:
    return [phrase for token in tokens for phrase in (Phrase(" "), token)][1:]


def with_cuts(phrases: Iterable[Phrase], kept: Sequence[Span]) -> Iterator[Phrase]:
    """The phrases, split where the `kept` spans of their text begin and end, and marked."""
    inside = {position for span in kept for position in range(*span)}
    start = 0
    for phrase in phrases:
        for is_kept, letters in groupby(enumerate(phrase.text, start), lambda at: at[0] in inside):
            text = "".join(letter for _, letter in letters)
            yield replace(phrase, text=text, cut=not is_kept)
        start += len(phrase.text)


def bracketing_cuts(phrases: Iterable[Phrase]) -> list[Phrase]:
    """The text with `[-` and `-]` around the words that were cut, as in a word diff."""
    shown = []
    for cut, run in groupby(phrases, lambda phrase: phrase.cut):
        text = plain(run)
        words = text.strip() if cut and text.strip(" .,;:()–") else ""
        shown.append(Phrase(text.replace(words, f"[-{words}-]") if words else text, cut=cut))
    return shown


def located(text: str, names: Iterable[Phrase]) -> list[Phrase]:
    """`text` split at the `names` that it holds as whole words. Of equal ones, the first counts."""
    by_text = {name.text: name for name in reversed(list(names)) if name.text}
    longest_first = "|".join(map(re.escape, sorted(by_text, key=len, reverse=True)))
    parts = re.split(rf"(?<!\w)({longest_first})(?!\w)", text) if by_text else [text]
    return [by_text[part] if i % 2 else Phrase(part) for i, part in enumerate(parts) if part]
