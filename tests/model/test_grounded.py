import io
import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
import torch

import triplepoint
from model.metrics.evidence import Evidence, Wording
from model.metrics.grounding import count_unsupported
from model.neural.examples import TARGET, Streams
from model.run import Run, train
from model.systems.grounded.features import predicate_phrase
from model.systems.grounded.targets import levels, rewritten
from pipeline.corpus import EXAMPLE, CorpusFolder
from pipeline.errors import TriplepointError
from pipeline.names import DBO, DBR
from pipeline.slots import Lexicon, Slotter, Triple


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


@torch.no_grad()
def test_each_step_is_a_distribution_and_the_steps_add_up_to_the_loss(run, rows, monkeypatch):
    system = run.model
    monkeypatch.setattr(system.network, "settings", replace(system.settings, strict=False))
    streams = Streams([system.sources(rows) | {TARGET: system.targets(rows)}])
    examples = streams.examples(system.source_vocabulary, system.target_vocabulary)
    batch = examples.batch(np.arange(len(rows)), system.hardware)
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


def test_it_copies_and_writes_no_name_or_number_that_the_input_lacks(run, rows):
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
    table = pa.Table.from_struct_array(pa.array([first, second], pa.struct(EXAMPLE)))
    targets = rewritten(table, 2, names=True, predicates=True)
    assert [" ".join(target) for target in targets.to_pylist()] == [
        "<item> 's [predicate_2] is [ext_3] , by [predicate_1]",
        "centre of Rome in 1990",
    ]
    assert levels(targets).tolist() == [0, 2]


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


def test_it_has_no_paper_preset(demo_corpus, tmp_path):
    with pytest.raises(TriplepointError, match="--system pointer"):
        train(demo_corpus, tmp_path, "grounded", "paper")
