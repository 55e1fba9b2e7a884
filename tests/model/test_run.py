import json
import shutil
import signal
import subprocess
import sys
from dataclasses import replace

import pytest
import torch
from filelock import FileLock
from safetensors.torch import load_file

from model.inputs.reslot import reslot
from model.record import LATEST
from model.run import LOCK, RECORD, Record, Run, train
from model.systems.pointer import Pointer
from model.training import trainer
from model.training.checkpoint import BEST
from pipeline.errors import TriplepointError
from pipeline.format.corpus import CorpusFolder
from pipeline.format.tokens import ITEM
from pipeline.format.traits import Traits
from tests.model.pointer_runs import TINY, cuda, trained_run


@pytest.fixture(scope="module")
def corpus(demo_corpus):
    return CorpusFolder(demo_corpus)


@pytest.fixture(scope="module")
def run(once, demo_corpus):
    return Run.load(trained_run(once, demo_corpus), "cpu")


def train_tiny(corpus, out, **changes):
    return train(
        corpus.path, out, **{"system": "pointer", "epochs": 2, "device": "cpu"} | TINY | changes
    )


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def fail_at(monkeypatch, step, failure):
    usual = trainer.Trainer.step

    def failing(self, *arguments):
        if self.position.step == step:
            failure()
        return usual(self, *arguments)

    monkeypatch.setattr(trainer.Trainer, "step", failing)


def test_a_run_resumes_exactly_after_ctrl_c_and_after_a_crash(
    corpus, tmp_path, monkeypatch, capsys
):
    whole, broken = tmp_path / "whole", tmp_path / "broken"
    expected = train_tiny(corpus, whole)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        fail_at(patch, 6, lambda: signal.raise_signal(signal.SIGINT))
        train_tiny(corpus, broken)
    with pytest.raises(TriplepointError, match="has not finished"):
        Run.load(broken)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(trainer, "CHECKPOINT_SECONDS", 0)
        fail_at(patch, 25, lambda: 1 / 0)
        train_tiny(corpus, broken)
    assert not Run.load(broken).record.finished
    timed = {"seconds": expected.seconds, "files": expected.files}  # weights carry their time
    assert replace(train_tiny(corpus, broken), **timed) == expected
    said = capsys.readouterr().err
    assert "Resuming at step 7." in said and "Resuming at step 25." in said
    for name in (BEST, LATEST):
        torch.testing.assert_close(
            load_file(broken / name), load_file(whole / name), rtol=0, atol=0
        )

    before = contents(whole)
    assert train_tiny(corpus, whole) == expected
    with pytest.raises(TriplepointError, match="epochs 2, not 1"):
        train_tiny(corpus, whole, epochs=1)
    with pytest.raises(TriplepointError, match="system pointer, not pointer-single"):
        train_tiny(corpus, whole, system="pointer-single")
    assert contents(whole) == before


def test_a_foreign_or_busy_folder_is_left_alone(corpus, tmp_path):
    with FileLock(tmp_path / LOCK), pytest.raises(TriplepointError, match="Another process"):
        train_tiny(corpus, tmp_path)
    for name in ("notes.txt", RECORD):
        (tmp_path / name).write_text("{}")
        before = contents(tmp_path)
        for out in (tmp_path, tmp_path / name):
            with pytest.raises(TriplepointError, match="not a run"):
                train_tiny(corpus, out)
        assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"system": "pointr"}, "Choose from .*pointer"),
        ({"preset": "tiny"}, "no preset"),
        ({"device": "cuda:99"}, "no device"),
        ({"sise": 3}, "no setting"),
        ({"epochs": 0}, "above 0"),
        ({"size": 2.5}, "whole number"),
        ({"dropout": 1}, "below 1"),
    ],
)
def test_a_bad_option_is_refused_before_anything_is_written(corpus, tmp_path, changes, message):
    with pytest.raises(TriplepointError, match=message):
        train_tiny(corpus, tmp_path / "run", **changes)
    assert not (tmp_path / "run").exists()


def test_presets_follow_the_corpus(corpus):
    def chosen(preset, changes=(), **manifest):
        return Pointer.choose_settings(preset, replace(corpus.manifest, **manifest), dict(changes))

    assert chosen("paper", traits=Traits(replicates="biographies"))["target_tokens"] == 15_000
    assert chosen("paper")["target_tokens"] == 17_000
    assert chosen("small", splits={"train": 68_000})["epochs"] == 2
    assert chosen("small", {"epochs": 5}, splits={"train": 68_000})["epochs"] == 5


@pytest.mark.parametrize("name", [RECORD, BEST, "vocabularies.json", "lexicon.json"])
def test_a_damaged_run_is_reported(run, tmp_path, name):
    folder = shutil.copytree(run.path, tmp_path / "run")
    (folder / name).write_bytes((folder / name).read_bytes()[:100])
    with pytest.raises(TriplepointError, match="damaged"):
        Run.load(folder)


def test_a_newer_format_is_refused(run, tmp_path):
    replace(run.record, format_version=99).save(tmp_path)
    with pytest.raises(TriplepointError, match="Upgrade"):
        Run.load(tmp_path)


