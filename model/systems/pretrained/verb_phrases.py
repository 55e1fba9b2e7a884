"""Which wordings of one unfamiliar fact can be trusted to keep its direction.

From `character: Orin`, a small model writes "is a character of Orin" as readily as it writes "was
sponsored by Orin" from `sponsor: Orin`. A check by words passes both.
"""

from collections.abc import Sequence

from pipeline.text.phrases import FUNCTION_WORDS

STEM = 5
_COUNTS = frozenset(["number", "num"])


def keeps_direction(phrase: Sequence[str], predicate: str) -> bool:
    """`phrase` has the words after the sentence's subject, with all the predicate's among them."""
    words = [word for word in predicate.lower().split() if word not in FUNCTION_WORDS | _COUNTS]
    text = " ".join(phrase).lower()
    if not words or len(phrase) < 2 or any(word[:STEM] not in text for word in words):
        return False
    verb, second, *rest = phrase
    if verb in ("has", "had"):
        return True
    if verb in ("is", "was"):
        noun = words[-1]
        is_agent = noun.endswith(("er", "or")) and second in (f"{noun[:-2]}ed", f"{noun}ed")
        return rest[:1] == ["by"] if is_agent else second.endswith("ed") and second in words
    is_verb = words[0].endswith(("ing", "s")) and verb.endswith("s")
    return is_verb and verb[:STEM] == words[0][:STEM]
