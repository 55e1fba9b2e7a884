"""Pairs files: reading them, dividing them, building from them and exporting them again."""

import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.errors import TriplepointError
from pipeline.format.corpus import SPLITS, CorpusFolder
from pipeline.names import DBO, DBR, XSD
from pipeline.sources.language import check_texts
from pipeline.sources.pairs.entry import HELD_OUT, Entry
from pipeline.sources.pairs.read import is_pairs, read_pairs
from pipeline.sources.pairs.splits import divide, file_splits
from pipeline.sources.pairs.terms import graph_of
from tests.pipeline.webnlg_files import xml

TRIPLES = (("Čorn Inn", "food", "Thai"), ("Čorn Inn", "price", "1.50"))
TEXT = "Čorn Inn serves Thai food, for 1.50."
RECORD = (
    f'{{"triples": [["Čorn Inn", "food", "Thai"], ["Čorn Inn", "price", 1.50]], "text": "{TEXT}"}}'
)
DART = [{"tripleset": TRIPLES, "annotations": [{"source": "a", "text": TEXT}]}]


def read(folder, name, content):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(read_pairs(folder / name))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", f"\ufeff\r\n{RECORD}\r\n\r\n"),
        ("a.JSONL.gz", gzip.compress(RECORD.encode())),
        ("dart.json", json.dumps(DART, indent=2)),
        ("dart.json", json.dumps(DART)),
        ("dart.xml", xml([("Inn", [" | ".join(triple) for triple in TRIPLES], [TEXT])])),
        ("e2e.csv", f'mr,ref,fixed\n"name[Čorn Inn], food[Thai], price[1.50]","{TEXT}",0\n'),
        ("a.csv", f',Name,food,near,price,Text\n0,Čorn Inn,Thai,N/A,1.50,"{TEXT}"\n'),
        ("a.csv", f"Inns;;;\r\n;;;\r\ninn;food;price;text;\r\nČorn Inn ;Thai;1.50;{TEXT};\r\n;;;"),
        ("a.csv", f"id;food;price;tax;summary\nČorn Inn;Thai;1.50;#DIV/0!;{TEXT}\n"),
        (
            "a.csv",
            "subject|property|object|text\n"
            + "".join("|".join([*triple, TEXT]) + "\n" for triple in TRIPLES),
        ),
        ("a.tsv", f"text\tfood\tprice\tname\n{TEXT}\tThai\t1.50\tČorn\xa0Inn\n"),
    ],
)
def test_every_format_gives_the_same_pair(tmp_path, name, content):
    assert [(e.triples, e.texts) for e in read(tmp_path, name, content)] == [(TRIPLES, (TEXT,))]
    assert is_pairs(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", f"{RECORD}\n{RECORD[:-1]}\n{RECORD}", "a.jsonl, line 2: it is not valid JSON"),
        ("a.jsonl", f'{RECORD}\n{{"triples": [["a", "b"]]}}', "line 2: the triple .* is not a"),
        ("a.jsonl", f'\n\n{{"text": "{TEXT}"}}', "line 3: it has no list of triples"),
        ("a.json", '[\n{"triples": ' + "[" * 100_000, "nested too deeply"),
        ("a.csv", 'name,food,text\nA,B,"C\nD"\nE,F,G, H\n', "line 4: the cell 'H' has no heading"),
        ("a.csv", 'name,food,text\nA,B,"C\nE,F,G\n', "line 2: unexpected end"),
        ("a.tsv", "Alby\tmayor\tIda\nAlby\tarea\t5\n", "seems to have no header: 'Alby'"),
        ("a.csv", "mr,ref\nname[A,B\n", "line 2: .* does not read as"),
        ("a.csv", "name,food,text\né,b,c".encode("cp1252"), "is not UTF-8"),
        ("a.jsonl.gz", gzip.compress(RECORD.encode())[:-9], "Cannot read"),
        ("a.xlsx", "PK", "Save a spreadsheet as CSV"),
    ],
)
def test_a_bad_file_is_named_with_its_line(tmp_path, name, content, message):
    with pytest.raises(TriplepointError, match=message):
        read(tmp_path, name, content)


