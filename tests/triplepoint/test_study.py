"""Making a study, its spreadsheets, and its results."""

import csv
import json
import random
import shutil
from collections import Counter
from dataclasses import replace

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from typer.testing import CliRunner

from pipeline.errors import TriplepointError
from pipeline.format.corpus import Manifest
from tests.triplepoint.studies import expected_means, new_study, true_answer, write_outputs
from triplepoint import open_corpus
from triplepoint.cli import app
from triplepoint.study.create import draw_by_class
from triplepoint.study.design import REFERENCES, Study, Task
from triplepoint.study.gold import load_gold
from triplepoint.study.scores import Criterion, judge_task


def study(*arguments):
    return CliRunner().invoke(app, ["study", *map(str, arguments)], catch_exceptions=False).stdout


def results(folder):
    return json.loads(study("results", folder, "--json"))


def write_csv(path, rows, **options):
    with path.open("w", newline="", encoding="utf-8-sig") as file:
        csv.writer(file, **options).writerows(rows)
    return path


def test_new_freezes_the_texts_of_large_inputs(demo_corpus, tmp_path):
    source = write_outputs(demo_corpus, tmp_path)[0]
    command = "new", tmp_path / "s", demo_corpus, "--systems", f"{source}, plain", "--inputs", 8
    study(*command)
    made = Study.load(tmp_path / "s")
    test = open_corpus(demo_corpus).folder.read("test").to_pylist()
    assert (made.systems, made.raters, len(made.inputs)) == (["alpha", "plain"], 10, 8)
    for input_ in made.inputs:
        assert len(input_.facts) == len(test[input_.row]["triples"]) >= 6
        assert input_.texts["alpha"].endswith(f"#{input_.row}")
        assert input_.texts[REFERENCES] == test[input_.row]["summary"]
        assert not any("http" in part or "_" in part for fact in input_.facts for part in fact)
    assert "0%" in study("results", tmp_path / "s")
    with pytest.raises(TriplepointError, match="already holds a study"):
        study(*command)
    with pytest.raises(TriplepointError, match="Lower --inputs or --min-triples"):
        study("new", tmp_path / "t", *command[2:5], "--inputs", 999)
    assert not (tmp_path / "t").exists()


@given(st.integers(0, 99), st.integers(1, 40))
def test_classes_are_drawn_in_proportion_until_they_run_out(seed, size):
    classes = dict(enumerate("a" * 50 + "b" * 50 + "c"))
    drawn = draw_by_class(classes, Counter(a=3, b=1, c=4), size, random.Random(seed))
    counts = Counter(classes[row] for row in set(drawn))
    assert counts.total() == size and abs(counts["a"] - 3 * counts["b"]) <= 3


def test_drafted_gold_passes_the_truth_and_fails_the_lazy(demo_corpus, tmp_path):
    for task, drafts in load_gold(new_study(demo_corpus, tmp_path)).items():
        assert len(drafts) == 8
        for gold in drafts:
            size = gold.question.size
            lazy = [[0] * size, [1] * size]
            wrong = [[size + 1 - rank for rank in gold.answer]] if task == Task.FLUENCY else lazy
            assert gold.passes(gold.answer) and not any(map(gold.passes, wrong))
            if task == Task.COVERAGE:
                text = gold.question.texts[0]
                said = [int(f" {fact[2]}." in text) for fact in gold.question.facts]
                assert said == gold.answer
            if task == Task.CONTRADICTION:
                facts = zip(gold.question.facts, gold.answer, strict=True)
                assert all(fact[2][0].isdigit() for fact, is_false in facts if is_false)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"coverage": [{"text": "A."}]}', "coverage question 1: it lacks 'present'"),
        ('{"unsupported": [{"text": "A.", "facts": ["a, b"]}]}', "is not 'subject | predicate"),
        ('{"fluency": [{"best_to_worst": "A."}]}', "is not a list"),
        ('{"fluensy": []}', "no task 'fluensy'"),
        ('{"fluency": [],}', "line 1 column"),
    ],
)
def test_a_slip_in_the_gold_file_is_named(tmp_path, content, message):
    (tmp_path / "gold.json").write_text(content)
    with pytest.raises(TriplepointError, match=message):
        load_gold(tmp_path)


