"""Noticing that a user's texts are not in the language that the build was told."""

from collections import Counter
from collections.abc import Iterable

from pipeline.errors import TriplepointError
from pipeline.languages import ENGLISH, language_name

SAMPLE = 200
"""Enough texts to judge a file by."""

_ENGLISH_WORDS = frozenset(("the", "and", "of", "with", "by", "from", "it", "has", "that"))
_FEWEST_WORDS = 4
_FEWEST_TEXTS = 3
_AGREEMENT = 0.8


def check_texts(texts: Iterable[str], language: str, source: str) -> None:
    """Refuse English texts for another language, and the reverse.

    Two other languages are never told apart: a detector confuses close ones.
    """
    # Names are often foreign, so only the words in lower case count.
    common = ([word for word in text.split() if word.islower()] for text in texts)
    found = Counter(
        _language_of(words) or language for words in common if len(words) >= _FEWEST_WORDS
    )
    for likeliest, count in found.most_common(1):
        is_sure = count >= max(_AGREEMENT * found.total(), _FEWEST_TEXTS)
        if is_sure and (likeliest == ENGLISH) != (language == ENGLISH):
            raise TriplepointError(
                f"The texts in {source} are not in {language_name(language)}: they look like "
                f"`{likeliest}`. Give their language, as in --language {likeliest}."
            )


def _language_of(words: list[str]) -> str | None:
    """None where English's commonest words speak against the detector, which can err."""
    import py3langid

    language = py3langid.classify(" ".join(words))[0]
    return language if (language == ENGLISH) != _ENGLISH_WORDS.isdisjoint(words) else None
