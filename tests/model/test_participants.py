"""The WebNLG 2017 participants, each trained on a made-up release about towns."""

import itertools
import math
import random
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from model.run import Run, train
from model.systems import SYSTEMS, registration
from model.systems.baselines.ngram import NgramModel
from model.systems.webnlg import language, uit_vnu
from model.systems.webnlg.facts import Facts
from model.systems.webnlg.tilburg import decoder, referring
from pipeline.errors import TriplepointError
from pipeline.format.corpus import CorpusFolder
from pipeline.sources.webnlg.release import read_release
from tests.pipeline.webnlg_files import write_release
from triplepoint.comparison import tasks

TOWNS = ["Alby", "Brevik", "Corn", "Dunmore", "Elsing", "Farrow"]
LANDS = ["Norvia", "Ostmark", "Pelland"]
MAYORS = ["Ida Holm", "Jon Berg", "Kai Lund"]


def entries(town, land, mayor):
    country, leader = f"{town} | country | {land}", f"{town} | mayor | {mayor.replace(' ', '_')}"
    return [
        ("Town", [country], [f"{town} is in {land}."]),
        ("Town", [leader], [f"The mayor of {town} is {mayor}."]),
        ("Town", [country, leader], [f"{town} is in {land}. Its mayor is {mayor}."]),
    ]


TRAIN = [e for names in itertools.product(TOWNS, LANDS, MAYORS) for e in entries(*names)]
TEST = [
    *entries("Quarn", "Rutland", "Liv Moe"),
    ("Town", ["Quarn | state | Rutland"], ["Quarn is in Rutland."]),
    TRAIN[-1],
]
TINY = {"size": 32, "embedding_size": 32, "batch_size": 16, "dropout": 0.0, "epochs": 8}
RISK = {"risk_examples": 16, "risk_samples": 3}
SETTINGS = {
    "melbourne": TINY,
    "tilburg-nmt": TINY,
    "adapt": TINY | RISK | {"epochs": 25, "patience": 25},
    "pkuwriter": TINY | RISK | {"generators": 2},
}


@pytest.fixture(scope="module")
def corpus(once, command):
    def build(out):
        source = write_release(out.with_name("towns-release"), TRAIN, TEST)
        options = "--source", source, "--out", out, "--cache", f"{out}-cache"
        command("luigi", "--module", "tasks", "BuildWebNLGCorpus", *options)

    return CorpusFolder(once("participants", build))


@pytest.fixture(scope="module")
def written(once, corpus):
    def write(system):
        if registration(system).install_commands():
            pytest.skip(f"what {system} needs is not installed")
        settings = SETTINGS.get(system, {})
        run = once(system, lambda out: train(corpus.path, out, system, "small", **settings))
        return Run.load(run).generate(corpus.read("test"), corpus.lexicon)

    return write


@pytest.mark.parametrize(
    "system",
    [
        "melbourne",
        "tilburg-nmt",
        "pkuwriter",
        "tilburg-pipeline",
        "uit-vnu",
        "upf-forge",
    ],
)
def test_new_names_come_out_in_known_wordings(written, system):
    country, mayor, both, *_ = written(system)
    assert country.text == "Quarn is in Rutland."
    assert mayor.text == "The mayor of Quarn is Liv Moe."
    assert both.said == [1, 2]
    assert "Rutland" in both.text and "Liv Moe" in both.text


def test_phrases_translate_known_names_and_new_ones_pass_through(written):
    _, _, new, _, known = written("tilburg-smt")
    assert known.text == "Farrow is in Pelland. Its mayor is Kai Lund."
    assert all(name in new.text for name in ("Quarn", "Rutland", "Liv Moe"))


def test_adapt_spells_out_the_names_of_its_training(written):
    assert written("adapt")[-1].text == "Farrow is in Pelland. Its mayor is Kai Lund."
    assert written("adapt")[-1].said == [1, 2]


def test_the_pipeline_drops_a_new_property_and_wordnet_maps_it(written):
    assert written("tilburg-pipeline")[3].text == ""
    assert written("uit-vnu")[3].text == "Quarn is in Rutland."


def test_a_missing_wordnet_names_its_package(corpus, tmp_path, monkeypatch):
    monkeypatch.setattr(uit_vnu, "WORDNET", tmp_path)
    with pytest.raises(TriplepointError, match="apt install wordnet-base"):
        train(corpus.path, tmp_path / "run", "uit-vnu")


def test_a_comparison_says_what_a_system_that_it_leaves_out_needs(
    corpus, tmp_path, monkeypatch, capsys
):
    needs = "absent_library", tmp_path / "wordnet"
    monkeypatch.setitem(SYSTEMS, "melbourne", replace(SYSTEMS["melbourne"], needs=needs))
    comparison = tasks.CompareSystems(corpus=str(corpus.path), out=str(tmp_path / "out"))
    systems = {stage.system for stage in next(comparison.run())}
    assert "tilburg-nmt" in systems and "melbourne" not in systems
    said = "Left out melbourne: it needs `pip install absent_library && apt install wordnet-base`."
    assert said in capsys.readouterr().err


def test_the_paper_preset_is_refused_with_the_ones_that_work(corpus, tmp_path):
    with pytest.raises(TriplepointError, match=r"no `paper` preset\. Choose --preset small"):
        train(corpus.path, tmp_path, "melbourne", "paper")


