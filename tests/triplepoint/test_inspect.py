import csv
import io
import json
import os
import shutil
import subprocess
import sys

import pytest
from markdown_it import MarkdownIt
from typer.testing import CliRunner

from pipeline.errors import TriplepointError
from pipeline.format.corpus import Manifest
from pipeline.names import DBR
from tests.pipeline.webnlg_files import write_release
from tests.triplepoint.corpora import (
    FORMULA,
    HOSTILE,
    SCRIPT,
    VILLAGE,
    numbered,
    small_corpus,
    write_small_corpus,
    write_webnlg_corpus,
)
from triplepoint.cli import app


def inspect(*arguments, **env):
    argv = ["inspect", *map(str, arguments)]
    return CliRunner().invoke(app, argv, env=env, catch_exceptions=False).stdout


def as_json(*arguments):
    return json.loads(inspect(*arguments, "--json"))


def lines(text):
    return [" ".join(line.split()) for line in text.splitlines()]


@pytest.fixture
def small(once, demo_corpus):
    return small_corpus(once, demo_corpus)


def test_an_entity_prints_as_table_4(small):
    printed = [line for line in lines(inspect(small, "žarn dol")) if line.strip("─")]
    assert printed == [
        "Žarn Dol",
        "dbr:Žarn_Dol · dbo:Village · train",
        "# Triple V^ext (✓ copied)",
        "1 <item> dbo:country dbr:Norvia [dbo:Country] 1: Norvia 2: Norvian ✓",
        "2 <item> dbo:type dbr:Village [unknown_type] 3: village 4: Village",
        '3 <item> dbo:foundingYear "1204" [xsd:gYear] 5: 1204 ✓ 6: null',
        "4 <item> dbo:timeZone dbr:Norvian_Time [unknown_type] 7: NT 8: null",
        f"Original {VILLAGE['summary']}",
        "Kept and cut Žarn Dol [-🏔-] is a Norvian hamlet [-on the Aal-], founded in 1204.",
        "Supported Žarn Dol is a Norvian hamlet, founded in 1204.",
        "Annotated <item> 🏔 is a (dbr:Norvia, Norvian) (dbr:Village, hamlet) on the "
        "(dbr:Aal, Aal) , founded in 1204 .",
        f"Target with tuples {' '.join(VILLAGE['target_with_tuples'])}",
        f"Target {' '.join(VILLAGE['target'])}",
    ]


def test_opaque_iris_are_shown_and_found_by_their_labels(demo_corpus, tmp_path):
    rows = [numbered("Q1", "Ida Marr"), numbered("Q2", "Ola Venn")]
    corpus = write_small_corpus(demo_corpus, tmp_path / "graph", rows)
    printed = lines(inspect(corpus, "ola venn", "--class", "Human"))
    assert "http://kg.test/Q2 · human · train" in printed
    assert "1 <item> ‹place of birth› Brev [unknown_type] 1: Brev 2: null" in printed
    assert as_json(corpus, "http://kg.test/Q1")["label"] == "Ida Marr"
    assert as_json(corpus)["tables"]["classes"] == [{"Class": "human", "Examples": 2, "Share": 1}]


def test_a_narrow_terminal_loses_no_slot(small):
    printed = inspect(small, "Žarn Dol", COLUMNS="50")
    assert max(map(len, printed.splitlines())) <= 50
    assert all(f"{n}: {form or 'null'}" in printed for n, form in enumerate(VILLAGE["slots"], 1))


def test_statistics_stand_beside_the_papers(demo_corpus):
    manifest = Manifest.load(demo_corpus)
    printed = lines(inspect(demo_corpus))
    assert f"Articles {sum(manifest.splits.values()):,} 864,862" in printed
    assert f"E_max {manifest.e_max} 21" in printed
    assert any(line.endswith("birthDate 4.52%") for line in printed)

    report = as_json(demo_corpus)
    assert (report["q"], report["dropped"]) == (manifest.q, manifest.dropped)
    funnel = {row["Step"]: row["Articles"] for row in report["tables"]["funnel"]}
    dropped = sum(count for step, count in funnel.items() if step.startswith("Dropped"))
    assert 0 < dropped == funnel["Abstracts read"] - funnel["Kept"]
    assert sum(row["Examples"] for row in report["tables"]["sizes"]) == funnel["Kept"]
    assert f"corpus,Q,Here,{manifest.q}" in lines(inspect(demo_corpus, "--format", "csv"))
    assert f"| Q | {manifest.q} | 3 |" in lines(inspect(demo_corpus, "--format", "markdown"))


def test_a_sample_is_seeded_and_filtered(demo_corpus):
    options = demo_corpus, "--class", "soccer player", "--split", "validation", "--sample"
    sample = as_json(*options, 4)
    assert len({example["item"] for example in sample}) == 4
    assert {(e["type"].split("/")[-1], e["split"]) for e in sample} == {
        ("SoccerPlayer", "validation")
    }
    assert as_json(*options, 6)[:4] == sample != as_json(*options, 4, "--seed", 1)


