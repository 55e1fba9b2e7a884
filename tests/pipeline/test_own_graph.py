"""Corpora from a user's RDF, from Wikidata, and in other languages."""

import json

import pyarrow.parquet as pq
import pytest

from pipeline.errors import TriplepointError
from pipeline.format.corpus import SPLITS, CorpusFolder
from pipeline.format.input import Input
from pipeline.names import DBO, RDFS, XSD
from pipeline.sources.graph.entities import gather
from pipeline.sources.graph.load import Loaded, load_graph
from pipeline.sources.graph.merge import merge
from pipeline.sources.graph.texts import with_subject
from pipeline.sources.rdf.vocabulary import WD, WDT
from pipeline.sources.webnlg.release import Release
from tests.pipeline.dump_files import Dumps, arguments
from tests.pipeline.webnlg_files import write_release

PREFIXES = "@prefix s: <https://schema.org/> . @prefix x: <http://x.example/> .\n"


def build(command, folder, *options, task="BuildGraphCorpus"):
    paths = ["--out", folder / "corpus", "--cache", folder / "cache"]
    printed = command("luigi", "--module", "tasks", task, *paths, *options).stdout
    corpus = CorpusFolder(folder / "corpus")
    rows = {row["label"]: row for split in SPLITS for row in corpus.read(split).to_pylist()}
    return corpus, rows, printed


def extract(folder, text="", text_file=None, parts=1):
    """The stages before the join, for `a.ttl` in `folder`. Returns each table's rows."""
    loaded, merged, *gathered = (folder / f"{parts}-{n}" for n in range(parts + 2))
    for each in (loaded, merged, *gathered):
        each.mkdir()
    load_graph([("a", folder / "a.ttl")], text_file, text, "en", loaded)
    for part, out in enumerate(gathered):
        gather(loaded, "en", part, parts, out)
    merge(gathered, Loaded.read(loaded), "en", merged)
    tables = {file.parent.name: pq.read_table(file) for file in merged.glob("*/*.parquet")}
    return {
        name: sorted(t.select(["subject", "object"]).to_pylist(), key=str)
        for name, t in tables.items()
    }


def test_the_tables_do_not_depend_on_the_number_of_parts(tmp_path):
    towns = [f"x:t{n} s:name 'T{n}'; s:in x:n1; x:blurb 'T{n} is old.' ." for n in range(5)]
    land = "x:n1 a s:Country; s:name 'Norvia'; s:alternateName 'the North' ."
    (tmp_path / "a.ttl").write_text(PREFIXES + "\n".join([*towns, land]))
    tables = extract(tmp_path, "blurb")
    assert tables == extract(tmp_path, "blurb", parts=3)
    assert tables["anchor_text"] == [{"subject": "<http://x.example/n1", "object": "the North"}]
    assert len(tables["long_abstracts"]) == len(tables["mappingbased_objects"]) == 5


def test_a_schema_org_graph_keeps_its_names_and_never_feeds_in_its_texts(command, tmp_path):
    firms = [
        f"""x:org-{n} a s:Corporation; s:name "Firm {n}"; s:location x:place-1; s:url <http://a.b/>;
        s:weight [s:value {n + 100}; s:unitText "kg"];
        s:description "maker in Alby of {n + 100} kg"@en, "Hersteller"@de, "firm"@en-gb ."""
        for n in range(30)
    ]
    rest = 'x:place-1 a s:City; s:name "Alby". s:location a <http://www.w3.org/2002/07/owl#Class>.'
    (tmp_path / "firms.ttl").write_text(PREFIXES + "\n".join([*firms, rest]))
    corpus, rows, printed = build(command, tmp_path, "--source", tmp_path / "firms.ttl")
    row = rows["Firm 7"]
    assert (len(rows), row["summary"]) == (30, "Firm 7 is a maker in Alby of 107 kg.")
    assert " ".join(row["target"]) == "<item> is a maker in [ext_1] of [ext_3] ."
    assert row["type"] == "http://schema.org/Corporation"
    assert [Input.of(row).label_of(t["object"]) for t in row["triples"]] == ["Alby", "107 kg"]
    assert corpus.manifest.traits.complete_texts
    assert "license" not in (corpus.path / "README.md").read_text()
    assert "left out: 30, as it holds a web address" in printed


def test_wikidata_in_german_with_texts_from_a_file(command, tmp_path):
    def labelled(id_, german, english):
        return [
            f'<{WD}{id_}> <{RDFS}label> "{german}"@de .',
            f'<{WD}{id_}> <{RDFS}label> "{english}"@en .',
        ]

    lines = ["oops", *labelled("Q5", "Mensch", "human"), *labelled("Q7", "Köln", "Cologne")]
    lines += labelled("P19", "Geburtsort", "place of birth") + labelled(
        "P569", "Geburtsdatum", "born"
    )
    texts = ["ID;Lead"]
    for n in range(100, 130):
        facts = f"P31> <{WD}Q5>", f"P19> <{WD}Q7>", f'P569> "1950-03-05T00:00:00Z"^^<{XSD}dateTime>'
        lines += [f"<{WD}Q{n}> <{WDT}{fact} ." for fact in facts]
        lines += labelled(f"Q{n}", f"Ida Holm{n}", "Ida")
        text = f"Ida Holm{n} wurde am 5. März 1950 in der Stadt Köln geboren. Sie malt sehr gern."
        texts.append(f"Q{n};{text} Sie ist alt.")
    (tmp_path / "truthy.nt").write_text("\n".join(lines), "utf-8")
    (tmp_path / "leads.csv").write_text("\n".join(texts), "utf-8")
    options = "--source", tmp_path, "--texts", tmp_path / "leads.csv", "--language", "de"
    corpus, rows, printed = build(command, tmp_path, *options)
    row = rows["Ida Holm101"]
    second = f"[ext_{corpus.manifest.q + 1}]"
    assert " ".join(row["target"]) == (
        f"<item> wurde am {second} in der Stadt [ext_1] geboren . Sie malt sehr gern ."
    )
    assert Input.of(row).labels == {
        WD + "Q5": "Mensch",
        WD + "Q7": "Köln",
        WDT + "P19": "Geburtsort",
        WDT + "P569": "Geburtsdatum",
    }
    assert (row["biography"], corpus.lexicon.language) == (True, "de")
    assert "Skipped 1 malformed" in printed
    assert "truthy.nt, line 1" in (corpus.path / "malformed.txt").read_text()


