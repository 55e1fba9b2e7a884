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
    judged = [words for words in common if len(words) >= _FEWEST_WORDS]
    enough = max(_AGREEMENT * len(judged), _FEWEST_TEXTS)
    # The detector errs on short texts, so English's commonest words must agree with it.
    is_english = language == ENGLISH
    suspects = [words for words in judged if _ENGLISH_WORDS.isdisjoint(words) == is_english]
    if len(suspects) < enough:
        return
    import py3langid

    found = Counter(py3langid.classify(" ".join(words))[0] for words in suspects)
    likeliest, count = found.most_common(1)[0]
    if count >= enough and (likeliest == ENGLISH) != is_english:
        raise TriplepointError(
            f"The texts in {source} are not in {language_name(language)}: they look like "
            f"`{likeliest}`. Give their language, as in --language {likeliest}."
        )
