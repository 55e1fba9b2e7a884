"""`plain` on each kind of source: what it is given, and what is reported."""

import datetime
import gzip
import io
import json
import os
from dataclasses import replace

import pytest
import rdflib

import triplepoint
from pipeline.errors import TriplepointError
from pipeline.names import DBO, DBR, XSD
from pipeline.sources.rdf import lines
from triplepoint.summarising import sources, summariser
from triplepoint.summarising.report import NO_SUMMARY, NOT_USED, UNNAMED

HEAD = """@prefix s: <https://schema.org/> . @prefix ex: <http://a.test/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
"""
BAKERY = """
ex:o-1 a s:Bakery ; s:name "Crumb & Co" ; s:founder ex:p-2 ; s:foundingDate 1987 ;
    s:address [ s:addressLocality "Kelby" ] ; s:url <https://crumb.test> ; ex:r1 ex:x-9 .
ex:p-2 a s:Person ; s:name "Una Reed", "Una Ried"@de ; s:birthPlace ex:Old_Sarn .
ex:r1 rdfs:label "supplier" ; rdfs:domain s:Bakery .
ex:t-3 s:color "green" .
[] s:color "blue" .
"""


@pytest.fixture(scope="module")
def plain():
    return triplepoint.load_run("plain")


def turtle(text=BAKERY):
    return io.StringIO(HEAD + text)


def test_individuals_are_described_by_their_labels(plain):
    bakery, founder, nameless = triplepoint.summarise(plain, turtle(), facts="all")
    assert bakery.text.startswith("Crumb & Co is a bakery")
    assert all(value in bakery.text for value in ("Una Reed", "1987", "Kelby"))
    assert bakery.said == [1, 2, 3] and bakery.labels["http://a.test/p-2"] == "Una Reed"
    assert "Old Sarn" in founder.text and "Crumb" not in founder.text
    assert nameless.label == "t-3"


def test_all_that_is_not_used_is_reported_with_its_reason(plain):
    summaries = triplepoint.summarise(plain, turtle(), facts="all")
    assert [unused.object for unused in summaries[0].unused] == [
        "https://crumb.test",
        "http://a.test/x-9",
    ]
    counts = summaries.report.counts
    totals = {what: sum(n for key, n in counts.items() if key[0] == what) for what, _ in counts}
    assert totals == {NO_SUMMARY: 2, UNNAMED: 1, NOT_USED: 3}
    assert "Left out 1 triple (schema:url): it holds a web address" in str(summaries.report)


@pytest.mark.parametrize("name", ["http://a.test/p-2", "ex:p-2", "p-2", "una reed"])
def test_an_entity_is_found_by_iri_identifier_or_label(plain, name):
    assert [each.label for each in triplepoint.summarise(plain, turtle(), name)] == ["Una Reed"]


def test_a_caller_lists_the_usable_triples_and_chooses_some(plain):
    (listed,) = triplepoint.describe(plain, turtle(), "Crumb & Co")
    assert [triple.object for triple in listed.triples] == ["http://a.test/p-2", "1987", "Kelby"]
    (summary,) = triplepoint.summarise(plain, turtle(), listed.item, only=[3, 2])
    assert "1987" in summary.text and "Kelby" in summary.text and "Reed" not in summary.text
    for only, entity in ([4], listed.item), ([], listed.item), ([1], None):
        with pytest.raises(TriplepointError, match=r"from 1 to 3|Name that entity"):
            triplepoint.summarise(plain, turtle(), entity, only=only)


def test_plain_takes_its_labels_in_the_language_asked_for(plain):
    summaries = triplepoint.summarise(triplepoint.load_run("plain", language="de"), turtle())
    assert summaries[1].label == "Una Ried" and " was " not in summaries[1].text
    with pytest.raises(TriplepointError, match="`plain` takes another with --language"):
        triplepoint.summarise(plain, turtle('ex:Kelby ex:land "Velorien"@de .'))


