"""A corpus as pairs files, for other toolkits."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pipeline.english.words import label_words
from pipeline.errors import TriplepointError
from pipeline.format import literals
from pipeline.format.corpus import SPLITS, CorpusFolder
from pipeline.format.input import INPUT_COLUMNS, Input
from pipeline.format.slots import InputTriple
from pipeline.languages import ENGLISH
from pipeline.names import title
from pipeline.runtime.files import replacing

_COLUMNS = (*INPUT_COLUMNS, "summary", "references", "input_id", "supported")
_UNITS = "http://dbpedia.org/datatype/"
_EXACT_STYLES = ("iso", "unit", "given")


def export_corpus(path: str | Path, out: str | Path, supported: bool = False) -> dict[str, int]:
    """Write a file for each split into a new or empty folder, and return the lines of each.

    With `supported`, a pair is the supported part of a text and the triples that it says.
    """
    corpus, out = CorpusFolder(path), Path(out)
    # A complete text is its own supported part.
    supported = supported and not corpus.manifest.traits.complete_texts
    if supported and corpus.manifest.format_version == 1:
        raise TriplepointError(f"{path} has format 1, with no supported text. Build it again.")
    if supported and corpus.manifest.traits.language != ENGLISH:
        raise TriplepointError("Only English summaries have a supported text. Drop --supported.")
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise TriplepointError(f"{out} is not empty. Export into a new or empty folder.")
    out.mkdir(parents=True, exist_ok=True)
    lines = dict.fromkeys(SPLITS, 0)
    for split in SPLITS:
        with replacing(out / f"{split}.jsonl") as partial, partial.open("w", encoding="utf-8") as f:
            for pair in _pairs(corpus, split, supported):
                f.write(json.dumps(pair, ensure_ascii=False) + "\n")
                lines[split] += 1
    return lines


def _pairs(corpus: CorpusFolder, split: str, supported: bool) -> Iterator[dict[str, Any]]:
    batches = (b for table in corpus.tables(split, _COLUMNS) for b in table.to_batches(1024))
    for row in (row for batch in batches for row in batch.to_pylist()):
        source, text = Input.of(row), row["summary"]
        triples = source.triples
        if supported:
            sentences = row["supported"] or []
            text = " ".join(sentence["text"] for sentence in sentences)
            said = {number for sentence in sentences for number in sentence["triples"]}
            triples = [triples[number - 1] for number in sorted(said)]
        terms = [_terms(source, triple) for triple in triples]
        kind = _words(source, source.type) if source.type else ""
        if kind and (not supported or kind.rpartition(" ")[2].lower() in text.lower()):
            terms.insert(0, [source.label, "type", kind])
        pair = {"triples": [each for each in terms if all(map(str.strip, each))], "text": text}
        if split != "train" and row["references"] and not supported:
            pair["references"] = row["references"]
        if row["category"]:
            pair["category"] = row["category"]
        if text and pair["triples"]:
            yield {"id": row["input_id"] or source.item, **pair}


def _terms(source: Input, triple: InputTriple) -> list[str]:
    object_ = _value(triple) if triple.datatype else source.label_of(triple.object)
    return [source.label_of(triple.subject), _words(source, triple.predicate), object_]


def _words(source: Input, iri: str) -> str:
    """A predicate's or a class's label: "birth place" for `dbo:birthPlace`."""
    return source.labels.get(iri) or " ".join(label_words(title(iri)))


def _value(triple: InputTriple) -> str:
    """A literal without its dump's quirks, such as an exponent or a year padded to a date."""
    datatype = triple.datatype or ""
    forms = literals.read(triple.object, datatype).forms
    exact = (forms[style] for style in _EXACT_STYLES if style in forms)
    value = next(exact, None) or next(iter(forms.values()), triple.object)
    return f"{value} ({title(datatype)})" if datatype.startswith(_UNITS) else value
