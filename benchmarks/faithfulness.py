"""How true a run's summaries are, on random inputs of a corpus.

It prints the automatic figures, and with `--sheets` writes what a reader needs for the rest: each
text beside its triples, pairs of the run's and `plain`'s texts in shuffled order, and the corpus's
supported texts. `key.json` says which text of each pair is the run's.
"""

import argparse
import json
import random
from pathlib import Path

from model.inputs.evidence import Evidence, Wording
from model.metrics.faithfulness.grounding import count_expressed
from model.run import Run
from pipeline.english.relations import is_metadata, normal_label
from pipeline.format import literals
from pipeline.format.corpus import CorpusFolder
from pipeline.format.input import Input


def statements(source: Input) -> list[tuple[str, str, str]]:
    """The class and every triple, by their labels. They owe nothing to the system's frames."""
    rows = (
        [(source.label, "type", normal_label(source.label_of(source.type)))] if source.type else []
    )
    for subject, predicate, value, datatype, *_ in source.triples:
        forms = (
            literals.read(value, datatype).forms.values() if datatype else [source.label_of(value)]
        )
        label = normal_label(source.label_of(predicate))
        rows.append((source.label_of(subject), label, next(iter(forms), value)))
    return rows


def premise(source: Input) -> str:
    return " ".join(f"The {p} of {s} is {o}." for s, p, o in statements(source))


def write_sheets(folder: Path, sources: list[Input], texts: dict[str, list[str]]) -> None:
    draw = random.Random(0)
    key = [draw.choice("AB") for _ in sources]
    sheets: dict[str, list[str]] = {"summaries": [], "pairs": [], "supported": []}
    for n, (source, place) in enumerate(zip(sources, key, strict=True)):
        facts = "; ".join(f"{p} = {o}" for _, p, o in statements(source))
        head = f"{n + 1}. INPUT {source.label}: {facts}"
        a, b = (texts["run"][n], texts["plain"][n])[:: 1 if place == "A" else -1]
        sheets["summaries"].append(f"{head}\nTEXT {texts['run'][n]}\n")
        sheets["supported"].append(f"{head}\nTEXT {texts['supported'][n]}\n")
        sheets["pairs"].append(f"{n + 1}. {source.label}\nA {a}\nB {b}\n")
    folder.mkdir(parents=True, exist_ok=True)
    for name, entries in sheets.items():
        (folder / f"{name}.txt").write_text("\n".join(entries), "utf-8")
    (folder / "key.json").write_text(json.dumps(key))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=CorpusFolder, required=True)
    parser.add_argument("--run", type=Run.load, required=True)
    parser.add_argument("--split", default="test")
    parser.add_argument("--inputs", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--nli", help="an NLI model, such as facebook/bart-large-mnli")
    parser.add_argument("--sheets", type=Path, help="a folder for the reader's sheets")
    options = parser.parse_args()
    rows, lexicon = options.corpus.read(options.split), options.corpus.lexicon
    rows = rows.take(random.Random(options.seed).sample(range(len(rows)), options.inputs))
    sources = Input.all_of(rows)
    usual, whole = (options.run.generate(rows, lexicon, facts=facts) for facts in (None, "all"))

    triples = sum(len(source.triples) for source in sources)
    sayable = sum(
        not is_metadata(t.predicate, s.label_of(t.predicate)) for s in sources for t in s.triples
    )
    evidence = [Evidence.of(source, lexicon) for source in sources]
    for name, generations in (("by default", usual), ("with --facts all", whole)):
        named = (e.named_in(Wording(g.text)) for e, g in zip(evidence, generations, strict=True))
        expressed = sum(count for count, _ in map(count_expressed, named, evidence))
        said, fallbacks = (
            sum(len(g.said) for g in generations),
            sum(g.fallbacks for g in generations),
        )
        print(
            f"{name}: {expressed / triples:.1%} of {triples:,} triples expressed; "
            f"said {said / sayable:.1%} of the {sayable:,} that are not page metadata; "
            f"{fallbacks / sum(g.sentences for g in generations):.1%} of sentences fell back"
        )
    texts = [generation.text for generation in usual]
    if options.sheets:
        plain = [generation.text for generation in Run.load("plain").generate(rows, lexicon)]
        supported = [
            " ".join(s["text"] for s in each or ()) for each in rows["supported"].to_pylist()
        ]
        write_sheets(
            options.sheets, sources, {"run": texts, "plain": plain, "supported": supported}
        )
    if options.nli:
        from model.metrics.checker.entailment import Entailment

        odds = Entailment(options.nli, "auto")(list(zip(map(premise, sources), texts, strict=True)))
        print(f"entailed: {(odds[:, 0] > 0).mean():.1%}")
        for text, (entailment, _) in zip(texts, odds, strict=True):
            print(*[f"  not entailed: {text}\n"] * int(entailment <= 0), end="")


if __name__ == "__main__":
    main()
