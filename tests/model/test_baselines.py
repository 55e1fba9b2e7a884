"""The comparison systems, trained on the demo corpus."""

import json
import re
import shutil
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import torch
from sklearn.feature_extraction.text import TfidfVectorizer

from model import run
from model.inputs.delexicalisation import Delexicaliser
from model.inputs.placeholders import templates
from model.inputs.vocabulary import START
from model.neural.layers.lstm import BidirectionalLSTM
from model.neural.settings import PaperArchitecture
from model.systems import SYSTEMS, system_class
from pipeline.format.corpus import CorpusFolder
from tests.model.baseline_rows import row, table

COUNTING = ["random", "retrieval", "kneser-ney"]
NEURAL = ["triples2gru", "triples2lstm", "webnlg-baseline"]
TINY = {"size": 32, "embedding_size": 16, "epochs": 1, "learning_rate": 0.02, "dropout": 0.0}


@pytest.fixture(scope="module")
def corpus(demo_corpus):
    return CorpusFolder(demo_corpus)


@pytest.fixture(scope="module")
def rows(corpus):
    return corpus.read("validation").slice(0, 24)


@pytest.fixture(scope="module")
def trained(once, demo_corpus):
    """Each run is trained on a copy of the corpus that is then deleted."""

    def get(system):
        def train(out):
            copy = shutil.copytree(demo_corpus, f"{out}-corpus")
            run.train(copy, out, system, "small", device="cpu", **TINY if system in NEURAL else {})
            shutil.rmtree(copy)

        return run.Run.load(once(f"baseline-{system}", train), "cpu")

    return get


def texts(loaded, rows, **options):
    return [generation.text for generation in loaded.generate(rows, loaded.lexicon, **options)]


@pytest.mark.parametrize("system", COUNTING + NEURAL)
def test_a_run_names_the_item_and_copies_from_the_input(system, trained, rows):
    loaded = trained(system)
    generations = loaded.generate(rows, loaded.lexicon)
    for example, generation in zip(rows.to_pylist(), generations, strict=True):
        assert loaded.lexicon.item_name(example["label"]) in generation.text
        assert all(w.text == example["slots"][w.slot - 1] for w in generation.words if w.slot)
    assert sum(any(word.triple for word in g.words) for g in generations) > len(rows) / 2
    suffixes = {path.suffix for path in loaded.path.glob("[!.]*")}
    assert suffixes <= {".json", ".jsonl", ".parquet", ".safetensors", ".lock"}


@pytest.mark.parametrize("system", COUNTING + NEURAL)
def test_a_text_does_not_depend_on_the_other_inputs(system, trained, rows):
    loaded, order = trained(system), [7, 0, 19]
    together = texts(loaded, rows)
    assert [texts(loaded, rows.slice(n, 1))[0] for n in order] == [together[n] for n in order]


@pytest.mark.parametrize("system", COUNTING + NEURAL)
def test_an_input_of_unknown_things_gets_a_text(system, trained):
    strange = table(row("Zed", ("orbits", "Qux")), row("Zed"))
    assert all(texts(trained(system), strange))


@pytest.mark.parametrize("system", ["random", "kneser-ney"])
def test_each_seed_is_another_draw(system, trained, rows):
    first, again, second = (texts(trained(system), rows, seed=seed) for seed in (0, 0, 1))
    assert first == again != second


def test_random_draws_training_summaries(trained, corpus, rows):
    loaded = trained("random")
    training = templates(corpus.read("train"), corpus.lexicon.q).to_pylist()
    assert all(g.tokens in training for g in loaded.generate(rows, loaded.lexicon))


def test_kneser_ney_writes_nothing_shorter_than_a_training_text(demo_corpus, tmp_path, monkeypatch):
    monkeypatch.setattr("model.systems.baselines.kneser_ney.MOST_TEXTS", 60)
    run.train(demo_corpus, tmp_path, "kneser-ney")
    assert min(map(len, run.Run.load(tmp_path).model.templates)) > 5


def test_retrieval_finds_the_same_across_many_files(trained, corpus, rows, tmp_path, monkeypatch):
    expected = texts(trained("retrieval"), rows)
    monkeypatch.setattr("model.systems.baselines.retrieval.VECTORS_IN_A_FILE", 300)
    assert len(run.train(corpus.path, tmp_path, "retrieval").files) > 8
    assert texts(run.Run.load(tmp_path), rows) == expected


def test_kneser_ney_draws_in_proportion_to_probability(trained, corpus, tmp_path):
    folder = shutil.copytree(trained("kneser-ney").path, tmp_path / "run")
    found = json.loads((folder / "templates.json").read_text())
    assert 1 < len(found) <= 8
    found[0]["log_probability"] = found[1]["log_probability"] + np.log(3)
    (folder / "templates.json").write_text(json.dumps(found[:2]))
    generations = run.Run.load(folder).generate(corpus.read("train")[:600], corpus.lexicon)
    share = np.mean([generation.tokens == found[0]["tokens"] for generation in generations])
    assert share == pytest.approx(0.75, abs=0.06)