ANN = rdflib.URIRef(DBR + "Ann_Lee")


@pytest.mark.parametrize(
    "triples",
    [
        [("Ann Lee", "birth date", datetime.date(1971, 3, 9))],
        [["Ann_Lee", "birthDate", "1971-03-09"]],
        [("dbr:Ann_Lee", "dbo:birthDate", "1971-03-09")],
        [(DBR + "Ann_Lee", DBO + "birthDate", "1971-03-09", XSD + "date")],
        [(ANN, rdflib.URIRef(DBO + "birthDate"), rdflib.Literal(datetime.date(1971, 3, 9)))],
    ],
)
def test_a_list_of_triples_may_be_written_in_words_or_iris(plain, triples):
    assert list(map(str, triplepoint.summarise(plain, triples))) == [
        "Ann Lee was born on 9 March 1971."
    ]


@pytest.mark.parametrize("source", [[], [("a", "b")], ("a", "b", "c"), [("a", "b", None)], 7, {}])
def test_what_is_not_a_source_is_refused(plain, source):
    with pytest.raises(TriplepointError, match=r"[Tt]riple"):
        triplepoint.summarise(plain, source)


def test_a_pairs_file_gets_a_line_for_each_record_that_says_all_its_triples(plain, tmp_path):
    many = [
        ["Kelby", f"{word} colour", word]
        for word in ["red", "green", "blue", "pink", "tan", "grey"]
    ]
    many += [["Kelby", "mayor", "Una Reed"], ["Una Reed", "birth place", "Old Sarn"]]
    records = [{"triples": many}, {"triples": [["Oldby", "country", "Veloria"]], "text": "Oldby."}]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, records)))
    first, second = triplepoint.summarise(plain, tmp_path / "a.jsonl")
    assert first.said == list(range(1, 9)) and "Veloria" in second.text
    (tmp_path / "a.csv").write_text("name,country\nKelby,\nOldby,Veloria\n")
    assert list(map(str, triplepoint.summarise(plain, tmp_path / "a.csv"))) == ["", second.text]


def test_a_run_is_never_given_the_field_that_held_its_texts(plain, tmp_path):
    traits = replace(plain.record.traits, text_field="blurb")
    run = replace(plain, record=replace(plain.record, traits=traits))
    (tmp_path / "a.csv").write_text("Blurb,town,colour\nAlby is green.,Alby,green\n")
    (tmp_path / "b.csv").write_text("town,colour\nAlby,green\n")
    graph = turtle('ex:Alby ex:colour "green" ; ex:blurb "Alby is green." .')
    for source in (graph, tmp_path / "a.csv", tmp_path / "b.csv"):
        (alby,) = triplepoint.describe(run, source)
        assert (alby.label, [triple.object for triple in alby.triples]) == ("Alby", ["green"])


def test_a_record_without_triples_keeps_its_line(plain, tmp_path):
    (tmp_path / "a.jsonl").write_text('{"triples": []}\n{"triples": [["Alby", "mayor", "Ida"]]}')
    assert [bool(s.text) for s in triplepoint.summarise(plain, tmp_path / "a.jsonl")] == [
        False,
        True,
    ]
    (tmp_path / "a.jsonl").write_text('{"name": "Alby", "mayor": "Ida"}')
    with pytest.raises(TriplepointError, match="neither Wikidata's entities nor pairs"):
        triplepoint.summarise(plain, tmp_path / "a.jsonl")


@pytest.mark.parametrize(
    ("salary", "objects"),
    [
        ('s:value 900 ; s:unitText "week"', ["900 EUR/week"]),
        ('s:value [ s:value 900 ; s:unitText "weekly" ]', ["EUR", "900 weekly"]),
    ],
)
def test_a_name_in_two_parts_and_a_salary_in_three(plain, salary, objects):
    text = f"""ex:p-1 s:givenName "Una" ; s:familyName "Reed" ;
        s:baseSalary [ s:currency "EUR" ; {salary} ] ."""
    (una,) = triplepoint.describe(plain, turtle(text))
    assert (una.label, [triple.object for triple in una.triples[2:]]) == ("Una Reed", objects)