@pytest.mark.parametrize(
    ("turtle", "text", "texts", "message"),
    [
        ("x:A s:color 'red' .", "", None, "--text, or give a file"),
        ("x:Alby s:color 'red'; s:description 'Stadt'@de .", "", None, "some in de. Choose"),
        ("x:Alby s:knows x:n-01; s:description 'A town.' .", "", None, "its object has no label"),
        ("x:Alby s:color 'red'; x:blurb 'A town.' .", "blurp", None, "not among .*/blurb"),
        ("x:Alby s:color 'red' .", "", [{"id": "Q1", "text": "Alby."}], "No `id` in"),
        ("x:Alby s:color 'red' .", "", [{"id": "Q1", "text": "A."}, {"id": "Q2"}], "line 2: it"),
    ],
)
def test_a_graph_without_articles_gets_advice(tmp_path, turtle, text, texts, message):
    (tmp_path / "a.ttl").write_text(PREFIXES + turtle)
    (tmp_path / "t.jsonl").write_text("\n".join(map(json.dumps, texts or ())))
    with pytest.raises(TriplepointError, match=message):
        extract(tmp_path, text, texts and tmp_path / "t.jsonl")


@pytest.mark.parametrize(
    ("text", "sentence"),
    [
        ("island in Norvia", "Alby is an island in Norvia."),
        ("largest town of Norvia", "Alby is the largest town of Norvia."),
        ("A town that is old. It has a port.", "Alby is a town that is old. It has a port."),
        ("It was a town.", "Alby was a town."),
        ("The town lies on a river.", None),
        ("Lies on a river", None),
        ("A fire was its end.", None),
    ],
)
def test_a_description_is_given_its_subject_only_where_it_lacks_one(text, sentence):
    assert with_subject(text, "Alby (Norvia)", "en") == sentence


def test_another_dbpedia_chapter(command, tmp_path):
    dumps = Dumps()
    dumps.entity("Köln", "Settlement")
    for n in range(20):
        text = f"Ida Holm{n} (* 5. März 1950 in Köln) ist eine Läuferin. Sie siegte. Sie ist alt."
        born = '"1950-03-05"^^xsd:date'
        dumps.article(f"Ida_Holm{n}", text, "Athlete", birthPlace="Köln", birthDate=born)
    for file in list(dumps.write(tmp_path / "dumps").glob("*_en.ttl")):
        text = file.read_text("utf-8").replace('"@en', '"@de')
        text = text.replace("//dbpedia.org/resource", "//de.dbpedia.org/resource")
        file.with_name(file.name.replace("_en", "_de")).write_text(text, "utf-8")
        file.unlink()
    with (tmp_path / "dumps/dbpedia_2016-10.nt").open("a") as ontology:
        ontology.write(f'<{DBO}birthPlace> <{RDFS}label> "Geburtsort"@de .\n')
    assert "--language" in command(*arguments(tmp_path / "dumps", tmp_path), check=False).stderr
    options = "--dumps", tmp_path / "dumps", "--language", "de"
    _, rows, _ = build(command, tmp_path, *options, task="BuildFullCorpus")
    row = rows["Ida Holm3"]
    assert (
        " ".join(row["target"])
        == "<item> ( * [ext_2] in [ext_1] ) ist eine Läuferin . Sie siegte ."
    )
    assert row["slots"] == ["Köln", "5. März 1950"]
    assert Input.of(row).labels == {DBO + "birthPlace": "Geburtsort"}


def test_russian_webnlg_takes_no_name_from_a_test_text(tmp_path):
    name = "rdf-to-text-generation-test-data-with-refs-ru.xml"
    entries = [("Town", ["Alby | mayor | Ida_Holm", "Alby | country | Norvia"], ["Алби."])]
    write_release(tmp_path / "en")
    write_release(tmp_path / "ru", entries, entries, name)
    links = {
        "train/1triples/a.xml": "<link>Alby | sameAs | Алби / Альбю</link>",
        f"test/{name}": "<link>Norvia | sameAs | Норвия</link>"
        "<dbpedialink>Ida_Holm | sameAs | Холм,_Ида</dbpedialink>",
    }
    for file, link in links.items():
        path = tmp_path / "ru" / file
        path.write_text(path.read_text("utf-8").replace("</entry>", f"{link}</entry>"), "utf-8")
    release = Release(tmp_path, "ru")
    assert (release.traits.language, release.traits.recipe) == ("ru", "webnlg-2020")
    assert dict(release.entries()["test"][0].labels) == {"Alby": "Алби", "Ida_Holm": "Ида Холм"}


def test_the_wikidata_sample(real_data, command, tmp_path):
    files = real_data / "wikidata"
    options = "--source", files / "assembled-truthy.nt.xz"
    corpus, rows, _ = build(
        command, tmp_path, *options, "--texts", files / "assembled-leads.jsonl.xz"
    )
    assert sum(corpus.manifest.splits.values()) > 0.9 * 1805
    assert not corpus.manifest.traits.complete_texts
    assert Input.of(rows["Leslie Nielsen"]).label_of(WDT + "P106") == "occupation"
