"""Fit the checker's weights, or compare its scores with people's ratings.

python -m benchmarks.checker fit --data DIR
python -m benchmarks.checker ratings --data DIR

DIR holds webnlg/ and ratings/. Fitting never reads WebNLG's ratings or its test set.
"""

import argparse
import random
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import spearmanr
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_predict

from model.inputs.triple_labels import Labels, labels_of_terms
from model.metrics.checker.judge import Case, Checker
from model.metrics.checker.questions import Question
from pipeline.sources.webnlg.release import read_release

Example = tuple[str, str, Question, bool]
"""What is asked about (`triple` or `sentence`), where it is from, the question and its answer."""


def corrupted_pairs(data: Path, count: int, draw: random.Random) -> Iterator[Example]:
    """WebNLG's training texts, with their own triples and with one of them changed."""
    entries = read_release(data / "webnlg", ["train"])["train"]
    graphs = [list(map(labels_of_terms, entry.triples)) for entry in entries]
    everything = sorted({triple for graph in graphs for triple in graph})
    for index in draw.sample(range(len(entries)), count):
        triples, text = graphs[index], draw.choice(entries[index].texts)
        text = text.lower() if draw.random() < 0.3 else text
        at, sound = draw.randrange(len(triples)), Case(triples, text)
        fault, wrong = _corruption(triples[at], triples, everything, draw)
        yield "triple", "webnlg", sound.questions[at], True
        if wrong in triples:
            continue
        yield "triple", fault, Case([*triples, wrong], text).questions[len(triples)], False
        # The sentence that says the triple is unsupported once the triple is gone or wrong.
        named = [sound.alignment.share_named(triples[at][2], s) for s in sound.sentences]
        sentence = len(triples) + int(np.argmax(named))
        yield "sentence", "webnlg", sound.questions[sentence], True
        changed = Case([*triples[:at], wrong, *triples[at + 1 :]], text)
        if len(changed.sentences) == len(sound.sentences):
            yield "sentence", fault, changed.questions[sentence], False


def _corruption(
    triple: Labels, triples: list[Labels], everything: list[Labels], draw: random.Random
) -> tuple[str, Labels]:
    subject, predicate, object_ = triple
    objects = [o for _, _, o in triples]
    alike = [t for t in everything if t[1] == predicate]
    faults = {
        "other fact": [t for t in everything if t[0] == subject and t[2] not in objects],
        "other object": [(subject, predicate, o) for _, _, o in alike if o not in objects],
        "other subject": [(s, predicate, object_) for s, _, _ in alike if s != subject],
        "other predicate": [(subject, draw.choice(everything)[1], object_)],
        "mixed roles": [(subject, predicate, o) for o in objects if o != object_],
    }
    weights = [weight * bool(f) for weight, f in zip((4, 3, 1, 1, 1), faults.values(), strict=True)]
    (fault,) = draw.choices(list(faults), weights)
    return fault, draw.choice(faults[fault])


def rated_sentences(data: Path, count: int) -> Iterator[Example]:
    """Single triples with people's verdicts, whose predicates WebNLG mostly lacks."""
    rel2text = pd.read_csv(data / "ratings/rel2text.tsv.xz", sep="\t", quoting=3, dtype=str)
    rel2text = rel2text[rel2text.state != "extra"].dropna(subset=["head", "tail", "response"])
    wdv = pd.read_csv(data / "ratings/wdv.csv.xz", dtype=str)
    rated = [
        ("rel2text", (row.head, row.relation, row.tail), row.response, row.state != "corrupted")
        for row in rel2text.sample(count, random_state=0).itertuples()
    ] + [
        ("wdv", terms, row.processed_verbalisation, float(row.adequacy_maj) == 0)
        for row in wdv.sample(count // 2, random_state=0).itertuples()
        for terms in [(row.entity_label, row.property_label, row.object_label)]
    ]
    for source, terms, text, adequate in rated:
        questions = Case([labels_of_terms(terms)], text).questions
        if len(questions) == 2:
            yield "triple", source, questions[0], adequate
            yield "sentence", source, questions[1], adequate


def fit(checker: Checker, data: Path, count: int) -> None:
    examples = [*corrupted_pairs(data, count, random.Random(0)), *rated_sentences(data, count // 2)]
    for kind in ("triple", "sentence"):
        _, sources, questions, truth = zip(*(e for e in examples if e[0] == kind), strict=True)
        features, model = checker.features(questions), LogisticRegression(max_iter=1000)
        held_out = cross_val_predict(model, features[:, 1:], truth, method="predict_proba")[:, 1]
        model.fit(features[:, 1:], truth)
        print(kind, tuple(np.round([*model.intercept_, *model.coef_[0]], 3).tolist()))
        print(f"{len(truth):,} questions, cross-validated AUC {roc_auc_score(truth, held_out):.3f}")
        right = pd.Series((held_out >= 0.5) == np.array(truth))
        print(right.groupby([list(sources), list(truth)]).agg(["mean", "size"]).round(2))


def ratings(checker: Checker, data: Path) -> None:
    rated = pd.read_csv(data / "ratings/webnlg2017-means.csv.xz", keep_default_na=False)
    pairs = [
        ([labels_of_terms(triple.split(" | ")) for triple in row.mr.split("<br>")], row.text)
        for row in rated.itertuples()
    ]
    started = time.process_time()
    judgements = checker.judge(pairs)
    print(f"{len(pairs):,} texts, {len(pairs) / (time.process_time() - started):.1f} a CPU second")
    for name in ("score", "coverage", "support"):
        rated[name] = [getattr(judgement, name) for judgement in judgements]
        print(f"{name}: pooled Spearman {spearmanr(rated[name], rated.semantics)[0]:.3f}")
    teams = rated.groupby("team")[["score", "semantics"]]
    within = teams.apply(lambda team: spearmanr(team.score, team.semantics)[0])
    print(teams.mean().assign(spearman=within).round(3))
    print(f"between systems: Pearson {teams.mean().corr().iloc[0, 1]:.3f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=["fit", "ratings"])
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--model", help="another NLI model")
    parser.add_argument("--texts", type=int, default=400, help="WebNLG texts to fit on")
    options = parser.parse_args()
    loaded = Checker.load(options.model)
    if options.job == "fit":
        fit(loaded, options.data, options.texts)
    else:
        ratings(loaded, options.data)
