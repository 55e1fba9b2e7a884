"""How outputs and references become the tokens that are scored. Both sides are treated alike."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from pipeline.errors import TriplepointError
from pipeline.format.tokens import mask_number

_TOKEN = re.compile(r"<\w+>|\d+(?:[.,]\d+)+|\w+|\S")
_WEBNLG_TOKEN = re.compile(r"\w+|[^\w\s]")


@dataclass(frozen=True)
class Recipe:
    name: str
    """As it stands in the signatures."""
    normalise: Callable[[str], str]
    """From a text to its tokens, joined by spaces."""
    measures: tuple[str, ...]
    references: int | None = None
    """How many references count. BLEU pads an input that has fewer with empty ones."""

    def normalise_references(self, texts: Sequence[str]) -> tuple[str, ...]:
        return tuple(map(self.normalise, texts[: self.references]))


def _words(text: str) -> str:
    return " ".join(_TOKEN.findall(unicodedata.normalize("NFC", text).lower()))


def _masked_words(text: str) -> str:
    return " ".join(map(mask_number, _words(text).split()))


def _webnlg_words(text: str) -> str:
    try:
        from anyascii import anyascii
    except ImportError as error:
        raise TriplepointError("WebNLG's scores need `pip install anyascii`.") from error
    return " ".join(_WEBNLG_TOKEN.findall(anyascii(text).lower()))


_TABLE_5 = ("bleu2", "bleu3", "bleu4", "rouge_l", "meteor", "chrf")

SUMMARIES = Recipe("words", _words, _TABLE_5)
MASKED_SUMMARIES = Recipe("words-numbers-masked", _masked_words, _TABLE_5)
WEBNLG = Recipe("webnlg-2017", _webnlg_words, (*_TABLE_5, "ter"), references=3)
