"""Compare the checker's scores with people's ratings of WebNLG 2017.

python -m benchmarks.checker --data DIR

DIR holds ratings/.
"""

import argparse
import time
from pathlib import Path

import pandas as pd
from scipy.stats import spearmanr

from model.inputs.triple_labels import labels_of_terms
from model.metrics.checker.judge import Checker


def ratings(checker: Checker, data: Path) -> None:
    rated = pd.read_csv(data / "ratings/webnlg2017-means.csv.xz", keep_default_na=False)
    pairs = [
        ([labels_of_terms(triple.split(" | ")) for triple in row.mr.split("<br>")], row.text)
        for row in rated.itertuples()
    ]
    started = time.perf_counter()
    judgements = checker.judge(pairs)
    print(f"{len(pairs):,} texts, {len(pairs) / (time.perf_counter() - started):.1f} a second")
    for name in ("score", "coverage", "support"):
        rated[name] = [getattr(judgement, name) for judgement in judgements]
        print(f"{name}: pooled Spearman {spearmanr(rated[name], rated.semantics)[0]:.3f}")
    teams = rated.groupby("team")[["score", "semantics"]]
    within = teams.apply(lambda team: spearmanr(team.score, team.semantics)[0])
    print(teams.mean().assign(spearman=within).round(3))
    print(f"between systems: Pearson {teams.mean().corr().iloc[0, 1]:.3f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--model", help="another NLI model")
    options = parser.parse_args()
    ratings(Checker.load(options.model), options.data)
