import io
import json
import shutil
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
import torch

import triplepoint
from model.inputs.evidence import Evidence, Wording
from model.inputs.streams import TARGET, Streams
from model.metrics.faithfulness.grounding import count_unsupported
from model.neural.examples import Examples
from model.run import Run, train
from model.system import Generation, Word
from model.systems.grounded.features import features, predicate_phrase
from model.systems.grounded.label import label_parts
from model.systems.grounded.system import _tidied
from model.systems.grounded.targets import rewritten
from pipeline.errors import TriplepointError
from pipeline.format.corpus import EXAMPLE, CorpusFolder, table_of, table_of_inputs
from pipeline.format.input import Input
from pipeline.format.slots import Lexicon, Slotter, Triple
from pipeline.names import DBO, DBR, XSD
from tests.inputs import source


@pytest.fixture(scope="module")
def run(once, demo_corpus):
    tiny = {"size": 48, "embedding_size": 32, "learning_rate": 0.01}
    return Run.load(
        once("grounded-run", lambda out: train(demo_corpus, out, "grounded", "small", 2, **tiny))
    )


@pytest.fixture(scope="module")
def rows(demo_corpus):
    return CorpusFolder(demo_corpus).read("test").take(np.arange(0, 150, 6))


def row_of(triples, summary, target, mentions):
    inputs, slots = Slotter(Lexicon(q=2, e_max=5), {}).fill(DBR + "Io", triples)
    row = {"item": DBR + "Io", "label": "Io", "summary": summary, "target": target.split()}
    return row | {"triples": inputs, "slots": slots, "mentions": mentions}


def examples_of(system, rows):
    streams = Streams([system.sources(rows) | {TARGET: system.targets(rows)}])
    return Examples.of(streams.numbered(system.source_vocabulary, system.target_vocabulary))


@torch.no_grad()
def test_each_step_is_a_distribution_and_the_steps_add_up_to_the_loss(run, demo_corpus):
    system = run.model
    rows = next(system.tables(CorpusFolder(demo_corpus), "test"))[:25]
    batch = examples_of(system, rows).batch(np.arange(len(rows)), system.hardware)
    state, steps = system.network.start(batch), []
    for tokens in batch.previous.T:
        log_probabilities, state = system.network.step(state, tokens[:, None])
        steps.append(log_probabilities)
    found = torch.cat(steps, 1).flatten(0, 1)[batch.real]
    torch.testing.assert_close(found.exp().sum(1), torch.ones_like(found[:, 0]))
    total = -found.gather(1, batch.target[:, None]).sum()
    torch.testing.assert_close(total, system.network.loss(batch), rtol=1e-4, atol=0)


def test_a_summary_does_not_depend_on_its_batch(run, rows):
    together = [g.text for g in run.generate(rows, run.lexicon)]
    assert together[::5] == [
        run.generate(rows[n : n + 1], run.lexicon)[0].text for n in range(0, 25, 5)
    ]


def test_it_says_its_plan_and_no_name_or_number_that_the_input_lacks(run, rows):
    generations = run.generate(rows, run.lexicon)
    for each, generation in zip(Input.all_of(rows), generations, strict=True):
        evidence, text = Evidence.of(each, run.lexicon), Wording(generation.text)
        assert count_unsupported(text, evidence)[0] == 0, generation.text
        [plan] = run.model.planner.plan(each, None)
        assert sorted({*generation.said} - {*plan.subject.gender}) == sorted(plan.triples)
    assert sum(g.fallbacks for g in generations) < 0.1 * sum(g.sentences for g in generations)


def test_it_learns_the_corpus_s_way_to_open(run):
    poet = source("Al Roe", "Writer", "birthDate 1971-03-09; nationality Norway")
    [generation] = run.generate(table_of_inputs([poet]), run.lexicon, trace=True)
    assert generation.text.startswith("Al Roe (born 9 March 1971) is a writer")
    copies = [word for word in generation.words if word.slot]
    assert [word.attention.index(max(word.attention)) for word in copies] == [0, 1]
    assert all(word.p_gen < 0.5 for word in copies)