def test_surface_forms_come_with_counts(small):
    assert any(
        line.startswith("Norvian 2 9 22.5%") for line in lines(inspect(small, "norvia", "--forms"))
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["Zarn Dol"], "Did you mean dbr:Žarn_Dol"),
        (["Žran Dol"], "Did you mean dbr:Žarn_Dol"),
        (["dol zarn"], "Did you mean dbr:Žarn_Dol"),
        (["dbr:Žarn_dol"], "Did you mean dbr:Žarn_Dol"),
        (["dbr:NORVIA", "--forms"], "no surface forms. Did you mean dbr:Norvia"),
        (["qqqq"], "No name is close"),
        (["bare"], "dbr:Bare was dropped from this corpus: it has no triple"),
        (["RED MEAT"], "Choose one of dbr:Red_Meat or dbr:Red_meat"),
        (["x" * 2000], "at most 1,000 characters"),
        (["--class", "Vilage"], "The nearest are dbo:Village"),
        (["--split", "dev"], "Choose train, validation, test"),
        (["--split", "test"], "No example passes"),
        (["Žarn Dol", "--split", "test"], "No example passes"),
        (["--forms"], "needs an entity"),
        (["Aal", "--forms"], "no surface forms"),
    ],
)
def test_a_refusal_names_its_cause(small, arguments, message):
    with pytest.raises(TriplepointError, match=message):
        inspect(small, *arguments)


def test_markup_stays_text_in_the_terminal(small):
    printed = inspect(small, HOSTILE["item"])
    assert "\x1b" not in printed
    assert HOSTILE["summary"].replace("\x1b", "\\x1b") in printed


def test_json_keeps_the_text_exactly(small):
    example = as_json(small, HOSTILE["item"])
    assert (
        example["summary"] == "".join(p["text"] for p in example["phrases"]) == HOSTILE["summary"]
    )


def test_no_csv_cell_is_a_formula(small):
    rows = list(csv.DictReader(io.StringIO(inspect(small, HOSTILE["item"], "--format", "csv"))))
    assert [row["form"] for row in rows[:3]] == [f"'{FORMULA}", SCRIPT, "-4.5"]
    assert [row["used"] for row in rows] == ["1", "0", "0", "0"]
    assert not any(cell.startswith("=") for row in rows for cell in row.values())


def test_markup_stays_text_in_markdown(small):
    markdown = inspect(small, HOSTILE["item"], "--format", "markdown")
    blocks = MarkdownIt().enable("table").parse(markdown)
    inline = [token for block in blocks for token in block.children or ()]
    assert {token.type for token in inline} == {"text", "strong_open", "strong_close"}
    assert any(HOSTILE["summary"].replace("\x1b", "\\x1b") in token.content for token in inline)
    assert sum(block.type == "td_open" for block in blocks) == 4


def flip_bytes(folder):
    shard = folder / "data/train-00001-of-00002.parquet"
    content = shard.read_bytes()
    shard.write_bytes(content[:4] + bytes(b ^ 255 for b in content[4:4000]) + content[4000:])


def raise_version(folder):
    manifest = json.loads((folder / "manifest.json").read_bytes())
    (folder / "manifest.json").write_text(json.dumps(manifest | {"format_version": 99}))


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (flip_bytes, "train-00001-of-00002.parquet is damaged"),
        (raise_version, "newer format version"),
        (lambda folder: (folder / "index.parquet").write_bytes(b""), "index.parquet is damaged"),
        (lambda folder: (folder / "manifest.json").unlink(), "is not a corpus"),
    ],
)
def test_a_harmed_folder_is_named(small, tmp_path, harm, message):
    harm(copy := shutil.copytree(small, tmp_path / "copy"))
    with pytest.raises(TriplepointError, match=message):
        inspect(copy, HOSTILE["item"])


def test_a_look_up_imports_nothing_slow_and_prints_utf_8(small):
    script = (
        "import sys; from triplepoint.cli import app; app(sys.argv[1:], standalone_mode=False); "
        "sys.exit(str({'pandas', 'torch', 'flask', 'spacy'} & set(sys.modules) or '') or None)"
    )
    argv = [sys.executable, "-c", script, "inspect", small, "žarn dol", "--split", "train"]
    done = subprocess.run(
        argv, capture_output=True, encoding="utf-8", env=os.environ | {"PYTHONIOENCODING": "cp1252"}
    )
    assert "2: Norvian ✓" in done.stdout
    assert (done.returncode, done.stderr) == (0, "")


def test_webnlg_gives_tables_1_and_3(tmp_path):
    chain = ["Alby | country | Norvia", "Norvia | capital | Brev"]
    train = [("Town", chain, ["Alby is in Norvia. Its capital is Brev.", "Alby, Norvia, Brev."])]
    corpus = write_webnlg_corpus(write_release(tmp_path / "release", train), tmp_path / "corpus")
    tables = as_json(corpus)["tables"]
    table_1 = {row["Parameter"]: row["Here"] for row in tables["corpus"]}
    expected = {"Data-text pairs": 11, "Distinct inputs": 5, "Properties": 4, "Domains": 2}
    expected |= {"Input patterns": 4, "Input shapes": 2, "Texts with 2 sentences": 2}
    assert {name: table_1[name] for name in expected} == expected
    assert [(row["Seen"], row["Unseen"], row["All"]) for row in tables["test"]] == [
        *[(2, 1, 3), (1, 0, 1), (1, 1, 2)] * 2,  # properties, then objects
        *[(2, 1, 3), (0, 0, 0), (2, 1, 3)],
    ]

    assert len(as_json(corpus, "alby", "--sample", 9)) == 3
    assert [example["item"] for example in as_json(corpus, "--class", "moon")] == [DBR + "Tull"]
    printed = inspect(corpus, "Tull")
    assert "Moon · test · unseen" in printed
    assert "Reference 4 Tull has a mass of 6.5;" in lines(printed)


def test_the_real_webnlg_release_gives_the_published_table_3(real_data, tmp_path):
    tables = as_json(write_webnlg_corpus(real_data / "webnlg", tmp_path / "corpus"))["tables"]
    assert [row["Here"] for row in tables["corpus"][:2]] == [25_298, 9674]
    assert len(tables["test"]) == 9
    for row in tables["test"]:
        assert all(row[part] == row[f"Paper: {part.lower()}"] for part in ("Seen", "Unseen", "All"))
