"""Damage, divergence, a full disk, signals and more epochs: nothing is lost, or wrong unsaid."""

import json
import os
import resource
import shutil
import signal
import socket
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

from model.export import export_run
from model.run import Record, Run, train
from model.systems.pointer import PointerTuples
from model.training import trainer
from pipeline.errors import TriplepointError
from pipeline.format.corpus import CorpusFolder
from tests.model.pointer_runs import TINY

BEST, LATEST = "best.safetensors", "latest.safetensors"
QUICK = TINY | {"training_rows": 512}


@pytest.fixture(scope="module")
def again(demo_corpus):
    """The command that trained the `finished` run."""
    return lambda out, epochs=2, **more: train(
        demo_corpus, out, "pointer", "small", epochs, "cpu", **QUICK | more
    )


@pytest.fixture
def finished(once, again, tmp_path):
    return shutil.copytree(once("finished-run", again), tmp_path / "run")


def zero_half(path):
    data = path.read_bytes()
    path.write_bytes(data[: len(data) // 2].ljust(len(data), b"\0"))


def history(run):
    return [json.loads(line) for line in (run / "history.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("damage", [zero_half, Path.unlink])
def test_damaged_weights_are_refused_and_the_same_command_repairs_them(finished, again, damage):
    weights, record = load_file(finished / BEST), Record.load(finished)
    weights = {name: tensor.clone() for name, tensor in weights.items()}
    damage(finished / BEST)
    with pytest.raises(TriplepointError, match=f"damaged.*{BEST}"):
        Run.load(finished)
    assert again(finished).validation_loss == record.validation_loss
    torch.testing.assert_close(Run.load(finished).model.network.state_dict(), weights)


def test_a_damaged_checkpoint_is_not_trained_on(finished, again):
    zero_half(finished / LATEST)
    with pytest.raises(TriplepointError, match=f"{LATEST} is damaged"):
        again(finished, epochs=3)
    assert Run.load(finished).record.finished


def test_weights_keep_their_vocabulary_when_a_later_release_would_make_another(
    finished, again, monkeypatch
):
    before = (finished / "vocabularies.json").read_bytes()
    monkeypatch.setattr("model.systems.pointer.Pointer.columns", PointerTuples.columns)
    with pytest.raises(TriplepointError, match="read the corpus otherwise"):
        again(finished, epochs=3)
    assert (finished / "vocabularies.json").read_bytes() == before


def test_zeroed_weights_of_format_1_are_refused(tmp_path):
    with tarfile.open(Path(__file__).parents[1] / "format_1/stored.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    zero_half(tmp_path / "runs/pointer" / BEST)
    with pytest.raises(TriplepointError, match="all zeros"):
        Run.load(tmp_path / "runs/pointer")


def test_a_damaged_baseline_is_refused_and_trained_again(demo_corpus, tmp_path):
    record = train(demo_corpus, tmp_path, "retrieval")
    zero_half(tmp_path / "space.safetensors")
    with pytest.raises(TriplepointError, match="damaged"):
        Run.load(tmp_path)
    assert train(demo_corpus, tmp_path, "retrieval").files == record.files


def test_a_step_that_is_not_finite_leaves_the_last_checkpoint(again, tmp_path, monkeypatch):
    usual = trainer.Trainer.step

    def spoiling(self, *arguments):
        loss = usual(self, *arguments)
        if self.position.step == 6:
            self.network.w_h.weight.data[0, 0] = torch.inf
        return loss

    with (
        monkeypatch.context() as patch,
        pytest.raises(TriplepointError, match="diverged by step 6"),
    ):
        patch.setattr(trainer, "CHECKPOINT_SECONDS", 0)
        patch.setattr(trainer.Trainer, "step", spoiling)
        again(tmp_path)
    assert all(tensor.isfinite().all() for tensor in load_file(tmp_path / LATEST).values())
    assert again(tmp_path).finished


def test_a_finished_run_trains_for_more_epochs_and_keeps_its_history(finished, again):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    before, earlier = Record.load(finished), history(finished)
    after = again(finished, epochs=4, tensorboard=True)
    assert after.epochs == 4 and after.validation_loss < before.validation_loss
    assert again(finished, epochs=None) == after == Run.load(finished).record
    entries = history(finished)
    losses = {e["step"]: e["validation_loss"] for e in entries if "validation_loss" in e}
    assert entries[: len(earlier)] == earlier and list(losses) == [4, 8, 12, 16]
    assert min(losses.values()) == after.validation_loss
    logged = EventAccumulator(str(finished / "tensorboard")).Reload().Scalars("validation_loss")
    assert {event.step: event.value for event in logged} == pytest.approx(losses)


def test_an_exported_run_writes_the_same_without_its_optimiser(finished, again, demo_corpus):
    (finished / "notes.txt").write_text("mine")
    out, corpus = export_run(finished, finished.with_name("shared")), CorpusFolder(demo_corpus)
    assert {path.name for path in out.iterdir()} == {
        *("README.md", "run.json", "lexicon.json", "vocabularies.json", "history.jsonl", BEST)
    }
    rows = corpus.read("test")[:3]
    first, second = (Run.load(run).generate(rows, corpus.lexicon) for run in (finished, out))
    assert first == second
    card = (out / "README.md").read_text()
    assert card.startswith('---\nlanguage: "en"') and corpus.manifest.fingerprint in card
    with pytest.raises(TriplepointError, match="not empty"):
        export_run(finished, out)
    with pytest.raises(TriplepointError, match=f"no {LATEST} to go on from"):
        again(out, epochs=3)
    (out / "vocabularies.json").unlink()
    with pytest.raises(TriplepointError, match="damaged"):
        again(out)


@pytest.mark.parametrize("system", ["retrieval", "random", "pointer"])
def test_a_full_disk_is_named_and_leaves_no_torn_file(demo_corpus, tmp_path, system):
    options = {"epochs": 1} | QUICK if system == "pointer" else {}
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    room = (demo_corpus / "lexicon.json").stat().st_size + 1000
    with pytest.raises(TriplepointError, match=r"no room.*repeat the command"):
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, usual[1]))
        try:
            train(demo_corpus, tmp_path, system, **options)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert all(path.stat().st_size < room for path in tmp_path.iterdir())
    assert train(demo_corpus, tmp_path, system, **options).finished


def test_a_signal_to_one_of_two_processes_makes_both_save_and_stop(demo_corpus, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    group = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(port), "WORLD_SIZE": "2"}
    argv = [sys.executable, "-m", "triplepoint", "train", demo_corpus, "--out", tmp_path]
    argv += ["--system=pointer", "--device=cpu", "--epochs=900", "--set=patience=900"]
    argv += [f"--set={name}={value}" for name, value in QUICK.items()]
    first, second = (
        subprocess.Popen(
            argv, stderr=subprocess.PIPE, text=True, env=os.environ | group | {"RANK": rank}
        )
        for rank in "01"
    )
    try:
        next(line for line in first.stderr if line.startswith("Epoch 1 "))
        second.send_signal(signal.SIGTERM)
        said = first.stderr.read() + second.stderr.read()
    finally:
        for process in (first, second):
            process.kill()
            process.communicate()
    assert "Interrupted. The same command resumes" in said and "Traceback" not in said
