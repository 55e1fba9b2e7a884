from dataclasses import dataclass, field, replace

import pytest

from model import run
from model.inputs.streams import evenly_spread
from model.inputs.vocabulary import SPECIALS
from model.settings import Settings, setting
from model.system import Outcome
from model.systems import SYSTEMS, Registration, system_class, systems_to_compare
from model.systems.baselines.random import RandomSummary
from model.training.settings import Training
from pipeline.errors import TriplepointError
from pipeline.format.corpus import CorpusFolder
from pipeline.format.traits import WEBNLG_2017, WIKIPEDIA
from triplepoint.commands.train import _change


@dataclass(frozen=True)
class Part(Settings):
    backbone: str = "t5"
    share: float = setting(0.5, at_most=1)
    mode: str = setting("new", choices=("old", "new"), formerly="old")


@dataclass(frozen=True)
class Whole(Settings):
    part: Part = field(default_factory=Part)
    width: int = setting(3, positive=True)


def test_settings_are_flat_outside_and_in_parts_inside():
    changed = Whole().changed(**dict(map(_change, ["backbone=Org/T5-small", "width = 4"])))
    assert changed == Whole(Part("Org/T5-small"), 4)
    assert changed.flat() == {"backbone": "Org/T5-small", "share": 0.5, "mode": "new", "width": 4}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("share=1.5", "at most 1"),
        ("share=nan", "a number"),
        ("share=true", "a number"),
        ("width=0", "above 0"),
        ("width=1e99", "whole number"),
        ("mode=fast", "old or new"),
        ("part=1", "no setting"),
        ("width", "Cannot read"),
    ],
)
def test_a_value_outside_its_fields_bounds_is_refused(change, message):
    with pytest.raises(TriplepointError, match=message):
        Whole().changed(**dict([_change(change)]))


def test_a_stored_run_takes_nothing_from_todays_defaults():
    stored = {"backbone": "x", "share": 0.1, "width": 9, "removed": True}
    assert Whole().as_recorded(stored) == Whole(Part("x", 0.1, "old"), 9)
    with pytest.raises(ValueError, match="lacks the setting backbone"):
        Whole().as_recorded({})


def test_the_budget_suits_the_corpus(demo_corpus):
    budget = Training(batch_size=32, examples=140_000, least_steps=400, training_rows=500_000)
    epochs = [budget.within_budget(rows).epochs for rows in (10, 320, 5000, 68_000, 4_000_000)]
    assert epochs == [100, 40, 10, 2, 1]
    corpus = CorpusFolder(demo_corpus)
    items = corpus.read("train")["item"].to_pylist()
    some = [i for t in evenly_spread(corpus, "train", ["item"], 100) for i in t["item"].to_pylist()]
    assert len(some) == 100 and items.index(some[50]) == pytest.approx(len(items) / 2, abs=1)


@pytest.mark.parametrize(
    ("rows", "gpu", "preset"),
    [(10**6, True, "default"), (10**6, False, "small"), (99, True, "small")],
)
def test_the_preset_suits_the_device_and_the_corpus(demo_corpus, monkeypatch, rows, gpu, preset):
    corpus = CorpusFolder(demo_corpus)
    corpus.manifest = replace(corpus.manifest, splits={"train": rows})
    monkeypatch.setattr("torch.cuda.is_available", lambda: gpu)
    assert run._suitable_preset([corpus], "auto") == preset


def test_the_registry_says_which_systems_to_compare_and_what_one_needs(monkeypatch):
    assert "webnlg-baseline" in systems_to_compare(WEBNLG_2017, None)[0]
    assert "webnlg-baseline" not in systems_to_compare(WIKIPEDIA, None)[0]
    assert systems_to_compare(WIKIPEDIA, "paper")[1].keys() == {"grounded", "plain"}
    monkeypatch.setitem(SYSTEMS, "big", Registration("absent_library:Big", extra="large"))
    with pytest.raises(TriplepointError, match=r"needs absent_library.*triplepoint\[large\]"):
        system_class("big")


def test_only_a_system_that_takes_several_corpora_is_given_them(demo_corpus, tmp_path, monkeypatch):
    with pytest.raises(TriplepointError, match="one corpus, not 2"):
        run.train([demo_corpus] * 2, tmp_path, "random")
    monkeypatch.setitem(SYSTEMS, "random", replace(SYSTEMS["random"], several_corpora=True))
    monkeypatch.setattr(RandomSummary, "train", lambda self, *corpora: Outcome(len(corpora)))
    record = run.train([demo_corpus] * 2, tmp_path, "random")
    assert (record.epochs, record.corpus_name) == (2, "full+full")


def test_the_encoder_keeps_only_its_commonest_tokens(demo_corpus, tmp_path):
    corpus, kind, found = CorpusFolder(demo_corpus), system_class("pointer"), []
    for most in (0, 20):
        settings = kind.choose_settings("small", corpus.manifest, {"source_tokens": most})
        system = kind(tmp_path, corpus.lexicon, settings, "cpu", corpus.manifest.traits)
        system.prepare(corpus)
        found.append(system.source_vocabulary.tokens)
    assert len(found[0]) > 100 and found[1] == found[0][: len(SPECIALS) + 20]