def test_exported_questions_are_blind_and_their_answers_give_table_8(demo_corpus, tmp_path):
    folder = new_study(demo_corpus, tmp_path, raters=3)
    study("export", folder, "--out", tmp_path / "csv")
    lines = [["WorkerId", "Input.question", "Answer.answer"]]
    for task in Task:
        content = (tmp_path / f"csv/{task}.csv").read_text()
        assert "alpha" not in content
        for row in csv.DictReader(content.splitlines()):
            texts = [text for name, text in row.items() if name.startswith("text") and text]
            facts = sum(name.startswith("fact") and bool(text) for name, text in row.items())
            marks = [(v, n) for n, v in enumerate(true_answer(folder, task, texts, facts), 1) if v]
            right = ", ".join(str(n) for _, n in sorted(marks)) or "None"
            assert row["gold_answer"] in ("", right.replace(",", ""))
            lazy = right if task == Task.FLUENCY else "none"
            careless = right if row["gold_answer"] else lazy
            answers = {"A": right, "B": right, "careless": careless, "spammer": lazy}
            lines += [[rater, row["question"], answer] for rater, answer in answers.items()]
    answers = write_csv(tmp_path / "batch.csv", lines, delimiter=";")
    assert "120 new answers, and 0" in study("import", folder, answers)
    assert "0 new answers, and 120" in study("import", folder, answers)

    found = results(folder)
    assert found["raters"] == {"per_question": 3, "counted": 3, "excluded": ["spammer"]}
    for task, means in expected_means(demo_corpus, folder).items():
        judged = found["tasks"][task]
        assert {s: own["mean"] for s, own in judged["systems"].items()} == pytest.approx(means)
        assert judged["progress"]["answers_missing"] == 0
        assert (judged["alpha"] == 1) == (task == "fluency")
    assert "Human evaluation (Table 8)\n" in study("results", folder)

    study("export", folder, "--out", tmp_path / "csv")
    assert "0 new answers, and 120" in study("import", folder, tmp_path / "csv/answers.csv")
    (tmp_path / "csv/coverage.csv").write_text("filled in by hand")
    with pytest.raises(TriplepointError, match="already holds something else"):
        study("export", folder, "--out", tmp_path / "csv")


@pytest.mark.parametrize(
    ("last", "message"),
    [
        (["?", "B", "1"], "row 3: this study has no question '\\?'"),
        ([None, "B", "99"], "'99' is not 'none' or a list of numbers from 1 to"),
        ([None, "B", ""], "'' is not 'none'"),
        ([None, "", "1"], "has no rater"),
        ([None, "A", "2"], "already answered"),
    ],
)
def test_one_bad_answer_stops_the_whole_import(demo_corpus, tmp_path, last, message):
    folder = new_study(demo_corpus, tmp_path, tasks=[Task.COVERAGE])
    id_ = next(iter(Study.load(folder).questions))
    rows = [["question", "rater", "answer"], [id_, "A", "1"], [last[0] or id_, *last[1:]]]
    with pytest.raises(TriplepointError, match=message):
        study("import", folder, write_csv(tmp_path / "a.csv", rows))
    assert results(folder)["tasks"]["coverage"]["progress"]["answers"] == 0


def test_equal_texts_tie_and_a_split_vote_is_no_majority(demo_corpus, tmp_path):
    made = Study.load(new_study(demo_corpus, tmp_path, {"a": "X", "b": "X", "c": "Y"}, inputs=1))
    ranking = dict(made.questions_on(Task.FLUENCY, 0))["a"]
    answers = {ranking.id: [[1 if text.startswith("Y") else 2 for text in ranking.texts]]}
    scores = judge_task(made, Task.FLUENCY, answers).scores
    assert scores == {"a": {0: 2.5}, "b": {0: 2.5}, "c": {0: 1}}
    words = dict(made.questions_on(Task.UNSUPPORTED, 0))["a"]
    scores = judge_task(made, Task.UNSUPPORTED, {words.id: [[1, 1], [1, 0]]}).scores
    assert scores == {"a": {0: 50}, "b": {0: 50}}


