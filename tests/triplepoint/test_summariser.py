import io
import json
import os
from dataclasses import replace

import pytest
import rdflib

import triplepoint
from pipeline.errors import TriplepointError
from pipeline.format.corpus import CorpusFolder
from pipeline.names import DBO, DBR, PREFIXES
from pipeline.sources.dbpedia.demo import EXAMPLE
from tests.model.pointer_runs import trained_run

HEAD = "".join(
    f"@prefix {p} <{iri}> .\n" for p, iri in (PREFIXES | {"ex:": "http://a.test/"}).items()
)
NAMES = ["Mirela Thornquist", "The Tin Owls", "Low Water at Skarrow"]


@pytest.fixture(scope="module")
def run(once, demo_corpus):
    return triplepoint.load_run(trained_run(once, demo_corpus))


def summarise(run, text, entity=None):
    return triplepoint.summarise(run, io.StringIO(HEAD + text), entity)


def test_entities_never_seen_in_training_get_ordinary_text(run):
    summaries = triplepoint.summarise(run.path, EXAMPLE)
    assert [summary.label for summary in summaries] == NAMES
    for summary in summaries:
        assert summary.text.startswith(summary.label) and summary.text.endswith(".")
        assert not set(summary.text) & set("<[_") and " ," not in summary.text
    assert "1971" in summaries[0].text and "Ashmoor" in summaries[0].text


def test_a_corpus_row_written_as_rdf_gets_the_rows_own_summary(run, demo_corpus):
    rows = CorpusFolder(demo_corpus).read("test")[:10]
    for row, expected in zip(rows.to_pylist(), run.generate(rows, run.lexicon), strict=True):
        lines = [f'<{row["item"]}> rdfs:label "{row["label"]}" .']
        for t in row["triples"]:
            object_ = '"{object}"^^<{datatype}>' if t["datatype"] else "<{object}>"
            lines.append(("<{subject}> <{predicate}> " + object_ + " .").format(**t))
            lines += [f"<{t[t['points_at']]}> a <{t['type']}> ."] if t["type"] else []
        assert summarise(run, "\n".join(lines), row["item"])[0].text == expected.text


@pytest.mark.parametrize(
    "name", [DBR + "The_Tin_Owls", f"<{DBR}The_Tin_Owls>", "dbr:The_Tin_Owls", " the tin owls"]
)
def test_an_entity_is_found_as_users_type_it(run, name):
    graph = rdflib.Graph().parse(EXAMPLE)
    assert [summary.label for summary in triplepoint.summarise(run, graph, name)] == NAMES[1:2]


def with_traits(run, **changes):
    return replace(run, record=replace(run.record, traits=replace(run.record.traits, **changes)))


def test_incoming_triples_go_only_to_a_run_that_trained_on_them(run):
    text = "dbr:F dbo:director dbr:A . dbr:A dbo:birthPlace dbr:B ."
    (summary,) = summarise(with_traits(run, incoming=True), text, "A")
    assert [triple.subject for triple in summary.triples] == [DBR + "A", DBR + "F"]
    (summary,) = summarise(with_traits(run, incoming=False), text, "A")
    assert [triple.subject for triple in summary.triples] == [DBR + "A"]
    assert [(u.subject, u.reason[:22]) for u in summary.unused] == [
        (DBR + "F", "it leads to the entity")
    ]


def test_triples_past_e_max_are_counted(run):
    places = ", ".join(f"dbr:Place_{n}" for n in range(run.lexicon.e_max + 3))
    (summary,) = summarise(run, f"dbr:A dbo:birthPlace {places} .")
    assert (len(summary.triples), summary.left_out) == (run.lexicon.e_max, 3)


def test_a_webnlg_run_follows_chains_of_triples(run):
    text = "dbr:A dbo:birthPlace dbr:B . dbr:B dbo:country dbr:C . dbr:D dbo:country dbr:C ."
    webnlg = with_traits(run, chains=True)
    assert [len(summarise(r, text, "A")[0].triples) for r in (run, webnlg)] == [1, 2]