def test_a_pronoun_needs_an_antecedent_without_a_competitor(corpus):
    examples = Facts.all_of(corpus.read("train"))
    referrer = referring.Referrer.learn(map(referring.delexicalise, examples))
    facts = examples[2]
    town, land, _ = (referring.Slot(term, "") for term in facts.names)

    def text(*template):
        return " ".join(word.text for word in referrer.realise(template, facts))

    assert text(town, "grew", ".", town, "'s", "mayor") == "Alby grew . Its mayor"
    assert text(land, "has", town, ".", town, "'s", "mayor") == "Norvia has Alby . Alby 's mayor"


def test_forge_merges_and_fuses_clauses(tmp_path, command):
    pytest.importorskip("pyrealb")
    triples = [
        "Ida_Holm | birthPlace | Alby",
        "Ida_Holm | birthDate | 1950-03-04",
        "Ida_Holm | club | Alby_BK",
        "Alby_BK | tenant | Jon_Berg",
        "Alby_BK | tenant | Kai_Lund",
        "Alby_BK | sponsoredBy | Norbank",
    ]
    source = write_release(tmp_path / "release", test=[("Town", triples, ["Ida Holm."])])
    options = "--source", source, "--out", tmp_path / "corpus", "--cache", tmp_path / "cache"
    command("luigi", "--module", "tasks", "BuildWebNLGCorpus", *options)
    corpus = CorpusFolder(tmp_path / "corpus")
    train(corpus.path, tmp_path / "run", "upf-forge")
    [generation] = Run.load(tmp_path / "run").generate(corpus.read("test"), corpus.lexicon)
    assert generation.text == (
        "Ida Holm, born in Alby on 4 March 1950, plays for Alby BK, which is sponsored by Norbank. "
        "The tenants of Alby BK are Jon Berg and Kai Lund."
    )


def test_forge_calls_no_person_it_and_keeps_a_name_as_it_is_spelt(corpus, tmp_path, command):
    pytest.importorskip("pyrealb")
    train(corpus.path, tmp_path / "run", "upf-forge")
    (tmp_path / "mine.ttl").write_text("""@prefix : <https://schema.org/> .
        :a a :Person ; :name "Ida Holm" ; :genre :Jazz ; :worksFor :Norbank .
        :b a :Corporation ; :name "eNorvia" ; :genre :Jazz ; :worksFor :Norbank .""")
    done = command("triplepoint", "summarise", tmp_path / "run", tmp_path / "mine.ttl")
    assert done.stdout.splitlines() == [
        "Ida Holm works for Norbank. The genre of Ida Holm is Jazz.",
        "eNorvia works for Norbank. Its genre is Jazz.",
    ]


def test_forge_reads_a_new_property_from_its_name():
    frame_of = pytest.importorskip("model.systems.webnlg.forge.frames").frame_of
    names = "works for", "member of", "was named after"
    assert [frame_of(name).verb() for name in names] == [["works"], ["is"], ["was"]]
    assert frame_of("ticker symbol").noun(plural=True) == ["ticker", "symbols"]


def test_forge_has_templates_for_the_training_properties_and_no_others(real_data):
    frames = pytest.importorskip("model.systems.webnlg.forge.frames")
    trained = read_release(real_data / "webnlg", ["train"])["train"]
    assert {frames.key(p) for e in trained for _, p, _ in e.triples} == frames.templates().keys()


def test_the_reward_pays_for_a_first_use_only():
    reward = pytest.importorskip("model.systems.webnlg.pkuwriter").reward
    source = ["<item>", "dbo:mayor", "<MAYOR>"]
    texts = "<item> has <MAYOR>", "<item> has <MAYOR> <MAYOR>", "<item> has", "<item> has <CITY>"
    assert [reward(source, text.split()) for text in texts] == [1, 0.75, 0.5, 0]


texts = st.lists(st.lists(st.sampled_from("abc"), min_size=1, max_size=9), min_size=1, max_size=9)


@given(texts, st.lists(st.sampled_from("abcz"), max_size=9))
def test_the_language_model_scores_as_the_ngram_model_does(texts, words):
    model = language.LanguageModel(texts)
    tokens = np.array([n for t in texts for n in (language.START, *model.numbers(t), language.END)])
    reference = NgramModel.train(tokens, max(tokens) + 1, language.START, language.ORDER)
    numbers = [language.START, *model.numbers(words)]
    expected = sum(
        math.log(reference.distribution(numbers[:n])[numbers[n]]) for n in range(1, len(numbers))
    )
    assert model.score(model.start, numbers[1:])[0] == pytest.approx(expected, abs=1e-4)


@given(texts, st.lists(st.sampled_from("xyz"), min_size=1, max_size=9), st.integers(0, 99))
def test_a_translation_covers_each_token_once_and_scores_by_its_features(texts, source, seed):
    draws = random.Random(seed)
    table = {
        phrase: [(text, [-draws.random() for _ in range(10)]) for text in texts]
        for phrase in ("x", "y", "x\ty", "y\tx\tx")
    }
    search = decoder.Decoder(table, language.LanguageModel(texts), decoder.FIRST_WEIGHTS).search
    path = decoder.translation(search(source, {"z": ["z"]}, 4))
    covered = [n for arc in path for n in range(arc.option.start, arc.option.end)]
    assert sorted(covered) == list(range(len(source)))
    assert decoder.features_of(path) @ decoder.FIRST_WEIGHTS == pytest.approx(path[-1].score)
