import json
import subprocess
import sys
import unicodedata

import pyarrow as pa
import pytest
from typer.testing import CliRunner

from model.evaluation.split import Split
from model.run import train
from pipeline.errors import TriplepointError
from tests.pipeline.webnlg_files import TEST, write_release
from triplepoint.cli import app


def invoke(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def evaluate(*arguments):
    return json.loads(invoke("evaluate", *arguments, "--no-meteor", "--json"))


def write(path, texts):
    path.write_text("\n".join(texts) + "\n", "utf-8")
    return path


@pytest.fixture(scope="module")
def summaries(demo_corpus):
    return Split(demo_corpus).rows["summary"].to_pylist()


@pytest.fixture(scope="module")
def random_run(demo_corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "random"
    train(demo_corpus, folder, "random")
    return folder


def test_the_references_score_100_and_their_own_automatic_values(demo_corpus, summaries, tmp_path):
    figures = evaluate(write(tmp_path / "a.txt", summaries), demo_corpus)
    perfect = ["bleu2", "bleu3", "bleu4", "rouge_l", "chrf", "parent_precision"]
    assert set(figures["signatures"]) == {*perfect, "parent", "parent_recall"}
    assert [figures[name] for name in perfect] == [100] * 6
    assert 50 < figures["parent_recall"] < figures["parent"] < 100, "some triples are not said"
    assert figures["references"] == {name: figures[name] for name in figures["references"]}
    assert figures["triples_expressed"] > 50 and figures["placeholder"] == 0


def test_breakdowns_score_each_group_alone(demo_corpus, summaries, tmp_path):
    people = Split(demo_corpus).rows["biography"].to_pylist()
    texts = [text if person else "" for text, person in zip(summaries, people, strict=True)]
    figures = evaluate(write(tmp_path / "a.txt", texts), demo_corpus)
    assert {k: v["bleu4"] for k, v in figures["by_subset"].items()} == {
        "biographies": 100,
        "other": 0,
    }
    assert {group["rouge_l"] for group in figures["by_class"].values()} == {0, 100}
    for kind in ("by_subset", "by_class", "by_triples"):
        assert sum(group["texts"] for group in figures[kind].values()) == len(summaries)


def test_random_is_the_mean_of_ten_draws(demo_corpus, random_run, tmp_path):
    figures = evaluate(random_run, demo_corpus, "--predictions", tmp_path / "first.txt")
    first = evaluate(tmp_path / "first.txt", demo_corpus)
    assert 0 < abs(first["bleu4"] - figures["bleu4"]) < 4 * figures["deviations"]["bleu4"]
    assert "deviations" not in first
    assert figures["unsupported"] > figures["references"]["unsupported"] + 20


def test_a_comparison_has_paired_intervals(demo_corpus, summaries, tmp_path):
    whole = write(tmp_path / "whole.txt", summaries)
    cut = write(tmp_path / "[red]cut.txt", [text.rsplit(" ", 2)[0] for text in summaries])
    figures = evaluate(whole, demo_corpus, "--against", cut)
    bleu, placeholder = figures["differences"]["bleu4"], figures["differences"]["placeholder"]
    assert bleu["difference"] == pytest.approx(100 - figures["against"]["bleu4"])
    assert 0 < bleu["interval"][0] < bleu["difference"] < bleu["interval"][1]
    assert bleu["significant"] and not placeholder["significant"]
    shown = invoke("evaluate", whole, demo_corpus, "--against", cut, "--breakdown", "--no-meteor")
    for part in (f"Differences from {cut}", "(references)", "by slot rank", "biographies"):
        assert part in shown


def test_spacing_and_composition_change_no_figure(demo_corpus, summaries, tmp_path):
    clean = evaluate(write(tmp_path / "a.txt", summaries), demo_corpus)
    loose = [unicodedata.normalize("NFD", text.replace(" ", " \t")) for text in summaries]
    assert evaluate(write(tmp_path / "a.txt", loose), demo_corpus) == clean


def test_a_file_name_stays_text_in_any_code_page(demo_corpus, summaries, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "[seed=1]\x1b[2J.txt", summaries)
    arguments = ["evaluate", "[seed=1]\x1b[2J.txt", str(demo_corpus), "--no-meteor"]
    shown = CliRunner(charset="cp1252").invoke(app, arguments, catch_exceptions=False).stdout_bytes
    assert shown.decode().splitlines()[1].split() == ["Measure", r"[seed=1]\x1b[2J.txt"]
    assert "Repetition ↓" in shown.decode()


def test_lowercased_outputs_get_no_figure_that_needs_capitals(demo_corpus, summaries, tmp_path):
    figures = evaluate(
        write(tmp_path / "a.txt", [summaries[0], *map(str.lower, summaries[1:])]), demo_corpus
    )
    assert "unsupported" not in figures and "lower case" in figures["absent"]["unsupported"]
    assert figures["triples_expressed"] == figures["references"]["triples_expressed"]


def test_predictions_replace_a_file_only_on_request(demo_corpus, summaries, tmp_path):
    source, mine = write(tmp_path / "a.txt", summaries), write(tmp_path / "mine.txt", ["precious"])
    with pytest.raises(TriplepointError, match="already holds other text"):
        evaluate(source, demo_corpus, "--predictions", mine)
    assert mine.read_text() == "precious\n"
    evaluate(source, demo_corpus, "--predictions", mine, "--overwrite")
    assert mine.read_bytes() == source.read_bytes()


def test_mistakes_are_named(demo_corpus, random_run, tmp_path):
    for arguments, message in [
        ([tmp_path / "nothing", demo_corpus], "does not exist"),
        ([demo_corpus, random_run], "is not a corpus"),
        ([tmp_path, demo_corpus], "is not a run"),
        ([random_run, demo_corpus, "--split", "dev"], "no split 'dev'"),
        ([write(tmp_path / "a.txt", ["One."]), demo_corpus], "but there are"),
    ]:
        with pytest.raises(TriplepointError, match=message):
            evaluate(*arguments)


def test_plain_is_scored_by_its_name(demo_corpus):
    figures = evaluate("plain", demo_corpus)
    assert figures["bleu4"] > 0 and figures["unsupported"] == 0


def test_a_split_without_references_is_refused(demo_corpus, summaries):
    split = Split(demo_corpus)
    blank = pa.array(["", *summaries[1:]])
    split.rows = split.rows.drop_columns("summary").append_column("summary", blank)
    with pytest.raises(TriplepointError, match=r"1 of the .* have no reference text"):
        split.count([[summaries]], ["bleu4"])


def test_it_needs_no_library_of_the_pipeline(demo_corpus, random_run):
    banned = "spacy luigi rdflib duckdb pycocoevalcap matplotlib jinja2 flask"
    script = f"import sys; sys.modules.update(dict.fromkeys({banned.split()}))\n"
    script += "from triplepoint.cli import main; main()"
    argv = [sys.executable, "-c", script, "evaluate", random_run, demo_corpus]
    done = subprocess.run(argv, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "ROUGE-L" in done.stdout and "No METEOR: it needs `pip install" in done.stdout


def test_a_webnlg_corpus_gives_the_figures_of_score(tmp_path, command):
    release, corpus = write_release(tmp_path / "release"), tmp_path / "corpus"
    options = "--source", release, "--out", corpus, "--cache", tmp_path / "cache"
    command("luigi", "--module", "tasks", "BuildWebNLGCorpus", *options)
    texts = ["Brev lies in Norvia, a land.", "The mayor of Čorn is unknown.", TEST[2][2][3]]
    file = write(tmp_path / "a.txt", texts)
    official = json.loads(
        invoke("score", "--webnlg", release, file, "--metrics=bleu,ter", "--json")
    )
    figures = evaluate(file, corpus)
    assert figures["webnlg"] == official[str(file)]
    assert 0 < figures["bleu4"] == figures["webnlg"]["all"]["bleu"] < 100
    assert figures["entity_missing"] == pytest.approx(100 / 3)