def test_a_trained_run_copies_its_inputs_whatever_shares_their_batch(run, corpus):
    rows = corpus.read("test")[:20]
    together = run.generate(rows, corpus.lexicon, trace=True)
    alone = [run.generate(rows[n : n + 1], corpus.lexicon)[0] for n in range(len(rows))]
    assert [g.text for g in together] == [g.text for g in alone]
    for row, generation in zip(rows.to_pylist(), together, strict=True):
        copied = [word for word in generation.words if word.slot]
        assert ITEM in generation.tokens and generation.text.endswith(".") and copied
        assert all(word.text == row["slots"][word.slot - 1] for word in copied)
        for word in generation.words:
            assert len(word.attention) == len(row["triples"]) and 0 <= word.p_gen <= 1
            assert sum(word.attention) == pytest.approx(1, abs=1e-4)
    assert run.generate(rows[:0], corpus.lexicon) == []


def test_rows_of_another_corpus_are_slotted_with_the_runs_lexicon(run, corpus):
    rows, lexicon = run.inputs(corpus.read("test")[:20], corpus.lexicon), corpus.lexicon
    other = replace(lexicon, q=1, forms={})
    theirs = reslot(rows, lexicon, other)
    assert theirs != rows and run.inputs(theirs, other) == rows
    assert run.generate(theirs, other) == run.generate(rows, lexicon)
    paper = replace(lexicon, paper=True, predicates=None)
    once = reslot(rows, lexicon, paper)
    assert "birthDateMonth" in str(once["triples"].to_pylist())
    assert reslot(once, paper, paper)["triples"] == once["triples"]


@pytest.mark.parametrize(
    ("system", "preset"), [("pointer-tuples", "small"), ("pointer-single", "paper")]
)
def test_the_other_pointer_systems_train_and_generate(corpus, tmp_path, system, preset):
    train_tiny(corpus, tmp_path, system=system, preset=preset, epochs=1)
    run = Run.load(tmp_path)
    tuples = [token for token in run.model.target_vocabulary.tokens if token.startswith("(dbr:")]
    assert bool(tuples) == (system == "pointer-tuples")
    assert all(g.text for g in run.generate(corpus.read("test")[:3], corpus.lexicon))


def test_reslotting_names_an_entity_by_its_label_and_not_by_its_commonest_form(corpus):
    iri, rows = "http://example.org/Q7", corpus.read("test")[:1]
    [row] = rows.to_pylist()
    ends = {"subject": row["item"], "object": iri, "datatype": None, "points_at": "object"}
    row |= {"triples": [row["triples"][0] | ends], "labels": [{"iri": iri, "label": "Norvia"}]}
    row["slots"] = ["Norvian"] * corpus.lexicon.q
    other = replace(corpus.lexicon, q=1, forms={}, predicates=None)
    again = reslot(rows.from_pylist([row], rows.schema), corpus.lexicon, other)
    assert again["slots"].to_pylist() == [["Norvia"]]


def test_the_paper_preset_trains_the_papers_system(corpus, tmp_path):
    assert train_tiny(corpus, tmp_path, system=None, preset="paper", epochs=1).system == "pointer"


def test_two_processes_under_torchrun_learn_as_one_does(corpus, tmp_path, command):
    """Without random draws, and with the dense updates that several processes make."""
    settings = TINY | {"size": 32, "samples": 0, "dropout": 0, "forget": 0, "epochs": 1}
    settings["lazy_updates"] = False
    options = [f"--set={name}={value}" for name, value in settings.items()]
    done = command(
        *("torchrun", "--nproc-per-node=2", "--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0"),
        *("--local-addr=127.0.0.1", "-m", "triplepoint", "train", corpus.path),
        *("--out", tmp_path / "two", "--device=cpu", *options),
    )
    assert "2 x cpu" in done.stderr and done.stdout.count("validation loss") == 1
    one = train_tiny(corpus, tmp_path / "one", system=None, **settings)
    two = Record.load(tmp_path / "two")
    assert one.system == two.system == "grounded" and one.files.keys() == two.files.keys()
    assert not (tmp_path / "two" / "examples").exists()
    assert two.finished and two.validation_loss == pytest.approx(one.validation_loss, rel=0.002)


def test_training_imports_nothing_that_a_gpu_machine_may_lack(corpus, tmp_path):
    absent = ["spacy", "luigi", "rdflib", "duckdb", "flask"]
    code = f"import sys; sys.modules.update(dict.fromkeys({absent})); import triplepoint.__main__"
    options = [f"--set={name}={value}" for name, value in TINY.items()]
    arguments = ["train", corpus.path, "--out", tmp_path, "--epochs=1", *options]
    subprocess.run([sys.executable, "-c", code, *arguments], check=True)
    assert json.loads((tmp_path / RECORD).read_text())["finished"]


@cuda
def test_a_run_trained_on_a_gpu_generates_the_same_on_a_cpu(corpus, tmp_path):
    train(corpus.path, tmp_path, preset="small", epochs=3, device="cuda")
    rows = corpus.read("test")[:20]
    gpu, cpu = (Run.load(tmp_path, d).generate(rows, corpus.lexicon) for d in ("cuda", "cpu"))
    assert sum(a.text == b.text for a, b in zip(gpu, cpu, strict=True)) >= 18
