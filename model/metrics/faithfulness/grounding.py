"""Automatic stand-ins for the paper's human judgements of coverage and contradiction.

They match words, so they see whether a text names the right things, not whether it relates them
rightly. Each returns a numerator and a denominator.
"""

import re

from model.inputs.evidence import WORD, Evidence, Wording, fold

_SENTENCE_END = re.compile(r"[.!?]\W*\s\W*$")
_OPENERS = frozenset(
    ["a", "an", "at", "he", "her", "his", "in", "it", "its", "of", "on", "she", "the", "they"]
)


def count_expressed(named: set[str], evidence: Evidence) -> tuple[int, int]:
    """Triples with both ends named, out of all. The item counts as named: it may be a pronoun."""
    named = named | {evidence.item}
    expressed = sum(t.subject in named and t.object in named for t in evidence.triples)
    return expressed, len(evidence.triples)


def count_missing(named: set[str], evidence: Evidence) -> tuple[int, int]:
    """Whether the text leaves out any entity that has a name. Literals do not count."""
    entities = {t.subject for t in evidence.triples}
    entities |= {t.object for t in evidence.triples if not t.datatype}
    return any(evidence.names[entity] for entity in entities - named), 1


def count_unsupported(text: Wording, evidence: Evidence) -> tuple[int, int]:
    """The text's names and numbers that have a word which the input lacks, out of all of them."""
    claims = _names_and_numbers(text.text, evidence.words)
    supported = sum(
        evidence.words.issuperset(claim) or (len(claim) > 1 and evidence.holds(claim))
        for claim in claims
    )
    return len(claims) - supported, len(claims)


def _names_and_numbers(text: str, known: frozenset[str]) -> list[list[str]]:
    """Each number, and each run of capitalised words, folded.

    A sentence's first word has its capital anyway, so it counts only if the input holds it.
    """
    claims: list[list[str]] = []
    previous, end, in_name = "", 0, False
    for match in WORD.finditer(text):
        word = match[0]
        capital = word[0].isupper()
        if capital:
            gap, folded = text[end : match.start()], fold(word)
            abbreviated = in_name and len(previous) <= 2 and gap.strip() == "."
            if not previous or (_SENTENCE_END.search(gap) and not abbreviated):
                capital, in_name = folded in known and folded not in _OPENERS, False
            elif abbreviated and folded in _OPENERS:
                capital = False
            if capital and in_name and (abbreviated or gap in (" ", "-")):
                claims[-1].append(folded)
            elif capital:
                claims.append([folded])
        elif word[0].isdigit():
            claims.append([fold(word)])
        previous, end, in_name = word, match.end(), capital
    return claims
