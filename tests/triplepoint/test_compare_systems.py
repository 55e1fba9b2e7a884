"""CompareSystems through the real Luigi command. An empty PATH keeps Java's slow start out."""

import json
import os
import re
import shutil
import subprocess
import sys
from html import escape

import numpy as np
import pytest

from model.evaluation.results import Results
from model.evaluation.split import Split
from model.metrics.checker.judge import Checker
from triplepoint.comparison import steps
from triplepoint.comparison.report import Entrant, write_report


@pytest.fixture(scope="module")
def compare(command, demo_corpus):
    def run(out, *options, corpus=demo_corpus, check=True):
        argv = "--module", "tasks", "CompareSystems", "--corpus", corpus, "--out", out, *options
        return command("luigi", *argv, check=check, env=os.environ | {"PATH": ""})

    return run


@pytest.fixture(scope="module")
def finished(compare, demo_corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("comparison")
    texts = Split(demo_corpus).rows["summary"].to_pylist()
    mine = folder / "<i>$mine$.txt"
    mine.write_text("".join(f"{text} <script>x</script>\n" for text in texts), "utf-8")
    options = "--systems", "random", "--also", mine, "--workers", "2"
    return folder / "out", options, compare(folder / "out", *options)


def test_the_report_has_every_system_and_needs_no_other_file(finished, demo_corpus):
    out, _, done = finished
    systems = json.loads((out / "results.json").read_bytes())["systems"]
    assert list(systems) == ["<i>$mine$", "random"]
    assert systems["random"]["differences"]["<i>$mine$"]["bleu4"]["interval"][1] < 0
    assert systems["random"]["training"]["finished"] and "meteor" in systems["random"]["absent"]
    page, figure = (out / "report.html").read_text("utf-8"), f"{systems['random']['bleu4']:.2f}"
    assert (
        figure in page
        and figure in done.stdout
        and figure in (out / "tables.md").read_text("utf-8")
    )
    differences = page.partition('id="differences"')[2].partition("</thead>")[0]
    assert "Placeholder" in differences and "Repetition" in differences
    assert f"<code>{demo_corpus}</code>" in page
    assert page.count("<svg") >= 3 and escape("<script>x") in page
    assert not re.search(r'<script|<i>|src=|href="[^#]', page)


def test_the_checkers_verdicts_stand_under_the_sample_texts(demo_corpus, tmp_path, monkeypatch):
    sure = Checker(lambda pairs: np.full(len(pairs), -9.0))
    monkeypatch.setattr(Checker, "load", lambda **_: sure)
    split, texts = Split(demo_corpus), tmp_path / "mine.txt"
    texts.write_text("It is on Mars.\n" * len(split))
    steps.decode(texts, demo_corpus, "test", "cpu", tmp_path)
    steps.count(tmp_path, demo_corpus, "test", ["bleu4"], "cpu", tmp_path)
    results = Results(split, {"mine": steps.load_counts(tmp_path)}, {})
    write_report(results, {"mine": Entrant(texts, texts, tmp_path)}, tmp_path)
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "Check support" in page and page.count("<mark>Mars</mark>") == steps.SAMPLES


def test_only_what_changed_is_done_again(finished, compare, demo_corpus, tmp_path):
    out = shutil.copytree(finished[0], tmp_path / "out")
    again = compare(out, *finished[1])
    assert "Nothing to do" in again.stdout and not again.stderr

    # As if it had been stopped between decoding and scoring.
    for folder in out.glob("cache/scoresystem-*"):
        shutil.rmtree(folder)
    assert compare(out, "--systems", "random").stderr == "Scoring random\n"
    assert list(json.loads((out / "results.json").read_bytes())["systems"]) == ["random"]

    corpus = shutil.copytree(demo_corpus, tmp_path / "corpus")
    manifest = json.loads((corpus / "manifest.json").read_bytes()) | {"fingerprint": "rebuilt"}
    (corpus / "manifest.json").write_text(json.dumps(manifest))
    assert "Training random" in compare(out, "--systems", "random", corpus=corpus).stderr
    assert json.loads((out / "results.json").read_bytes())["fingerprint"] == "rebuilt"


def test_lost_texts_and_a_damaged_run_are_made_again(finished, compare, tmp_path):
    out = shutil.copytree(finished[0], tmp_path / "out")
    before = json.loads((out / "results.json").read_bytes())["systems"]["random"]["bleu4"]
    for file in (*out.glob("cache/decodesystem-*/outputs.txt"), *out.glob("runs/*/*.parquet")):
        file.unlink()
    assert "will be repaired" in compare(out, "--systems", "random").stderr
    assert json.loads((out / "results.json").read_bytes())["systems"]["random"]["bleu4"] == before


def test_mistakes_end_in_a_message_before_any_training(compare, tmp_path):
    (tmp_path / "report.html").write_text("mine")
    for out, options, message in [
        (tmp_path, ["--systems", "random"], "will not be overwritten"),
        (tmp_path / "out", ["--systems", "random,pointr"], "no system 'pointr'"),
        (tmp_path / "out", ["--also", tmp_path / "report.html"], "but there are"),
    ]:
        done = compare(out, *options, check=False)
        assert done.returncode and message in done.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_luigis_own_process_never_loads_torch(demo_corpus, tmp_path):
    script = f"""
import sys, luigi, tasks
task = tasks.CompareSystems({str(demo_corpus)!r}, "pointer", preset="small", epochs=1, out="out")
assert luigi.build([task], workers=1) and "torch" not in sys.modules
"""
    options = {"cwd": tmp_path, "env": os.environ | {"PATH": ""}, "text": True}
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, **options)
    assert done.returncode == 0, done.stderr
    pointer = json.loads((tmp_path / "out/results.json").read_bytes())["systems"]["pointer"]
    assert pointer["training"]["epochs"] == 1 and pointer["bleu4"] > 20