def test_short_iris_in_a_list_are_read_as_iris(plain):
    triples = [("ex:o-1", "schema:name", "Crumb"), ("ex:o-1", "schema:founder", "ex:Una_Reed")]
    assert triplepoint.summarise(plain, triples)[0].text == "Crumb was founded by Una Reed."


def test_a_table_may_be_open_or_in_the_home_folder_but_not_a_workbook(plain, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "a.csv").write_text("name,mayor\nAlby,Ida Holm\n")
    with (tmp_path / "a.csv").open() as file:
        for source in (file, "~/a.csv"):
            assert "Ida Holm" in triplepoint.summarise(plain, source)[0].text
    with pytest.raises(TriplepointError, match="Save a spreadsheet as CSV"):
        triplepoint.summarise(plain, "~/a.xlsx")


def test_wikidatas_json_is_not_taken_for_pairs(plain, tmp_path):
    labels = {tag: {"language": tag, "value": "Ann Lee"} for tag in ("mr", "en")}
    born = {"type": "time", "value": {"time": "+1971-01-01T00:00:00Z", "precision": 9}}
    claims = {"P569": [{"mainsnak": {"snaktype": "value", "datavalue": born}}]}
    (tmp_path / "a.json").write_text(json.dumps({"id": "Q1", "labels": labels, "claims": claims}))
    assert str(*triplepoint.summarise(plain, tmp_path / "a.json")) == "Ann Lee was born in 1971."


def test_workers_give_the_same_lines_and_report_as_one_process(plain, tmp_path, monkeypatch):
    facts = [f"<{DBR}Town_{n}> <{DBO}mayor> <http://a.test/m{n}> .\n" for n in range(60)]
    labels = [f'<http://a.test/m{n}> <http://schema.org/name> "Mayor {n}" .\n' for n in range(59)]
    path = tmp_path / "a.nt.gz"
    path.write_bytes(gzip.compress("".join([*facts, "bad\n", *labels]).encode()))
    monkeypatch.setattr(lines, "BLOCK_BYTES", 300)
    monkeypatch.setattr(sources, "BATCH", 7)

    def run(workers, reading=sources.Reading(skip_bad_lines=True)):  # noqa: B008
        report, options = summariser.Report(), summariser.Options()
        texts = list(summariser.stream(plain, path, reading, options, report, str, workers))
        return texts, str(report)

    texts, report = run(2)
    assert (texts, report) == run(1)
    assert len(texts) == 59 and all(f"Mayor {n}" in text for n, text in enumerate(texts))
    assert "Skipped 1 bad line" in report and "a.nt.gz, line 61" in report
    with pytest.raises(TriplepointError, match="line 61: it is not valid"):
        run(1, sources.Reading())


def test_the_command_names_each_lines_entity_and_loads_no_heavy_library(command):
    timed = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    arguments = "triplepoint", "summarise", "plain", "-"
    done = command(*arguments, "--ids", "--facts", "1", input=HEAD + BAKERY, env=timed)
    ids = [line.split("\t")[0] for line in done.stdout.splitlines()]
    assert ids == [f"http://a.test/{name}" for name in ("o-1", "p-2", "t-3")]
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "pyoxigraph" in imported and not imported & {"torch", "rdflib", "spacy", "luigi"}
    assert "No summary of 1 subject (_:b" in done.stderr
    records = json.loads(command(*arguments, "--json", "--facts=1", input=HEAD + BAKERY).stdout)
    assert [len(record["said"]) for record in records] == [1, 1, 1]
    assert "from 1, or `all`" in command(*arguments, "--facts=0", check=False).stderr