def test_a_column_of_names_is_not_taken_for_the_texts(tmp_path):
    [entry] = read(tmp_path, "a.csv", "name,target,description\nAspirin,COX-1,It blocks COX-1.\n")
    assert (entry.triples, entry.texts) == (
        (("Aspirin", "target", "COX-1"),),
        ("It blocks COX-1.",),
    )


def test_the_key_that_the_user_names_comes_before_the_references(tmp_path):
    record = {"triples": TRIPLES, "blurb": TEXT, "references": ["Smith 1987"]}
    (tmp_path / "a.jsonl").write_text(json.dumps(record))
    assert [entry.texts for entry in read_pairs(tmp_path / "a.jsonl", "en", "blurb")] == [(TEXT,)]


def test_rdf_with_the_same_suffixes_is_not_pairs(tmp_path):
    files = {
        "wikidata.json": '{"id": "Q1", "labels": {"mr": {"language": "mr", "value": "x"}}}',
        "linked.json": '{"@context": {}, "input": "x"}',
        "graph.xml": "<rdf:RDF/>",
    }
    for name, content in files.items():
        (tmp_path / name).write_text(content)
        assert not is_pairs(tmp_path / name)


def test_darts_table_is_called_by_its_title(tmp_path):
    triples = ["[TABLECONTEXT] | FILM | Tull", "[TABLECONTEXT] | [TITLE] | Ida Holm"]
    [entry] = read(tmp_path, "a.xml", xml([("MISC", triples, ["Ida Holm was in Tull."])]))
    assert entry.triples == (("Ida Holm", "FILM", "Tull"),)


def test_terms_become_names_numbers_and_strings():
    objects = "Ida Holm", "5250", "1987", "007", "city centre", "TRUE"
    graph = graph_of(Entry("", tuple(("Alby", "LEADER", o) for o in objects), ()))
    assert (graph.item, graph.triples[0].predicate) == (DBR + "Alby", DBO + "leader")
    assert [triple[2:] for triple in graph.triples] == [
        (DBR + "Ida_Holm", None),
        ("5250", XSD + "decimal"),
        *((text, XSD + "string") for text in objects[2:]),
    ]
    given = Entry("", (("dbr:Alby", "dbo:leader", "http://x.example/Ida_Holm"),), ())
    assert graph_of(given).triples == [(*graph.triples[0][:2], "http://x.example/Ida_Holm", None)]


@pytest.mark.parametrize(
    ("property_", "value", "language", "datatype"),
    [
        ("Einwohner", "9.193", "de", "string"),
        ("Fläche", "9.19", "de", "decimal"),
        ("area", "9.193", "en", "decimal"),
        ("postalCode", "54321", "en", "string"),
        ("Serial number", "54321", "en", "string"),
        ("number of seats", "54321", "en", "decimal"),
        ("paid", "54321", "en", "decimal"),
    ],
)
def test_digits_that_may_be_no_amount_are_not_respelt(property_, value, language, datatype):
    entry = Entry("", (("Alby", property_, value),), ())
    assert graph_of(entry, language=language).triples[0][2:] == (value, XSD + datatype)


@pytest.mark.parametrize(
    ("names", "splits"),
    [
        (["trainset.csv", "val/a.csv", "e2e-test.csv"], ["train", "validation", "test"]),
        (["latest.csv", "trains.csv", "dev.csv"], [None, None, "validation"]),
        (["dev.json", "test.xml"], [None, "test"]),
        (["test.jsonl"], [None]),
    ],
)
def test_files_keep_the_split_that_they_are_named_for(names, splits):
    assert file_splits(names) == splits