def test_on_complete_texts_it_writes_the_corpus_s_own_words(tmp_path, command):
    names = [
        a + b for a in ("Elm", "Ash", "Oak", "Yew", "Fir") for b in ("ford", "by", "ton", "ham")
    ]
    pairs = [
        {"triples": [[a, "rival", b]], "text": f"{a} squabbles with {b}."}
        for a in names
        for b in names
        if a != b
    ]
    (tmp_path / "pairs.jsonl").write_text("\n".join(map(json.dumps, pairs)))
    options = (
        "--source",
        tmp_path / "pairs.jsonl",
        "--out",
        tmp_path / "c",
        "--cache",
        tmp_path / "k",
    )
    command("luigi", "--module", "tasks", "BuildPairsCorpus", *options)
    tiny = {"size": 32, "embedding_size": 16, "learning_rate": 0.02, "batch_size": 16}
    train(tmp_path / "c", tmp_path / "run", "grounded", "small", 3, **tiny)
    texts = [
        triplepoint.summarise(tmp_path / "run", [("Quill", predicate, "Wren")])[0].text
        for predicate in ("rival", "supplier")
    ]
    assert texts == ["Quill squabbles with Wren.", "The supplier of Quill is Wren."]


def test_a_doubled_article_and_a_stray_bracket_are_left_out():
    texts = ["The", "The Tin Owls", ")", "is", "a", "band", "."]
    words = _tidied([Word(text, text) for text in texts])
    assert Generation.of(words).text == "The Tin Owls is a band."


def test_it_reads_a_predicate_that_it_has_never_seen(run):
    turtle = f"<{DBR}Io> <http://example.org/orbitsPlanet> <{DBR}Jupiter> ."
    [summary] = triplepoint.summarise(run, io.StringIO(turtle))
    assert [triple.object for triple in summary.triples] == [DBR + "Jupiter"]
    assert summary.text == "Io orbits the planet Jupiter."


def test_targets_copy_predicates_and_reworded_names():
    triples = [
        Triple(DBR + "Io", DBO + "orbit", DBR + "Sun"),
        Triple(DBR + "Io", DBO + "orbitCentre", DBR + "Jupiter_Prime"),
    ]
    first = row_of(
        triples,
        "Io's orbit centre is Jupiter-Prime, by orbit",
        "<item> 's orbit centre is Jupiter - Prime , by orbit",
        [(0, 2, DBR + "Io", None, None), (21, 34, DBR + "Jupiter_Prime", None, 2)],
    )
    second = row_of(triples[1:], "centre of Rome in 1990", "centre of Rome in 1990", [])
    table = table_of([first, second], EXAMPLE)
    targets = rewritten(table, 2, names=True, predicates=True)
    assert [" ".join(target) for target in targets.to_pylist()] == [
        "<item> 's [predicate_2] is [ext_3] , by [predicate_1]",
        "centre of Rome in 1990",
    ]


@pytest.mark.parametrize(
    ("label", "copies"),
    [
        ("Ada Vale (painter)", ["Vale", "Ada"]),
        ("The Lodger (2009 film)", ["Lodger", "2009"]),
        ("Bank of Elm, Ohio", ["Bank of Elm", "Elm", "Bank", "Ohio"]),
        ("Io", []),
        ("", []),
    ],
)
def test_a_labels_parts(label, copies):
    parts, can_copy = label_parts(pa.array([label]))
    assert parts.filter(can_copy).to_pylist() == copies


@pytest.mark.parametrize(
    ("name", "phrase"),
    [
        ("orbitalPeriod", "orbital period"),
        ("LCCN_number", "LCCN number"),
        ("elevationAboveTheSeaLevel_(in_feet)", "elevation above the sea level"),
    ],
)
def test_a_predicates_words(name, phrase):
    assert predicate_phrase(name) == phrase


def test_the_masked_numbers_of_a_paper_corpus_cannot_be_copied():
    row = row_of([Triple(DBR + "Io", DBO + "radius", "1821", XSD + "integer")], "", "", [])
    rows = table_of([row | {"slots": ["0", None]}], EXAMPLE)
    for masked in (False, True):
        read = features(rows, 2, predicates=True, label=True, masked=masked)
        assert read["twin"].to_pylist() == [[0 if masked else 1, 0, 3]]


@pytest.mark.parametrize("change", [{"forget": 50}, {"reward": 1}, {"layers": 2}])
def test_a_senseless_setting_is_refused(demo_corpus, tmp_path, change):
    with pytest.raises(TriplepointError, match=f"setting .?{min(change)}"):
        train(demo_corpus, tmp_path, **change)


def test_an_edited_run_is_checked(run, tmp_path):
    shutil.copytree(run.path, tmp_path, dirs_exist_ok=True)
    replace(run.record, settings=run.record.settings | {"omission": -1}).save(tmp_path)
    with pytest.raises(TriplepointError, match="omission must be"):
        Run.load(tmp_path)


def test_it_has_no_paper_preset(demo_corpus, tmp_path):
    with pytest.raises(TriplepointError, match=r"no `paper` preset.* has one: pointer,"):
        train(demo_corpus, tmp_path, "grounded", "paper")
