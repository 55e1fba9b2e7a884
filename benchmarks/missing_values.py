"""How often a system's text lacks a value of its input, on random inputs of a corpus of pairs.

The match owes nothing to the system's own check. A value is present only if its words stand in the
text, whatever their case and punctuation, or those of a shorter name or of another spelling of a
number or a date. A yes or a no needs the longest word of its predicate, and a "no" a negation.
"""

import argparse
import random
import re
from itertools import zip_longest
from pathlib import Path

from anyascii import anyascii
from sacrebleu import BLEU, CHRF

from model.run import Run
from pipeline.format import literals
from pipeline.format.corpus import CorpusFolder
from pipeline.format.input import Input
from pipeline.format.slots import InputTriple
from pipeline.names import spelt_out, without_bracket


def words(text: str) -> str:
    return f" {' '.join(re.findall(r'[a-z]+|[0-9]+', anyascii(text).lower()))} "


def is_present(source: Input, triple: InputTriple, text: str, language: str) -> bool:
    if triple.object_token in ("<true>", "<false>"):
        cue = max(words(spelt_out(source.label_of(triple.predicate))).split(), key=len)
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
    parser.add_argument("run", help="a run folder, or plain")
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--split", default="test")
    parser.add_argument("--inputs", type=int, default=500)
    arguments = parser.parse_args()
    corpus = CorpusFolder(arguments.corpus)
    rows = corpus.read(arguments.split)
    rows = rows.take(random.Random(0).sample(range(len(rows)), min(arguments.inputs, len(rows))))
    generations = Run.load(arguments.run).generate(rows, corpus.lexicon, facts="all")
    texts, language, lacking = [each.text for each in generations], corpus.lexicon.language, 0
    for source, text in zip(Input.all_of(rows), texts, strict=True):
        missing = [t for t in source.triples if not is_present(source, t, words(text), language)]
        lacking += bool(missing)
        print(text)
        for triple in source.triples:
            terms = " | ".join(map(source.label_of, triple[:2]))
            value = triple.object if triple.datatype else source.label_of(triple.object)
            print(f"  {'MISSING ' * (triple in missing)}{terms} | {value}")
    references = list(zip_longest(*rows["references"].to_pylist()))
    print(f"A value is missing from {lacking} of {len(rows)} texts.")
    fallbacks = sum(each.fallbacks for each in generations)
    print(f"{fallbacks} of {sum(each.sentences for each in generations)} sentences are fallbacks.")
    for metric in (BLEU(), CHRF(word_order=2)):
        print(metric.corpus_score(texts, references))


if __name__ == "__main__":
    main()
