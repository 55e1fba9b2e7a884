import shutil
from pathlib import Path

import pytest

from pipeline.errors import TriplepointError
from pipeline.sources.webnlg.release import Release, read_release, read_test
from tests.pipeline.webnlg_files import TEST, TRAIN, write_release, xml


def test_entries_keep_their_order_texts_and_categories(tmp_path):
    release = read_release(write_release(tmp_path))
    assert list(release) == ["train", "validation", "test"]
    assert [entry.seen for entry in release["test"]] == [True, True, False]
    assert release["test"][1].triples == (("Čorn", "mayor", "Ida_Holm"),)
    assert [list(entry.texts) for entry in release["test"]] == [texts for *_, texts in TEST]
    assert len({entry.id for entries in release.values() for entry in entries}) == 5


def test_a_parent_or_archive_gives_the_2017_release(tmp_path):
    top = tmp_path / "download" / "webnlg-dataset"
    folder = write_release(top / "webnlg_challenge_2017")
    (folder / "test/testdata_unseen_with_lex.xml").write_text(xml(TEST[2:]))
    (folder / "train/1triples/._a.xml").write_bytes(b"\0\5")
    write_release(top / "release_v2/xml", test=TRAIN)
    archive = Path(shutil.make_archive(tmp_path / "all", "zip", top.parent))
    assert read_release(archive) == read_release(top) == read_release(folder)
    assert len(read_test(archive)) == 3


def test_release_2_has_a_test_file_for_each_size(tmp_path):
    write_release(tmp_path / "xml", test=TEST[1:], test_file="2triples/Town.xml")
    write_release(tmp_path / "xml", test=TEST[:1], test_file="1triples/Town.xml")
    assert [entry.triples[0][0] for entry in read_test(tmp_path)] == ["Brev", "Čorn", "Tull"]


def test_release_3_gives_english_texts_of_the_generation_task(tmp_path):
    name = "rdf-to-text-generation-test-data-with-refs-en.xml"
    file = write_release(tmp_path / "en", test_file=name) / "test" / name
    write_release(tmp_path / "ru")
    file.with_name("semantic-parsing-test-data-with-refs-en.xml").write_text(xml(TRAIN))
    text = xml(TEST).replace("<lex>Brev lies", '<lex lang="ru">Brev lies')
    file.write_text(text, "utf-8")
    first, _, _ = read_test(tmp_path)
    assert first.texts == ("Brev is a town in Norvia.",)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (xml(TEST).replace("Ida_Holm", "Ida & Holm"), "is malformed XML in or after entry Id2"),
        (xml(TEST)[:-60], "is malformed XML in or after entry Id3"),
        ("", "is malformed XML before any entry"),
        (xml(TEST).replace("| mayor ", ""), "entry Id2: the triple .* does not have three parts"),
        (xml([("Town", [], ["Text."])]), "entry Id1 has no mtriple"),
        ("<html/>", "holds no WebNLG entry"),
    ],
)
def test_a_bad_file_is_named_with_its_entry(tmp_path, text, message):
    (write_release(tmp_path) / "test/testdata_with_lex.xml").write_text(text, "utf-8")
    with pytest.raises(TriplepointError, match=f"testdata_with_lex.xml,? {message}"):
        read_test(tmp_path)


def test_a_source_that_is_not_one_release_is_refused(tmp_path):
    def refused(source, message):
        with pytest.raises(TriplepointError, match=message):
            read_release(source)

    refused(tmp_path, "holds no WebNLG release")
    refused(tmp_path / "nowhere", "does not exist")
    (tmp_path / "cut.zip").write_bytes(b"PK\3\4")
    refused(tmp_path / "cut.zip", "neither a folder nor a whole zip")
    refused(write_release(tmp_path / "a", test_file="testdata_no_lex.xml"), "lacks testdata_with")
    write_release(tmp_path / "b")
    refused(tmp_path, "several WebNLG releases: a, b")


def test_the_2017_release_has_its_published_size(real_data):
    release = read_release(real_data / "webnlg")
    assert [len(entries) for entries in release.values()] == [6940, 872, 1862]
    texts = [sum(len(entry.texts) for entry in entries) for entries in release.values()]
    assert texts == [18102, 2268, 4928]
    assert [entry.seen for entry in release["test"]] == [True] * 971 + [False] * 891


def test_release_3_has_its_own_recipe_and_three_test_subsets(tmp_path):
    write_release(tmp_path, test_file="rdf-to-text-generation-test-data-with-refs-en.xml")
    types = '{"Id1": "type1", "Id2": "type2", "Id3": "type3"}'
    (tmp_path / "test/rdf-to-text-generation-test-instance-types.json").write_text(types)
    assert Release(tmp_path).traits.recipe == "webnlg-2020"
    subsets = [entry.subset for entry in read_test(tmp_path)]
    assert subsets == ["seen_categories", "unseen_entities", "unseen_categories"]


def test_a_test_set_without_references_is_refused(tmp_path):
    write_release(tmp_path, test=[(category, triples, []) for category, triples, _ in TEST])
    with pytest.raises(TriplepointError, match="test has no texts"):
        read_release(tmp_path)
