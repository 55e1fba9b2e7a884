"""Cutting an abstract to its first two sentences."""

import re

import sentencex

LONGEST_SUMMARY = 2000

# A full stop after these ends no sentence.
_ABBREVIATION = re.compile(
    r"(?:^|[\s(])(?:St|Sts|Ste|Mt|Ft|Dr|Mr|Mrs|Ms|Prof|Rev|Hon|Rt|Gen|Lt|Col|Maj|Capt|Sgt|Adm|Brig"
    r"|Sen|Gov|Fr|vs?|c|ca|approx|lit|fl|syn|e\.g|i\.e|a\.k\.a)\.\s*$"
)
# After an initial, a new sentence shows by its first word.
_INITIAL = re.compile(r"(?:^|[\s.(-])(?:[A-Z]|Jr|Sr|Inc|Co|Ltd|Bros|Corp|No)\.\s*$")
_OPENER = re.compile(
    r"(?:The|An?|It|Its|He|His|She|Her|They|Their|This|These|There|In|On|At|As|After|Since|With"
    r"|For|From|During|Although|According|Born|Founded|Built|Located|Established|Originally)\s"
)


def first_two(abstract: str) -> str:
    """The first two sentences as written, cut a little past LONGEST_SUMMARY if they are longer."""
    text = abstract.strip()[: LONGEST_SUMMARY + 100]
    end = sentences = 0
    for piece in sentencex.segment("en", text):
        end = text.find(piece, end) + len(piece)
        sentences += bool(piece.strip()) and _ends_sentence(text, end)
        if sentences == 2:
            return text[:end].rstrip()
    return text


def _ends_sentence(text: str, end: int) -> bool:
    before, after = text[max(end - 12, 0) : end], text[end : end + 14].lstrip()
    if after[:1].islower() or after[:1] in ",;)":
        return False
    if before.endswith(". ") and len(before) > 8 and before[-9:-2].isalnum():
        return True  # too long for an abbreviation
    if _ABBREVIATION.search(before):
        return False
    return not _INITIAL.search(before) or bool(_OPENER.match(after))
