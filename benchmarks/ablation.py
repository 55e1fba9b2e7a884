"""What each part of `grounded` is worth, on the validation split.

WebNLG's validation split has no unseen category. So on WebNLG some categories are taken out of
training, and only those are scored.
"""

import argparse
import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.compute as pc
import pyarrow.parquet as pq

from model.evaluation.split import Split
from model.metrics.measures import value
from model.run import Run, train
from model.systems.grounded.system import Grounded
from pipeline.format.corpus import CorpusFolder

IN_THE_BEAM = [
    ("certainty", 0),
    ("certainty", 1),
    ("least_copy", 0),
    ("reward", 0),
    ("omission", 0),
]
IN_TRAINING = {
    "muon": False,
    "coverage": False,
    "graph_layers": 0,
    "copy_label": False,
    "cut_asides": False,
    "copy_predicates": False,
    "forget": 0,
}
HELD_OUT = ["Airport", "Astronaut", "ComicsCharacter", "SportsTeam"]
MEASURES = ("bleu4", "triples_expressed", "unsupported")


def reduced(corpus: CorpusFolder, out: Path, every: int) -> Path:
    """A copy with every nth training row. On WebNLG, it holds the categories out."""
    shutil.copytree(corpus.path, out, dirs_exist_ok=True)
    is_held = pc.field("category").isin(HELD_OUT)
    manifest = replace(corpus.manifest, splits={}, files={})
    for split, wanted, step in (("train", ~is_held, every), ("validation", is_held, 1)):
        rows, name = corpus.read(split), f"data/{split}.parquet"
        rows = rows.filter(wanted) if manifest.name == "webnlg" else rows
        rows = rows.take(np.arange(0, len(rows), step))
        pq.write_table(rows, out / name)
        manifest.splits[split], manifest.files[name] = len(rows), (out / name).stat().st_size
    manifest.save(out)
    return out


def report(name: str, run: Run, split: Split, **changes: Any) -> None:
    model = Grounded(
        run.path, run.lexicon, run.record.settings | changes, "auto", run.record.traits
    )
    model.load()
    texts = [g.text for g in replace(run, model=model).generate(split.rows, split.corpus.lexicon)]
    [counts] = split.count([[texts]], ["bleu4"])
    figures = [f"{value(counts, m):.1f}" for m in MEASURES]
    print(f"| {name} | {run.record.seconds:.0f} |", " | ".join(figures), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=CorpusFolder, required=True)
    parser.add_argument("--runs", type=Path, required=True, help="a folder for the trained runs")
    parser.add_argument("--epochs", type=int)
    parser.add_argument("--every", type=int, default=1, help="train on every nth row")
    parser.add_argument("--inputs", type=int, default=1000)
    parser.add_argument("--without", nargs="*", choices=IN_TRAINING, default=list(IN_TRAINING))
    options = parser.parse_args()
    corpus = reduced(options.corpus, options.runs / "corpus", options.every)
    split = Split(corpus, "validation")
    spread = np.linspace(0, len(split) - 1, options.inputs, dtype=int)
    split.rows = split.rows.take(np.unique(spread))

    def trained(name: str, **changes: Any) -> Run:
        train(corpus, options.runs / name, "grounded", "small", options.epochs, **changes)
        return Run.load(options.runs / name)

    print(f"{len(split):,} inputs\n| variant | seconds |", " | ".join(MEASURES), "|")
    whole = trained("whole")
    report("whole", whole, split)
    for name, setting in IN_THE_BEAM:
        if whole.record.settings[name] != setting:
            report(f"{name}={setting}", whole, split, **{name: setting})
    for name in options.without:
        if whole.record.settings[name]:
            report(f"without {name}", trained(name, **{name: IN_TRAINING[name]}), split)


if __name__ == "__main__":
    main()
