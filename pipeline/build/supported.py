"""The supported text: the part of a summary that its triples bear out."""

from collections.abc import Set
from typing import Any

from pipeline.english.extract import find_facts, noun_spans, sentences_of
from pipeline.english.facts import describe
from pipeline.english.realise import realise
from pipeline.format.input import Input
from pipeline.format.tokens import detokenise
from pipeline.format.traits import Traits
from pipeline.text.phrases import without_overlaps


def supported_text(
    source: Input, summary: str, mentioned: Set[str], traits: Traits
) -> list[dict[str, Any]] | None:
    """The corpus's `supported` column. Only English can be cut, so other languages have none.

    `mentioned` has the entities and literals that the summary is aligned with.
    """
    if traits.complete_texts:
        every = list(range(1, len(source.triples) + 1))
        return [{"text": summary, "triples": every, "kept": [(0, len(summary))]}] if summary else []
    if traits.language != "en":
        return None
    description = describe(source, terms=mentioned)
    found = find_facts(summary, description)
    spans = {each.phrase.fact: each.spans for each in found}
    rows = []
    for sentence in sentences_of(description, found):
        pieces = realise(description.subject, sentence)
        kept = [span for phrase in sentence.phrases for span in spans[phrase.fact]]
        if sentence.opens:
            kept += noun_spans(summary, description)
        text = detokenise(piece.text for piece in pieces)
        rows.append(
            {
                "text": text,
                "triples": sentence.triples(description.subject),
                "kept": without_overlaps(kept),
            }
        )
    return rows
