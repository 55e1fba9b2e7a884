"""What each part of `grounded` is worth, on the validation split.

Each variant is scored twice: on the inputs as they are, and "as new", with their entities and
predicates made unknown to the encoder. WebNLG's validation split has no unseen category, so that
is the only view of unseen inputs that does not touch the test split.
"""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from model.evaluation.split import Split
from model.metrics.measures import value
from model.run import Run, train
from model.systems.grounded.system import Grounded
from pipeline.names import DBO, DBR
from pipeline.tokens import UNKNOWN_TYPE

IN_TRAINING = {"coverage": False, "graph_layers": 0, "copy_predicates": False, "forget": 0.0}
IN_THE_BEAM = {"strict": False, "omission": 0.0, "level": 4}
MEASURES = ("bleu4", "triples_expressed", "unsupported", "repetition")


def as_new(rows: pa.Table) -> pa.Table:
    records = rows.to_pylist()
    for triple in (triple for record in records for triple in record["triples"]):
        triple["predicate"] = triple["predicate"].replace(DBO, "http://example.org/")
        for token in ("subject_token", "object_token"):
            if triple[token].startswith(DBR):
                triple[token] = UNKNOWN_TYPE
    return pa.Table.from_pylist(records, rows.schema)


def report(name: str, run: Run, split: Split, **changes: Any) -> None:
    model = Grounded(run.path, run.lexicon, run.record.settings | changes, "auto")
    model.load()
    run, lexicon = replace(run, model=model), split.corpus.lexicon
    texts = [[[g.text for g in run.generate(r, lexicon)]] for r in (split.rows, as_new(split.rows))]
    usual, new = split.count(texts, ["bleu4"])
    figures = [*(value(usual, measure) for measure in MEASURES), value(new, "bleu4")]
    print(f"| {name} |", " | ".join(f"{figure:.1f}" for figure in figures), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, required=True)
    parser.add_argument("--runs", type=Path, required=True, help="a folder for the trained runs")
    parser.add_argument("--epochs", type=int)
    parser.add_argument("--inputs", type=int, default=872)
    parser.add_argument("--beam-only", action="store_true", help="train only the whole system")
    options = parser.parse_args()
    split = Split(options.corpus, "validation")
    split.rows = split.rows.take(
        np.unique(np.linspace(0, len(split) - 1, options.inputs, dtype=int))
    )

    def trained(name: str, **changes: Any) -> Run:
        train(options.corpus, options.runs / name, "grounded", "small", options.epochs, **changes)
        return Run.load(options.runs / name)

    print("| variant |", " | ".join(MEASURES), "| bleu4 as new |")
    whole = trained("whole")
    report("whole", whole, split)
    for name, setting in IN_THE_BEAM.items():
        if whole.record.settings[name] != setting:
            report(f"{name}={setting}", whole, split, **{name: setting})
    for name, setting in {} if options.beam_only else IN_TRAINING.items():
        report(f"{name}={setting}", trained(name, **{name: setting}), split)


if __name__ == "__main__":
    main()
