import io
import re
import shutil
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import triplepoint
from model.inputs.evidence import Evidence, Wording
from model.inputs.streams import TARGET, Streams
from model.metrics.faithfulness.grounding import count_unsupported
from model.neural.examples import Examples
from model.run import Run, train
from model.system import Generation
from model.systems.grounded.asides import without_guessed_asides
from model.systems.grounded.features import features, predicate_phrase
from model.systems.grounded.label import label_parts
from model.systems.grounded.targets import rewritten
from pipeline.errors import TriplepointError
from pipeline.format.corpus import EXAMPLE, CorpusFolder, table_of
from pipeline.format.slots import Lexicon, Slotter, Triple
from pipeline.names import DBO, DBR, XSD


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
def test_each_step_is_a_distribution_and_the_steps_add_up_to_the_loss(run, rows, monkeypatch):
    system = run.model
    monkeypatch.setattr(
        system.network, "decoding", system.settings.decoding.changed(certainty=0.0, least_copy=0.0)
    )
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


def test_at_full_certainty_it_writes_no_name_or_number_that_the_input_lacks(run, rows, monkeypatch):
    monkeypatch.setattr(run.model, "settings", run.model.settings.changed(certainty=1.0))
    generations = run.generate(rows, run.lexicon, trace=True)
    for row, generation in zip(rows.to_pylist(), generations, strict=True):
        assert count_unsupported(Wording(generation.text), Evidence.of(row, run.lexicon))[0] == 0, (
            generation.text
        )
        assert not re.search(r"[<\[]", generation.text)
        copies = [word for word in generation.words if word.slot]
        assert copies
        assert all(word.text == row["slots"][word.slot - 1] for word in copies)
        assert all(sum(word.attention) == pytest.approx(1, abs=1e-3) for word in copies)


def test_it_copies_nothing_where_it_would_rather_generate(run, rows, monkeypatch):
    least = []
    for setting in (0.0, 0.9):
        monkeypatch.setattr(
            run.model.network, "decoding", run.model.settings.decoding.changed(least_copy=setting)
        )
        generations = run.generate(rows, run.lexicon, trace=True)
        least.append(min(1 - word.p_gen for g in generations for word in g.words if word.triple))
    assert least[0] < 0.899 < least[1]


def test_a_doubled_article_and_a_stray_bracket_are_left_out(run):
    tokens = ["The", "<item>", ")", "is", "a", "band", "."]
    words = run.model.realise({"label": "The Tin Owls"}, tokens, 0)
    assert Generation.of(words).text == "The Tin Owls is a band."


def test_it_reads_a_predicate_that_it_has_never_seen(run):
    turtle = f"<{DBR}Io> <http://example.org/orbitsPlanet> <{DBR}Jupiter> ."
    [summary] = triplepoint.summarise(run, io.StringIO(turtle))
    assert [triple.object for triple in summary.triples] == [DBR + "Jupiter"]
    assert summary.text.startswith("Io")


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
    targets = rewritten(table, 2, names=True, predicates=True, label=False)
    assert [" ".join(target) for target in targets.to_pylist()] == [
        "<item> 's [predicate_2] is [ext_3] , by [predicate_1]",
        "centre of Rome in 1990",
    ]


def test_targets_copy_the_parts_of_a_label():
    summary = "Io, in Ohio, is a 1987 town. Io Town lies by Big Io."
    target = "<item> , in Ohio , is a 1987 town . Io Town lies by Big Io ."
    row = row_of([], summary, target, [(0, 2, DBR + "Io", None, None)])
    table = table_of([row | {"label": "Io, Ohio (1987 town)"}], EXAMPLE)
    [target] = rewritten(table, 2, names=True, predicates=True, label=True).to_pylist()
    assert (
        " ".join(target)
        == "[label_1] , in [label_6] , is a [label_8] town . Io Town lies by Big Io ."
    )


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
    ("target", "kept"),
    [
        ("A ( born [ext_1] ) b", "A ( born [ext_1] ) b"),
        ("A ( born May 3 , [ext_1] ) b", "A b"),
        (
            "A ( Greek : Ιώ ( x ; y ) ; [ext_1] ; so ; [ext_3] ) b ( c )",
            "A ( [ext_1] ; [ext_3] ) b",
        ),
        ("Hockey League ( NHL ) <item> ( IO )", "Hockey League ( NHL ) <item>"),
        ("A [ a ] , ( b ) , c", "A , c"),
        ("A ( ] ; [ext_1] ) b", "A ( [ext_1] ) b"),
        ("A ( b", "A b"),
        ("A ) b ( c", "A ) b ( c"),
        ("( b )", ""),
    ],
)
def test_asides_that_the_input_cannot_give_are_cut(target, kept):
    lists = pa.array([["("], target.split(), [], [")"]])
    assert without_guessed_asides(lists[1:]).to_pylist() == [kept.split(), [], []]


@given(st.lists(st.lists(st.sampled_from(["(", ")", ";", ",", "a", "1", "[ext_1]"])), max_size=4))
def test_a_targets_asides_do_not_depend_on_its_neighbours(targets):
    def cut(some):
        return without_guessed_asides(pa.array(some, pa.list_(pa.string()))).to_pylist()

    assert cut(targets) == [cut([target])[0] for target in targets]


@pytest.mark.parametrize(
    ("name", "phrase"),
    [
        ("orbitalPeriod", "orbital period"),
        ("LCCN_number", "LCCN number"),
        ("elevationAboveTheSeaLevel_(in_feet)", "elevation above the sea level"),
    ],
)
def test_a_predicates_words(name, phrase):
    assert predicate_phrase(DBO + name) == phrase


def test_the_masked_numbers_of_a_paper_corpus_cannot_be_copied():
    row = row_of([Triple(DBR + "Io", DBO + "radius", "1821", XSD + "integer")], "", "", [])
    rows = table_of([row | {"slots": ["0", None]}], EXAMPLE)
    for masked in (False, True):
        read = features(rows, 2, predicates=True, label=True, masked=masked)
        assert read["twin"].to_pylist() == [[0 if masked else 1, 0, 3]]


@pytest.mark.parametrize("change", [{"certainty": 50}, {"reward": True}, {"layers": 2}])
def test_a_senseless_setting_is_refused(demo_corpus, tmp_path, change):
    with pytest.raises(TriplepointError, match=f"setting .?{min(change)}"):
        train(demo_corpus, tmp_path, **change)


def test_an_edited_run_is_checked(run, tmp_path):
    shutil.copytree(run.path, tmp_path, dirs_exist_ok=True)
    replace(run.record, settings=run.record.settings | {"certainty": -1}).save(tmp_path)
    with pytest.raises(TriplepointError, match="certainty must be"):
        Run.load(tmp_path)


def test_it_has_no_paper_preset(demo_corpus, tmp_path):
    with pytest.raises(TriplepointError, match="--system pointer"):
        train(demo_corpus, tmp_path, "grounded", "paper")
