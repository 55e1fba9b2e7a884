"""Noticing that a user's texts are not in the language that the build was told."""

from collections import Counter
from collections.abc import Iterable

from pipeline.errors import TriplepointError
from pipeline.languages import ENGLISH, language_name

SAMPLE = 200
"""Enough texts to judge a file by."""

_FEWEST_WORDS = 4
_FEWEST_TEXTS = 3
_AGREEMENT = 0.8


def check_texts(texts: Iterable[str], language: str, source: str) -> None:
    """Refuse English texts for another language, and the reverse.

    Two other languages are never told apart: a detector confuses close ones.
    """
    import py3langid

    # Names are often foreign, so only the words in lower case count.
    common = ([word for word in text.split() if word.islower()] for text in texts)
    found = Counter(py3langid.classify(" ".join(w))[0] for w in common if len(w) >= _FEWEST_WORDS)
    for likeliest, count in found.most_common(1):
        is_sure = count >= max(_AGREEMENT * found.total(), _FEWEST_TEXTS)
        if is_sure and (likeliest == ENGLISH) != (language == ENGLISH):
            raise TriplepointError(
                f"The texts in {source} are not in {language_name(language)}: they look like "
                f"`{likeliest}`. Give their language, as in --language {likeliest}."
            )