def test_the_statistics_are_the_textbook_ones():
    a, b = [1.0, 2, 3, 4], [3.0, 5, 5, 8]
    units = [[0, 0], [1, 1], [0, 1], [0, 0], [1]]
    figures = Criterion(
        "nominal", {"a": dict(enumerate(a)), "b": dict(enumerate(b))}, units
    ).figures()
    assert figures["systems"]["a"]["interval"] == pytest.approx([0.4457, 4.5543], abs=1e-4)
    assert figures["anova"][0]["p"] == pytest.approx(stats.ttest_ind(a, b).pvalue)
    assert figures["alpha"] == pytest.approx(1 - (8 - 1) * 1 / (5 * 3))


@pytest.mark.parametrize(
    ("level", "alpha"), [("nominal", 0.743), ("ordinal", 0.815), ("interval", 0.849)]
)
def test_alpha_is_that_of_krippendorffs_own_example(level, alpha):
    units = "111 2232 3333 3333 2222 1234 4444 1121 2222 555 11 3"
    criterion = Criterion(level, units=[list(map(int, unit)) for unit in units.split()])
    assert criterion.figures()["alpha"] == pytest.approx(alpha, abs=5e-4)


def test_only_the_paired_test_sees_that_two_systems_ranks_mirror_each_other():
    """Winning 21 inputs of 32 is no more than a coin does one time in nine."""
    first = dict(enumerate([1.0] * 21 + [2.0] * 11))
    second = {number: 3 - rank for number, rank in reversed(first.items())}
    figures = Criterion("ordinal", {"a": first | {99: 1.5}, "b": second}).figures()
    assert figures["anova"][0]["p"] < 0.02
    differences = [first[number] - second[number] for number in first]
    assert figures["paired"][0]["p"] == pytest.approx(stats.ttest_1samp(differences, 0).pvalue)
    assert figures["paired"][0]["p"] > 0.05


def test_a_first_answer_shows_as_little_progress(demo_corpus, tmp_path):
    folder = new_study(demo_corpus, tmp_path, tasks=[Task.COVERAGE])
    id_ = next(iter(Study.load(folder).questions))
    rows = [["question", "rater", "answer", "_worker_id"], [id_, "", "1", "A"]]
    assert "1 new" in study("import", folder, write_csv(tmp_path / "a.csv", rows))
    printed = study("results", folder)
    assert " 5% " in printed and "██" not in printed


def test_a_corpus_without_training_inputs_gives_a_study_without_gold(demo_corpus, tmp_path):
    corpus = shutil.copytree(demo_corpus, tmp_path / "corpus")
    manifest = Manifest.load(corpus)
    files = {name: size for name, size in manifest.files.items() if "train" not in name}
    replace(manifest, files=files).save(corpus)
    assert not any(load_gold(new_study(corpus, tmp_path)).values())


def test_ratings_on_a_scale_need_no_corpus(tmp_path):
    rows = [["Judge", "system", "input", "Clarity"], *(["j", "a", "x", n] for n in (1, 1, 4))]
    rows += [["k", "a", "y", 5], ["k", "b", "y", ""], []]
    command = "import", tmp_path / "s", write_csv(tmp_path / "r.csv", rows), "--scales", "clarity"
    with pytest.raises(TriplepointError, match="no column 'rater'"):
        study(*command)
    for _ in range(2):
        study(*command, "--column", "rater=judge")
        assert results(tmp_path / "s")["scales"]["clarity"]["systems"]["a"]["mean"] == 3.5
    write_csv(tmp_path / "r.csv", [*rows, ["k", "b", "x", "good"]])
    with pytest.raises(TriplepointError, match="row 8: 'good' under clarity is not a number"):
        study(*command, "--column", "rater=judge")


def test_the_real_webnlg_ratings_give_their_published_means(real_data, tmp_path):
    scales = {"fluency": "fluency", "grammaticality": "grammar", "semantic_adequacy": "semantics"}
    ratings = real_data / "ratings/webnlg2017-ratings.csv.xz"
    printed = study("import", tmp_path / "s", ratings, "--scales", ",".join(scales))
    assert f"{3 * 6111:,} new" in printed
    published = pd.read_csv(real_data / "ratings/webnlg2017-means.csv.xz").groupby("team")
    for scale, judged in results(tmp_path / "s")["scales"].items():
        means = {system: own["mean"] for system, own in judged["systems"].items()}
        assert means == pytest.approx(published[scales[scale]].mean().to_dict(), abs=1e-9)
