"""Corpora and runs that release 0.1.0 stored, and what it read and generated from them.

They are made from the demo's dumps and a made-up WebNLG release. Never make them again with later
code. No text changes if each weight moves by one part in 10,000, so any CPU gives the same.
"""

import hashlib
import json
import shutil
import tarfile
from pathlib import Path

import pyarrow as pa
import pytest

from model.inputs.evidence import Evidence, Wording
from model.metrics.faithfulness.grounding import count_unsupported
from model.run import Run, train
from pipeline.format.corpus import SPLITS, CorpusFolder
from pipeline.format.input import Input

HERE = Path(__file__).parent
EXPECTED = json.loads((HERE / "expected.json").read_bytes())
CHECKED = [name for name in EXPECTED["runs"] if name.startswith("grounded")]


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("format-1")
    with tarfile.open(HERE / "stored.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.mark.parametrize("name", EXPECTED["corpora"])
def test_a_corpus_opens_whole(stored, name):
    corpus = CorpusFolder(stored / "corpora" / name)
    rows = [corpus.read(split).select(EXPECTED["columns"]).to_pylist() for split in SPLITS]
    digest = hashlib.sha256(json.dumps(rows, sort_keys=True).encode()).hexdigest()
    assert digest == EXPECTED["corpora"][name]
    assert corpus.manifest.format_version == 1
    assert corpus.manifest.traits.complete_texts == (name == "webnlg")
    assert corpus.lexicon.paper == (name == "paper")


def loaded(stored, name):
    expected = EXPECTED["runs"][name]
    corpus = CorpusFolder(stored / "corpora" / expected["corpus"])
    rows = pa.concat_tables(map(corpus.read, reversed(SPLITS)))[:5]
    return Run.load(stored / "runs" / name, "cpu"), rows, corpus.lexicon


@pytest.mark.parametrize("name", [name for name in EXPECTED["runs"] if name not in CHECKED])
def test_a_run_writes_what_it_wrote(stored, name):
    run, rows, lexicon = loaded(stored, name)
    assert [g.text for g in run.generate(rows, lexicon, beam=4)] == EXPECTED["runs"][name]["texts"]


@pytest.mark.parametrize("name", CHECKED)
def test_a_grounded_run_keeps_its_network_and_now_goes_through_the_check(stored, name):
    run, rows, lexicon = loaded(stored, name)
    generations = run.generate(rows, lexicon)
    assert sum(g.fallbacks < g.sentences for g in generations) >= 4, "its own wording is used"
    for each, generation in zip(Input.all_of(rows), generations, strict=True):
        assert generation.said
        assert count_unsupported(Wording(generation.text), Evidence.of(each, lexicon))[0] == 0


def test_an_interrupted_run_resumes_to_the_loss_that_it_would_have_reached(stored, tmp_path):
    out = shutil.copytree(stored / "runs/interrupted", tmp_path / "run")
    changes = {"size": 8, "embedding_size": 4, "batch_size": 16, "learning_rate": 0.03}
    record = train(stored / "corpora/webnlg", out, "pointer", "small", 4, "cpu", **changes)
    assert record.validation_loss == pytest.approx(EXPECTED["unbroken_loss"], rel=0.01)


def test_a_setting_that_was_removed_does_not_stop_a_run_from_loading(stored, tmp_path):
    out = shutil.copytree(stored / "runs/pointer", tmp_path / "run")
    record = json.loads((out / "run.json").read_bytes())
    record["settings"]["retired"] = 1.3
    (out / "run.json").write_text(json.dumps(record))
    settings = Run.load(out, "cpu").model.settings
    assert settings.architecture.size == 12
    assert settings.architecture.source_tokens == 0, "it must not take today's default"
