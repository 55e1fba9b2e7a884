"""How outputs and references become the tokens that are scored. Both sides are treated alike."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from anyascii import anyascii
from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a

from pipeline.errors import TriplepointError
from pipeline.format.tokens import mask_number
from pipeline.format.traits import Traits

_TOKEN = re.compile(r"<\w+>|\d+(?:[.,]\d+)+|\w+|\S")
_WEBNLG_TOKEN = re.compile(r"\w+|[^\w\s]")
# Thai, Lao, Myanmar, Khmer, kana and Han, which are written without spaces.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")


@dataclass(frozen=True)
class Recipe:
    name: str
    """The recipe's name in a score's signature."""
    normalise: Callable[[str], str]
    """From a text to its tokens, joined by spaces."""
    measures: tuple[str, ...]
    references: int | None = None
    """How many references count. BLEU pads an input that has fewer with empty ones."""
    several_references: bool = False
    cased: bool = False
    challenge: tuple[str, ...] = ()
    """The measures in the tables of the WebNLG challenge that scored this way, if one did."""

    def normalise_references(self, texts: Sequence[str]) -> tuple[str, ...]:
        return tuple(map(self.normalise, texts[: self.references]))


def recipe_for(traits: Traits, masked: bool = False) -> Recipe:
    """`masked` is for a corpus built with `--paper`, whose systems write no real numbers."""
    recipe = MASKED_SUMMARIES if masked else _BY_TRAIT.get(traits.recipe)
    if not recipe:
        raise TriplepointError(
            f"This release knows no scoring recipe {traits.recipe!r}. Upgrade Triplepoint."
        )
    if traits.complete_texts:
        recipe = replace(recipe, several_references=True)
    if traits.language == "en":
        return recipe
    if recipe.normalise in (_words, _webnlg_words):
        recipe = replace(recipe, name="words-any-script", normalise=_words_of_any_script)
    # METEOR's stems, synonyms and paraphrases are English.
    measures, challenge = (
        tuple(name for name in names if name != "meteor")
        for names in (recipe.measures, recipe.challenge)
    )
    return replace(recipe, measures=measures, challenge=challenge)


def _words(text: str) -> str:
    return " ".join(_TOKEN.findall(unicodedata.normalize("NFC", text).lower()))


def _masked_words(text: str) -> str:
    return " ".join(map(mask_number, _words(text).split()))


def _words_of_any_script(text: str) -> str:
    """A vowel sign stays in its word. In a script without spaces, each character is a token."""
    text = _UNSPACED.sub(r" \g<0> ", unicodedata.normalize("NFC", text).lower())
    runs = groupby(text, lambda character: unicodedata.category(character)[0] in "LM")
    return " ".join(
        token
        for is_word, run in runs
        for token in (["".join(run)] if is_word else _TOKEN.findall("".join(run)))
    )


def _webnlg_words(text: str) -> str:
    return " ".join(_WEBNLG_TOKEN.findall(anyascii(text).lower()))


PARENT = ("parent", "parent_precision", "parent_recall")
_USUAL = ("bleu2", "bleu3", "bleu4", "rouge_l", "meteor", "chrf", *PARENT)

SUMMARIES = Recipe("words", _words, _USUAL)
MASKED_SUMMARIES = Recipe("words-numbers-masked", _masked_words, _USUAL)
WEBNLG = Recipe(
    "webnlg-2017",
    _webnlg_words,
    (*_USUAL, "ter"),
    references=3,
    challenge=("bleu4", "meteor", "ter"),
)
WEBNLG_2020 = Recipe(
    "13a",
    Tokenizer13a(),
    (*_USUAL, "chrf++", "ter"),
    cased=True,
    challenge=("bleu4", "chrf++", "meteor", "ter"),
)
_BY_TRAIT = {"summaries": SUMMARIES, "webnlg-2017": WEBNLG, "webnlg-2020": WEBNLG_2020}
