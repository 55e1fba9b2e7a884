"""Finding an article's main entity in its summary, under its title or another of its names."""

import re
from collections.abc import Sequence

from anyascii import anyascii
from rapidfuzz import fuzz

from pipeline.names import without_bracket
from pipeline.text.phrases import FUNCTION_WORDS, occurrences, without_overlaps

# Wikipedia opens with the subject's full name, which runs to a bracket, a comma or the verb.
_LEAD = re.compile(
    r"(?:(?:The|An?) )?(\S.{1,120}?(?:,? [JS]r\b\.?)?)"
    r"(?=\s*[(\[;]|,(?! [JS]r\b)|: | [-–—] | (?:is|was|are|were|has|had|or|also|refers|took|lies"
    r"|occurred|began|consists|covers|describes|represents|serves|served|will"
    r"|ist|war|sind|est|était|sont|es|fue|è|é|foi|är|er|jest|je)\b)"
)
_WORD = re.compile(r"[a-z0-9]+")
_PARTICLES = frozenset(
    "of the and for de del della di da du dos van von der den ten la le al el bin ibn y &".split()  # noqa: SIM905
)


def find_item(text: str, label: str, aliases: Sequence[str], person: bool) -> list[tuple[int, int]]:
    """The spans that name the item. `aliases` count only if its title and the lead both fail."""
    name = without_bracket(label)
    lowered = text.replace("İ", "i").lower()  # the one letter whose lower case is longer
    short = name.partition(", ")[0]
    spans = _spans(name, text, lowered) + (_spans(short, text, lowered) if short != name else [])
    lead = _LEAD.match(text)
    if lead and _names_item(lead[1], name, aliases, person, any(s < lead.end() for s, _ in spans)):
        # The title may run past the lead's comma.
        end = max([lead.end(), *(e for s, e in spans if s < lead.end())])
        start = min([lead.start(1), *(s for s, _ in spans)])
        spans = [(start, end), *spans]
    if not spans:
        found = [span for alias in aliases for span in _spans(alias, text, text)]
        spans = sorted(found, key=lambda span: (span[0], -span[1]))[:1]
    if spans and person:
        spans += _spans(short.rpartition(" ")[2], text, text)
    spans = without_overlaps(spans)
    return spans[:1] + [span for span in spans[1:] if stands_alone(text, *span)]


def stands_alone(text: str, start: int, end: int) -> bool:
    """Whether the span is a whole name, with no capitalised word right before or after it."""
    return not (capital_follows(text, end) or capital_precedes(text, start))


def capital_follows(text: str, end: int) -> bool:
    return text[end : end + 1] in (" ", "-") and text[end + 1 : end + 2].isupper()


def capital_precedes(text: str, start: int) -> bool:
    if start < 2 or text[start - 1] not in " -" or not text[start - 2].isalpha():
        return False
    word = text[text.rfind(" ", 0, start - 1) + 1 : start - 1].lstrip('("')
    return word[:1].isupper() and word.lower() not in FUNCTION_WORDS


def _spans(name: str, text: str, searched: str) -> list[tuple[int, int]]:
    """Where `name` stands; if `searched` is the lowered text, its first mention in any case."""
    starts = occurrences(name, text)
    if searched is not text:
        first = occurrences(name.lower(), searched)[:1]
        # "Rome" is not "rome", but a title's first capital says nothing about "arch bridge".
        if first and (not starts or (first[0] < starts[0] and (" " in name or first[0] < 5))):
            starts = first + starts
    return [(start, min(start + len(name), len(text))) for start in starts]


def _names_item(lead: str, name: str, aliases: Sequence[str], person: bool, titled: bool) -> bool:
    if lead == name or lead in aliases:
        return True
    words = lead.split()
    ordinary = sum(word.islower() and word not in _PARTICLES for word in words)
    if len(words) > 14 or words[0] in ("In", "On", "At", "As", "For", "During", "Since", "After"):
        return False
    if titled:
        # "Sir Isaac Newton" is one name. "The town of Lima" and "Lima's history" are not.
        return not ordinary
    title, said = _stems(name), _stems(lead)
    shared = len(title & said)
    if fuzz.ratio(name.lower(), lead.lower()) >= 80:
        return True
    if person:
        return shared > 0 and ordinary <= 1
    # "Gateway Football Club" for "Gateway United F.C.": they start alike.
    alike = 2 * shared >= min(len(title), len(said)) or name.split()[:1] == words[:1]
    return shared > 0 and alike and ordinary <= shared + 1


def _stems(text: str) -> set[str]:
    return {word[:5] for word in _WORD.findall(anyascii(text).lower()) if word not in _PARTICLES}
