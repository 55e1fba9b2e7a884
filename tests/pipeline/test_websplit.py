import json
import re
import shutil
import tarfile

import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.sources.webnlg.release import Entry, read_release
from pipeline.sources.websplit.derive import assign_splits, complex_sentences, is_one_sentence
from tests.pipeline.webnlg_files import write_release

TOWN, MAYOR = "Alby | country | Norvia", "Norvia | leader | Ida_Holm"
COMPLEX = "Alby is in Norvia, which Ida Holm leads."
ENTRIES = [
    ("Town", [TOWN], ["Alby is in Norvia.", "Alby lies in Norvia."]),
    ("Town", [MAYOR], ["Ida Holm leads Norvia."]),
    ("Moon", [MAYOR], ["Norvia is led by Ida Holm."]),
    ("Town", [MAYOR, TOWN], [COMPLEX, "Alby is in Norvia. Its leader is Ida Holm."]),
]


def test_a_build_pairs_sentences_within_and_across_entries(tmp_path, command):
    import datasets

    source, out = write_release(tmp_path / "release", ENTRIES), tmp_path / "out"
    build = "luigi", "--module", "tasks", "BuildSplitCorpus", "--source", source, "--out", out
    command(*build)
    [row] = datasets.load_dataset(str(out), cache_dir=str(tmp_path / "cache"))["train"]
    assert row["sentence"] == COMPLEX
    assert [triple["predicate"] for triple in row["triples"]] == ["country", "leader"]
    assert row["rephrasings"] == [
        {"texts": ["Alby is in Norvia. Its leader is Ida Holm."], "partition": [[1, 2]]},
        {"texts": ["Alby is in Norvia.", "Ida Holm leads Norvia."], "partition": [[1], [2]]},
        {"texts": ["Alby lies in Norvia.", "Ida Holm leads Norvia."], "partition": [[1], [2]]},
    ]
    shown = json.loads(command("triplepoint", "inspect", out, "--json").stdout)
    assert shown["counts"][-1] == {"Split": "all", "Complex sentences": 1, "Pairs": 3, "Triples": 2}
    assert shown["example_1"][0]["Text"] == COMPLEX

    (out / "notes.txt").write_text("mine")
    shard = out / "data/train.parquet"
    shard.write_bytes(bytes(shard.stat().st_size))
    command(*build)
    assert len(pq.read_table(shard)) == 1
    assert (out / "notes.txt").read_text() == "mine"

    refused = command("triplepoint", "train", out, "--out", tmp_path / "run", check=False)
    assert refused.returncode == 1 and "holds WebSplit" in refused.stderr


def test_an_archive_of_several_releases_gives_release_2(tmp_path, command):
    write_release(tmp_path / "all/webnlg-dataset/webnlg_challenge_2017")
    write_release(tmp_path / "all/webnlg-dataset/release_v2/xml", ENTRIES)
    archive = shutil.make_archive(tmp_path / "all", "zip", tmp_path / "all")
    options = "--source", archive, "--out", tmp_path / "out"
    command("luigi", "--module", "tasks", "BuildSplitCorpus", *options)
    assert pq.read_table(tmp_path / "out/data")["sentence"].to_pylist() == [COMPLEX]


@pytest.mark.parametrize(
    ("text", "single"),
    [
        ("B.K. Alby play in St. Olm at 3.5 metres.", True),
        ("Ida J. Holm plays for B.K. Alby.", True),
        ("Ida Holm plays for Alby B.K. She is tall.", False),
        ("Alby is a town.It lies in Norvia.", False),
        ('Its motto is "Onward." Ida Holm chose it.', False),
    ],
)
def test_abbreviations_end_no_sentence(text, single):
    assert is_one_sentence(text, [("Ida_Holm", "club", "BK_Alby")]) == single


@given(st.lists(st.frozensets(st.integers(0, 150), min_size=1, max_size=2), min_size=30))
def test_no_triple_is_in_two_splits(sets):
    entries = [
        Entry("", tuple(("a", "p", str(n)) for n in set_), (f"{set_}.", "One. Two."), "Town")
        for set_ in sets
    ]
    sentences = complex_sentences(entries)
    splits = assign_splits(sentences).values()
    triples = [{triple for text in texts for triple in sentences[text].triples} for texts in splits]
    assert sum(map(len, triples)) == len(set().union(*triples))
    assert sorted(text for texts in splits for text in texts) == sorted(sentences)


def test_release_2_gives_the_published_corpus(real_data, tmp_path):
    with tarfile.open(real_data / "websplit/webnlg-release_v2-xml.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    sentences = complex_sentences(e for split in read_release(tmp_path).values() for e in split)
    assert len(sentences) == pytest.approx(18_830, rel=0.03)
    assert sum(m.count() for m in sentences.values()) == pytest.approx(1_452_110, rel=0.15)

    def letters(text):
        return re.sub(r"-[lr]rb-|\W", "", text.lower())

    known = (real_data / "websplit/v1.0-test.complex.txt").read_text("utf-8").splitlines()
    ours = set(map(letters, sentences))
    assert sum(letters(text) in ours for text in known) >= 920
    assert all(len(texts) > 900 for texts in assign_splits(sentences).values())