@given(st.lists(st.tuples(st.sampled_from([None, *SPLITS]), st.integers(0, 30), st.booleans())))
def test_no_text_is_lost_and_equal_inputs_share_a_split(tmp_path_factory, rows):
    files = []
    for number, (split, key, reverse) in enumerate(rows):
        triples = sorted([("A", "b", str(key)), ("A", "c", "d")], reverse=reverse)
        files.append((split, [Entry(str(number), tuple(triples), (str(number),))]))
    divided = list(divide(files, set(), tmp_path_factory.mktemp("divide")))
    split_of = {int(text): split for split, entry in divided for text in entry.texts}
    assert sum(len(entry.texts) for _, entry in divided) == len(split_of) == len(rows)
    assert len({(split, min(entry.triples)) for split, entry in divided}) == len(divided)
    for number, (split, key, _) in enumerate(rows):
        named = {other for other, same, _ in rows if same == key and other}
        if split or named:
            assert split_of[number] == (split or ("train" if named == {"train"} else HELD_OUT))


def test_texts_in_another_language_are_refused():
    english = ["Alby is a small town that lies on the river."] * 3
    german = ["Alby ist eine kleine Stadt, die an der Küste liegt und nicht wächst."] * 3
    check_texts(english, "en", "a.csv")
    check_texts(german, "de", "a.csv")
    with pytest.raises(TriplepointError, match=r"a\.csv are not in English.* --language de"):
        check_texts(german, "en", "a.csv")
    with pytest.raises(TriplepointError, match="are not in German"):
        check_texts(english, "de", "a.csv")


def build(command, source, folder, *options):
    paths = ["--source", source, "--out", folder / "corpus", "--cache", folder / "cache"]
    done = command("luigi", "--module", "tasks", "BuildPairsCorpus", *paths, *options)
    return CorpusFolder(folder / "corpus"), done.stdout


def rows_of(corpus):
    columns = ["triples", "slots", "target", "references"]
    return [corpus.read(split, columns).to_pylist() for split in SPLITS]


def test_a_table_is_built_and_its_export_builds_the_same_corpus(command, tmp_path):
    rows = [
        f"Inn {n},Thai,{n + 200},Inn {n} {verb} Thai food at {n + 200} tables."
        for verb in ("serves", "sells")
        for n in range(60)
    ]
    (tmp_path / "inns.csv").write_text("\n".join(["name,food,tables,text", *rows, "Shut,Thai,1,"]))
    corpus, printed = build(command, tmp_path / "inns.csv", tmp_path)
    manifest = corpus.manifest
    assert (manifest.traits.complete_texts, manifest.dropped) == (True, {"empty_summary": 1})
    assert (
        manifest.splits["train"] / 2 + manifest.splits["validation"] + manifest.splits["test"] == 60
    )
    held_out = corpus.read("validation").to_pylist()[0]
    assert " ".join(held_out["target"]) == "<item> serves [ext_1] food at [ext_3] tables ."
    assert len(held_out["references"]) == 2
    assert "license" not in (corpus.path / "README.md").read_text()
    assert "summarise plain" in printed

    command("triplepoint", "export", corpus.path, "--out", tmp_path / "pairs")
    again, _ = build(command, tmp_path / "pairs", tmp_path / "again", "--licence", "MIT")
    assert rows_of(again) == rows_of(corpus)
    assert "license: mit" in (again.path / "README.md").read_text()
    done = command("triplepoint", "export", corpus.path, "--out", tmp_path / "pairs", check=False)
    assert "is not empty" in done.stderr


def test_texts_that_say_more_than_their_triples_are_not_complete(command, tmp_path):
    extra = "and it was once the best known place to eat in the whole of the old county"
    records = [
        {"triples": [[f"Inn {n}", "food", "Thai"]], "text": f"Inn {n} serves Thai food, {extra}."}
        for n in range(20)
    ]
    (tmp_path / "inns.jsonl").write_text("\n".join(map(json.dumps, records)))
    corpus, _ = build(command, tmp_path / "inns.jsonl", tmp_path)
    assert corpus.manifest.statistics.triples_said == 1
    assert not corpus.manifest.traits.complete_texts