@pytest.mark.parametrize(
    ("text", "entity", "reason"),
    [
        ("", None, "no usable triple: it is empty, or has only"),
        ("dbr:A ex:likes dbr:B .", None, r"\(http://a.test/likes\): the run was not trained"),
        ("dbr:A a dbo:Person . dbr:B dbo:genre dbr:C .", "A", "A has no usable triple"),
        ("dbr:Alpha dbo:genre dbr:C .", "Alpah", "no entity Alpah. Its subjects include dbr:Alpha"),
        ('ex:a rdfs:label "Z" . ex:b rdfs:label "Z" .', "Z", "could be"),
        ("[] dbo:genre dbr:C .", None, "blank nodes"),
    ],
)
def test_an_input_that_cannot_be_summarised_is_refused_with_the_reason(run, text, entity, reason):
    with pytest.raises(TriplepointError, match=reason):
        summarise(run, text, entity)


def test_the_command_prints_text_or_json_whatever_the_hash_seed(run, command):
    expected = [summary.text for summary in triplepoint.summarise(run, EXAMPLE)]
    text = EXAMPLE.read_text("utf-8").replace('"The Tin Owls"', '"The \\u001B[2J Owls"')
    seeds = [os.environ | {"PYTHONHASHSEED": seed} for seed in "12"]
    lines = command("triplepoint", "summarise", run.path, "-", input=text, env=seeds[0]).stdout
    assert lines.splitlines() == [line.replace("Tin", "\\x1b[2J") for line in expected]
    done = command("triplepoint", "summarise", run.path, EXAMPLE, "--json", env=seeds[1])
    records = json.loads(done.stdout)
    assert [record["text"] for record in records] == expected
    copied = next(word for word in records[0]["words"] if "1971" in word["text"])
    assert records[0]["triples"][copied["triple"] - 1]["predicate"] == DBO + "birthDate"


def test_what_users_type_loosely_is_read_as_they_mean_it(run):
    text = 'ex:p1 foaf:name "Jo" ; dbo:birthDate 1971 ; dbo:birthplace dbr:Ashmoor ; ex:pet 1 .'
    (summary,) = summarise(run, text)
    assert summary.label == "Jo"
    assert [t.datatype.rpartition("#")[2] for t in summary.triples if "Date" in t.predicate] == [
        "gYear"
    ]
    assert DBO + "birthPlace" in [triple.predicate for triple in summary.triples]
    assert "http://a.test/pet" in summary.ignored


def test_a_datasets_named_graphs_are_read(run):
    dataset = rdflib.Dataset()
    dataset.graph(rdflib.URIRef("http://a.test/graph")).parse(EXAMPLE)
    sizes = [
        {each.item: len(each.triples) for each in triplepoint.describe(run, source)}
        for source in (dataset, EXAMPLE)
    ]
    assert sizes[0] == sizes[1]


def test_objects_come_before_literals_as_in_a_corpus(run):
    (summary,) = summarise(run, 'dbr:A dbo:birthDate "1971"^^xsd:gYear ; dbo:birthPlace dbr:B .')
    assert [triple.object for triple in summary.triples] == [DBR + "B", "1971"]


def test_a_corpus_and_its_examples_get_the_texts_that_evaluation_scores(run, demo_corpus):
    rows = CorpusFolder(demo_corpus).read("test")
    expected = [generation.text for generation in run.generate(rows, run.lexicon)]
    assert list(map(str, triplepoint.summarise(run, demo_corpus, split="test"))) == expected
    corpus, item = triplepoint.open_corpus(demo_corpus), rows["item"][3].as_py()
    for summaries in (
        triplepoint.summarise(run, corpus[item]),
        triplepoint.summarise(run, corpus, item),
    ):
        assert list(map(str, summaries)) == expected[3:4]
