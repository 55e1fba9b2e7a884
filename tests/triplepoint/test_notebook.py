import io
import itertools
import json
import re

import pytest

import triplepoint
from pipeline.errors import TriplepointError
from pipeline.names import DBO

TINY = {"size": 16, "embedding_size": 8}


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("notebook")
    names = map(
        " ".join,
        itertools.product(["Red", "Old", "Tin", "Low"], ["Owl", "Mill", "Oak", "Bell", "Fox"]),
    )
    with (folder / "inns.jsonl").open("w") as file:
        for name, town in itertools.product(names, ["Kelby", "Oldby", "Sarn"]):
            triples = [[name, "nearestTown", town], [name, "dogFriendly", "no"]]
            text = f"{name} is near {town}. It is not dog friendly."
            print(json.dumps({"triples": triples, "text": text}), file=file)
    options = {"source": folder / "inns.jsonl", "cache": folder / "cache", "workers": 1}
    return triplepoint.build("pairs", folder / "corpus", **options)


def test_a_corpus_of_pairs_is_built_trained_on_and_used_for_rdf(corpus, tmp_path):
    assert len(corpus) == 60
    run = triplepoint.train(corpus, tmp_path / "run", "pointer", preset="small", epochs=1, **TINY)
    rdf = """@prefix : <http://a.test/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
        :Blue_Ox :nearest_town :Kelby ; :r1 "no" . :r1 rdfs:label "dog friendly" ."""
    (summary,) = triplepoint.summarise(run, io.StringIO(rdf))
    assert [t.predicate for t in summary.triples] == [DBO + "nearestTown", DBO + "dogFriendly"]


def test_outputs_are_evaluated_as_a_run_is(corpus):
    outputs = triplepoint.summarise("plain", corpus, split="test")
    of_run, of_list = (triplepoint.evaluate(x, corpus, meteor=False) for x in ("plain", outputs))
    assert of_run | {"system": None} == of_list | {"system": None}
    with pytest.raises(TriplepointError, match="Give one for each"):
        triplepoint.evaluate([*outputs, "One more."], corpus)


def test_a_failed_build_raises_its_cause(tmp_path):
    with pytest.raises(TriplepointError, match=r"absent\.jsonl"):
        triplepoint.build(
            "pairs", tmp_path / "a", source=tmp_path / "absent.jsonl", cache=tmp_path / "b"
        )


def test_the_version_is_printed(command):
    assert re.fullmatch(r"\d+\.\d+\.\d+", triplepoint.__version__)
    assert command("triplepoint", "--version").stdout == f"triplepoint {triplepoint.__version__}\n"
