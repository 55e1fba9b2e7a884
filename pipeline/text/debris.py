"""Removing what is left of a Wikipedia page's markup, and is no part of its prose."""

import re

# The joiners U+200C and U+200D stay: Persian and the Indic scripts spell with them.
_INVISIBLE = r"\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff"
_HATNOTE_START = (
    # "For Ever is a film in which we see ..." is prose: it has a verb, and no comma before "see".
    r'(?:For (?:[^."]{3,150}?, ?|(?:(?! (?:is|was) )[^."]){3,150}?\b)see '
    r"|(?:[Nn]ot to be confused with|See also|Main articles?)\b"
    r'|This (?:article|page) (?:is about|refers to)\b|"[^"]{1,80}" redirects? here|Coordinates: )'
)
# In quotation marks where the page had italics, and else up to a full stop or the line's end.
_HATNOTE = re.compile(
    rf"\"{_HATNOTE_START}.*?\"\.?(?=\s+[\"A-Z0-9]|\s*$)\s*"
    rf"|{_HATNOTE_START}.*?(?:(?<!\b[A-Z])(?<!\bSt)\.\"?(?=\s|[A-Z][a-z])|\n|$)\s*"
)
_LIST = re.compile(r"\n\s*[*#•]")
_REPLACEMENTS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\u200b(?<=\d.)(?=\d)", " "),  # in a fraction: "1 1⁄3"
        (rf"[{_INVISIBLE}]+", ""),
        (r"\{ ?\{[^{}]*(?:\{\{[^{}]*\}\}[^{}]*)*\} ?\}|\{ ?\{ ?[\w-]* ?", ""),  # a template
        (r"\[\[(?:File|Image|Category):(?:[^\[\]]|\[\[[^\]]*\]\])*(?:\]\]|$)", ""),
        (r"\[\[(?:[^\[\]|]*\|)?((?:[^\[\]]|\[[^\[\]]*\])*)\]\]", r"\1"),  # a link's text stays
        (r"<ref\b[^<>]*(?<!/)>[^<]*</ref>|</?(?:ref|span|small|su[bp]|nowiki|div)\b[^<>]*>", ""),
        (r"</?br ?/?>", " "),
        (
            r"(?<=\S) ?\[(?:\d{1,2}|[a-e]|(?:note|nb) \d+|citation needed| \[update\])\](?![\w-])",
            "",
        ),
        (r" \( ?(?:listen|help·info)\)", ""),
        (r"\.mw-parser-output [^{}]*\{[^{}]*\}", ""),  # a template's style sheet
        (r"Coordinates: [-\d°′″NSEW./; ]*\d", ""),
        (r"[ \t-\r]{2,}|[\t-\r]", " "),
        # Where a pronunciation was: "Name (; born 1942)".
        (r" \([\s;,:/\[\]]*\)", ""),
        (r"\(\s*[;,:][\s;,:]*", "("),
    )
]
_BRACKET_DEBRIS = re.compile(r"\((?:[\s;,:/)]|listen|help·)")


def has_debris(text: str) -> bool:
    """A quick test. If it is false, `without_debris` would change nothing that matters."""
    return bool(
        not text.replace("\xa0", " ").isprintable()
        or "[" in text
        or "{" in text
        or "<" in text
        or "Coordinates: " in text
        or text.startswith(("*", "|"))
        or text.endswith(":")
        or _BRACKET_DEBRIS.search(text)
        or _HATNOTE.match(text)
    )


def without_debris(text: str) -> str:
    """The prose of an abstract, up to its first list. Infobox fields alone give no text."""
    text = text.strip().removeprefix("* ")
    if text.startswith("|"):
        return ""
    text = _before_list(_without_hatnotes(text))
    for pattern, replacement in _REPLACEMENTS:
        text = pattern.sub(replacement, text)
    return _without_hatnotes(text.strip())


def _without_hatnotes(text: str) -> str:
    while hatnote := _HATNOTE.match(text):
        text = text[hatnote.end() :]
    return text


def _before_list(text: str) -> str:
    """Nothing marks the end of a list, so all is cut from the words that lead up to it."""
    if not (bullet := _LIST.search(text)):
        return text
    before = text[: bullet.start()].rstrip()
    if not before.endswith(":"):
        return before
    return before[: before.rfind(". ") + 1] or before.removesuffix(":")