def test_retrieval_agrees_with_plain_tf_idf(trained, corpus, rows):
    def terms(split):
        fields = "subject_token", "predicate", "object_token"
        return [[t[f] for t in triples for f in fields] for triples in split["triples"].to_pylist()]

    training = terms(corpus.read("train"))
    repeated = [t for t, n in Counter(t for line in training for t in line).items() if n > 1]
    weights = TfidfVectorizer(
        analyzer=list, lowercase=False, vocabulary=repeated, sublinear_tf=True
    )
    weights.fit(training)
    cosines = (weights.transform(terms(rows)) @ weights.transform(training).T).toarray()
    chosen = cosines[np.arange(len(rows)), trained("retrieval").model.nearest(rows)]
    assert chosen == pytest.approx(cosines.max(1), abs=0.02)


@pytest.mark.parametrize("system", NEURAL)
def test_the_beam_writes_no_placeholder_that_the_input_cannot_fill(system, trained, monkeypatch):
    loaded = trained(system)
    bare = table(*(row("Zed", (name, "Oakby")) for name in ("birthPlace", "location", "director")))
    assert not any("<" in text for text in texts(loaded, bare))
    monkeypatch.setattr(loaded.model, "forbidden", lambda rows: None)
    assert any("<" in text for text in texts(loaded, bare))


def test_the_webnlg_baseline_reads_an_unknown_property_as_the_closest_known_one(trained):
    names = "birthPlace", "birthplaces", "director", "directors"
    inputs = table(*(row("Zed", (name, "Oakby")) for name in names))
    place, places, director, directors = texts(trained("webnlg-baseline"), inputs)
    assert place == places != director == directors


def test_the_webnlg_baseline_keeps_only_the_names_that_exact_match_misses(trained, corpus):
    tokens = trained("webnlg-baseline").model.source_vocabulary.tokens
    kept = {token.strip('"') for token in tokens if token.startswith('"')}
    training = corpus.read("train").to_pylist()
    missed = {
        node.name
        for example in training
        for node in Delexicaliser.of(example).nodes
        if not re.search(rf"\b{re.escape(node.name)}\b", example["summary"], re.I)
    }
    assert kept
    assert kept <= missed


def test_the_webnlg_baselines_paper_preset_is_the_challenges_recipe(corpus):
    chosen = system_class("webnlg-baseline").choose_settings("paper", corpus.manifest, {})
    recipe = {"size": 500, "layers": 2, "sgd": True, "learning_rate": 1.0, "epochs": 13}
    assert chosen.items() >= (recipe | {"dropout": 0.3, "batch_size": 64, "least_count": 1}).items()


@pytest.mark.parametrize("system", NEURAL)
@torch.no_grad()
def test_decoding_step_by_step_gives_the_training_loss(system, trained, corpus):
    model = trained(system).model
    network, examples = model.network, model.prepare(corpus)[1]
    stepwise = 0
    for index in range(4):
        batch = examples.batch(np.array([index]), torch.device("cpu"))
        state, token = network.start(batch), torch.tensor(START)
        for following in batch.target:
            scores, state = network.step(state, token.view(1, 1))
            stepwise, token = stepwise - scores[0, 0, following], following
    padded = examples.batch(np.arange(4), torch.device("cpu"))
    assert network.loss(padded).item() == pytest.approx(stepwise.item(), rel=1e-4)


def test_the_encoder_equals_a_packed_bidirectional_lstm():
    torch.manual_seed(0)
    ours = BidirectionalLSTM(PaperArchitecture(size=8, embedding_size=5, layers=2)).eval()
    theirs = torch.nn.LSTM(5, 4, 2, batch_first=True, bidirectional=True)
    theirs.load_state_dict(
        {
            f"{name[:-1]}{depth}{suffix}": weight
            for layers, suffix in ((ours.forwards, ""), (ours.backwards, "_reverse"))
            for depth, layer in enumerate(layers)
            for name, weight in layer.state_dict().items()
        }
    )
    inputs, lengths = torch.randn(3, 6, 5), torch.tensor([6, 3, 1])

    def packed(tensor):
        return torch.nn.utils.rnn.pack_padded_sequence(tensor, lengths, batch_first=True)

    assert torch.allclose(
        packed(ours(inputs, lengths)).data, theirs(packed(inputs))[0].data, atol=1e-6
    )


def test_the_manuals_example_is_a_working_system(corpus, rows, tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs/systems.md").read_text("utf-8")
    source, line = re.findall(r"```python\n(.*?)```", page, re.S)
    [(name, home)] = json.loads("{" + line.rstrip(",\n") + "}").items()
    (tmp_path / f"{name}.py").write_text(source)
    package = sys.modules["model.systems"]
    monkeypatch.setattr(package, "__path__", [*package.__path__, str(tmp_path)])
    monkeypatch.setitem(SYSTEMS, name, home)
    run.train(corpus.path, tmp_path / "run", name)
    [text] = texts(run.Run.load(tmp_path / "run"), rows.slice(0, 1))
    assert re.search(rf"{re.escape(rows['label'][0].as_py())} has birthDate .*\d{{4}}\.", text)
