"""What holds for any built corpus."""

import json
import shutil
from collections import Counter

import pandas as pd
import pytest

from pipeline.build.articles import split_of
from pipeline.errors import TriplepointError
from pipeline.format.corpus import SPLITS, CorpusFolder
from pipeline.format.tokens import ITEM, token_text
from pipeline.sources.pairs.read import read_pairs
from pipeline.sources.pairs.write import export_corpus
from tests.pipeline.dump_files import arguments, rows_by_title


def check_rows(folder):
    corpus = CorpusFolder(folder)
    manifest = corpus.manifest
    assert manifest.articles == sum(manifest.splits.values()) + sum(manifest.dropped.values())
    index = pd.read_parquet(folder / "index.parquet")
    for split in SPLITS:
        rows = corpus.read(split).to_pylist()
        listed = index[index["split"] == split].sort_values("row")
        assert list(listed["item"]) == [row["item"] for row in rows]
        assert list(listed["row"]) == list(range(manifest.splits[split]))
        for row in rows:
            assert manifest.e_min <= len(row["triples"]) <= manifest.e_max
            assert len(row["slots"]) == manifest.q * len(row["triples"])
            check_targets(row)


def check_targets(row):
    """With its slots filled in, a target spells the summary."""
    text, names = row["summary"], []
    for mention in row["mentions"]:
        phrase = text[mention["start"] : mention["end"]]
        if mention["slot"]:
            assert row["slots"][mention["slot"] - 1] == phrase
        elif mention["entity"] == row["item"]:
            names.append(phrase)
    for target in (row["target"], row["target_with_tuples"]):
        name = iter(names)
        words = [token_text(t, next(name) if t == ITEM else "", row["slots"]) for t in target]
        assert "".join("".join(words).split()) == "".join(text.split())


def test_the_demo_corpus_is_consistent(demo_corpus):
    check_rows(demo_corpus)
    corpus = CorpusFolder(demo_corpus)
    assert corpus.manifest.q > 1
    assert corpus.manifest.statistics.slot_ranks[1] > 1000
    for split in SPLITS:
        assert set(map(split_of, corpus.read(split)["item"].to_pylist())) == {split}


def test_surface_forms_come_from_the_training_split_alone(demo_corpus):
    def forms(split):
        return Counter(
            (m["entity"], row["summary"][m["start"] : m["end"]])
            for row in CorpusFolder(demo_corpus).read(split).to_pylist()
            for m in row["mentions"]
            if m["entity"].startswith("http") and m["entity"] != row["item"]
        )

    table = pd.read_parquet(demo_corpus / "surface_forms.parquet")
    stored = Counter(table.set_index(["entity", "form"])["count"].to_dict())
    trained = forms("train")
    assert trained <= stored
    # The forms are counted before Eq. 13 drops an article, so a few come from dropped ones.
    dropped = CorpusFolder(demo_corpus).manifest.dropped["too_few_triples"]
    assert (stored - trained).total() <= 5 * dropped < forms("test").total()


def test_datasets_loads_the_folder(demo_corpus, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    datasets = pytest.importorskip("datasets")
    loaded = datasets.load_dataset(str(demo_corpus), cache_dir=str(tmp_path))
    assert loaded.num_rows == CorpusFolder(demo_corpus).manifest.splits


def test_damage_and_newer_formats_are_named(demo_corpus, tmp_path):
    folder = shutil.copytree(demo_corpus, tmp_path / "copy")
    shard = CorpusFolder(folder).shards("test")[0]
    data = shard.read_bytes()
    shard.write_bytes(data[:200] + bytes(50) + data[250:])
    with pytest.raises(TriplepointError, match=f"{shard.name} is damaged"):
        CorpusFolder(folder).read("test")
    (folder / "manifest.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(TriplepointError, match="newer format version 99"):
        CorpusFolder(folder)


def test_the_real_sample(real_data, command, tmp_path):
    command(*arguments(real_data / "dbpedia-sample", tmp_path, "--limit", 3000))
    check_rows(tmp_path / "corpus")
    manifest = CorpusFolder(tmp_path / "corpus").manifest
    kept = sum(manifest.splits.values())
    assert manifest.articles == 3000
    assert kept / (kept + manifest.dropped["item_not_found"]) > 0.95


def test_the_real_excerpts(real_data, command, tmp_path):
    dumps = shutil.copytree(real_data / "dbpedia-excerpts", tmp_path / "dumps")
    dumps.chmod(0o755)
    shutil.copy(real_data / "dbpedia-sample" / "dbpedia_2016-10.nt", dumps)
    command(*arguments(dumps, tmp_path))
    check_rows(tmp_path / "corpus")
    row = rows_by_title(tmp_path / "corpus")["Lufthansa_Cargo"]
    assert row["summary"].endswith("the main hub of Lufthansa.")
    assert row["type"].endswith("/Company")  # the most specific of its transitive classes


def test_webnlg_keeps_every_input_triple_and_text(real_data, command, tmp_path):
    from pipeline.sources.webnlg.release import read_test

    paths = ["--source", real_data / "webnlg", "--out", tmp_path / "c", "--cache", tmp_path / "k"]
    command("luigi", "--module", "tasks", "BuildWebNLGCorpus", *paths)
    check_rows(tmp_path / "c")
    corpus = CorpusFolder(tmp_path / "c")
    assert corpus.manifest.splits == {"train": 18102, "validation": 872, "test": 1862}
    assert "non-commercial" in (tmp_path / "c" / "README.md").read_text()
    assert [
        (row["input_id"], len(row["triples"]), tuple(row["references"]), row["seen"])
        for row in corpus.read("test").to_pylist()
    ] == [(e.id, len(e.triples), e.texts, e.seen) for e in read_test(real_data / "webnlg")]


def test_the_supported_export_pairs_each_text_with_the_triples_that_it_says(demo_corpus, tmp_path):
    lines = export_corpus(demo_corpus, tmp_path, supported=True)
    rows = [row for row in CorpusFolder(demo_corpus).read("test").to_pylist() if row["supported"]]
    pairs = list(read_pairs(tmp_path / "test.jsonl"))
    assert len(pairs) == lines["test"] > 0.9 * len(rows)
    supported = {" ".join(s["text"] for s in row["supported"]): row for row in rows}
    for pair in pairs:
        row = supported[pair.texts[0]]
        said = {number for sentence in row["supported"] for number in sentence["triples"]}
        assert len(pair.triples) - len(said) in (0, 1)  # the class may add one
        assert {subject for subject, _, _ in pair.triples} == {row["label"]}
