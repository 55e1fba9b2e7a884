from html import escape
from urllib.parse import quote

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.format.corpus import EXAMPLE, SPLITS, CorpusFolder
from pipeline.names import DBO, DBR, resource, shorten
from tests.triplepoint.corpora import HOSTILE, NAMES, SCRIPT, small_corpus, write_small_corpus
from triplepoint import TriplepointError, open_corpus
from triplepoint.inspection.phrases import plain
from triplepoint.inspection.scan import equal


@pytest.fixture(scope="module")
def small(once, demo_corpus):
    return open_corpus(small_corpus(once, demo_corpus))


@pytest.mark.parametrize(
    "name",
    [
        *("Žarn Dol", "žarn_dol", " ŽARN  DOL ", "Z\u030carn Dol", "dbr:Žarn_Dol", "DBR:žarn dol"),
        *(f"{DBR}Žarn_Dol", f"<{DBR}Žarn_Dol>", DBR + quote("Žarn_Dol")),
        *("https://dbpedia.org/page/Žarn_Dol", "https://en.wikipedia.org/wiki/%C5%BDarn_Dol"),
        *("dbpedia.org/page/Žarn_Dol", "en.wikipedia.org/wiki/Žarn_Dol#History", "dbr:žarn_dol"),
    ],
)
def test_every_spelling_finds_the_entity(small, name):
    assert small[name].item == DBR + "Žarn_Dol"


@pytest.mark.parametrize("label", NAMES)
def test_case_and_punctuation_tell_entities_apart(small, label):
    assert small[label] == small[shorten(resource(label))]
    assert small[label].label == label


@given(st.text(max_size=12))
def test_any_name_is_found_or_refused(small, name):
    try:
        assert small[name].label
    except TriplepointError as error:
        assert str(error).isprintable()


@given(st.lists(st.text("ab.*\\[$^\né🏔", max_size=2), min_size=1))
def test_equal_is_equality(texts):
    found = equal(pa.chunked_array([texts]), texts[0])
    assert found.tolist() == [i for i, text in enumerate(texts) if text == texts[0]]


def test_examples_agree_with_the_shards(demo_corpus):
    rows = {split: CorpusFolder(demo_corpus).read(split).to_pylist() for split in SPLITS}
    sample = open_corpus(demo_corpus).sample(300)
    assert {example.split for example in sample} == set(SPLITS)
    for example in sample:
        row = rows[example.split][example.row]
        assert (example.item, plain(example.phrases)) == (row["item"], row["summary"])
        assert [slot.form for slot in example.slots] == row["slots"]
        copies = [example.target.count(f"[ext_{slot.number}]") for slot in example.slots]
        assert [slot.used for slot in example.slots] == copies


def test_the_supported_text_is_what_was_not_cut(small):
    example = small["Žarn Dol"]
    assert plain(p for p in example.phrases if not p.cut) == example.supported_text
    assert [sentence.triples for sentence in example.supported] == [[1, 2, 3]]
    assert [p.triple for p in example.texts()["Supported"] if p.triple] == [1, 2, 3]


def test_shards_without_the_columns_of_format_2_open_whole(small, demo_corpus, tmp_path):
    schema = pa.schema(field for field in EXAMPLE if field.name not in ("labels", "supported"))
    old = open_corpus(write_small_corpus(demo_corpus, tmp_path / "old", schema=schema))
    assert [example.summary for example in old] == [example.summary for example in small]
    assert (old["Žarn Dol"].supported_text, old["Žarn Dol"].labels) == (None, {})
    assert list(old.examples().columns) == [*EXAMPLE.names, "split"]
    assert old.statistics("classes").equals(small.statistics("classes"))


def test_a_corpus_is_a_collection(small):
    assert "žarn dol" in small and "Bare" not in small and "Nowhere" not in small
    assert list(small) == sorted(small.sample(9), key=lambda example: example.row)
    for key, message in [(0, "not a name"), (" ", "name is empty")]:
        with pytest.raises(TriplepointError, match=message):
            small[key]


def test_a_misspelt_entity_gets_those_that_have_forms(small):
    assert small.suggest_mentioned("Norvya") == "Did you mean dbr:Norvia?"
    assert small.suggest_mentioned("Zzz") == "No name is close to it."


def test_examples_as_a_frame(demo_corpus):
    corpus = open_corpus(demo_corpus)
    everything = corpus.examples(columns=["item", "type"])
    assert everything["split"].value_counts().to_dict() == corpus.manifest.splits
    films = everything[(everything["type"] == DBO + "Film") & (everything["split"] == "test")]
    assert corpus.examples("test", "dbo:Film")["item"].tolist() == films["item"].tolist() != []
    assert corpus.examples(columns=["split"]).equals(everything[["split"]])
    with pytest.raises(TriplepointError, match="no column 'text'"):
        corpus.examples(columns=["text"])


def test_alignments_forms_and_statistics_as_frames(small):
    alignments = small.alignments("Žarn Dol")
    assert alignments.query("used > 0")[["slot", "form", "triple"]].to_numpy().tolist() == [
        [2, "Norvian", 1],
        [5, "1204", 3],
    ]
    assert small.alignments(["Žarn Dol"]).equals(alignments)
    assert small.alignments(small.sample(9))["item"].nunique() == len(small) == 6
    assert small.surface_forms("dbr:Norvia")["count"].tolist() == [30, 9, 1]
    assert small.surface_forms("Nowhere").empty
    assert small.statistics().loc["Articles"].tolist() == [6, 864_862]
    assert small.statistics("funnel").loc["Dropped: no triples", "Share"] == 1 / 7
    with pytest.raises(TriplepointError, match="Choose corpus, funnel"):
        small.statistics("table 9")


def test_a_notebook_shows_the_table_and_runs_nothing(small):
    assert "2: Norvian ✓" in small["Žarn Dol"]._repr_html_()
    html = small[HOSTILE["item"]]._repr_html_()
    assert escape(SCRIPT) in html
    assert "<script" not in html and "<img" not in html
