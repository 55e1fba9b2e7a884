"""How often a system's text lacks a value of its input, on a corpus of pairs.

The match owes nothing to the system's own check. A value counts as present only if its words stand in
the text, whatever their case and punctuation, or those of a shorter name or another spelling of a
number or a date. A yes or a no needs the first word of its predicate, and a "no" a negation.
"""

import argparse
import re
from pathlib import Path

from anyascii import anyascii

from model.evaluation.outputs import read_outputs
from pipeline.format import literals
from pipeline.format.corpus import CorpusFolder
from pipeline.format.input import INPUT_COLUMNS, Input
from pipeline.format.slots import InputTriple
from pipeline.names import spelt_out, title, without_bracket


def words(text: str) -> str:
    return f" {' '.join(re.findall(r'[a-z]+|[0-9]+', anyascii(text).lower()))} "


def is_present(source: Input, triple: InputTriple, text: str, language: str) -> bool:
    if triple.object_token in ("<true>", "<false>"):
        cue = words(spelt_out(source.label_of(triple.predicate))).split()[0]
        is_negated = bool(re.search(r" (?:not?|non|\w+n t) ", text))
        return f" {cue}" in text and (is_negated or triple.object_token == "<true>")
    if triple.datatype:
        forms = [
            triple.object,
            *literals.read(triple.object, triple.datatype, language).forms.values(),
        ]
    else:
        forms = [without_bracket(source.label_of(triple.object)).partition(", ")[0]]
    return any(words(form) in text or words(form).isspace() for form in forms)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("outputs", type=Path, help="as `evaluate --predictions` writes them")
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--split", default="test")
    arguments = parser.parse_args()
    corpus = CorpusFolder(arguments.corpus)
    sources = Input.all_of(corpus.read(arguments.split, INPUT_COLUMNS))
    language, lacking = corpus.lexicon.language, 0
    for source, text in zip(sources, read_outputs(arguments.outputs, len(sources)), strict=True):
        missing = [t for t in source.triples if not is_present(source, t, words(text), language)]
        if missing:
            lacking += 1
            print(text, *(f"  lacks {title(t.predicate)}: {t.object}" for t in missing), sep="\n")
    print(f"A value is missing from {lacking:,} of {len(sources):,} texts.")


if __name__ == "__main__":
    main()
