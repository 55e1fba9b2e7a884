import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from model.evaluation.split import Split
from model.inputs.triple_labels import labels_of_terms
from model.metrics.checker import judge
from model.metrics.checker.alignment import Alignment
from model.metrics.checker.judge import Case, Checker
from pipeline.errors import TriplepointError
from tests.model.tiny_models import write_classifier
from triplepoint.cli import app

TERMS = [["Ida_Holm", "birthPlace", "Čorn"], ["Ida_Holm", "birthDate", '"1950-03-07"']]
TRIPLES = list(map(labels_of_terms, TERMS))
WHOLE = "Ida Holm was born in Corn on March 7th, 1950."
UNDECIDED = Checker(lambda pairs: np.full(len(pairs), 1.0))
"""Its NLI model leans to yes on everything, so only the alignment can tell texts apart."""


def invoke(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def write_pairs(path, *texts):
    path.write_text("".join(json.dumps({"triples": TERMS, "text": t}) + "\n" for t in texts))
    return path


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return write_classifier(tmp_path_factory.mktemp("nli"))


@pytest.mark.parametrize(
    ("term", "text"),
    [
        ("7 March 1950", "on 1950-03-07"),
        ("3990.0", "is 3,990 m long"),
        ("United States", "in the U.S. today"),
        ("Łódź", "near lodz"),
        ("Moist (band)", "by Moist"),
        ("Wheeler, Texas", "from Wheeler"),
    ],
)
def test_a_term_is_found_as_people_write_it(term, text):
    assert Alignment([("X", "p", term)], text).share_named(term) == 1


def test_a_name_inside_another_and_a_wrong_number_are_no_mentions():
    triples = [("Lima Airport", "city", "Lima"), ("Lima Airport", "length", "3507")]
    alignment = Alignment(triples, "Lima Airport is 3,570 long.")
    assert alignment.share_named("Lima") == alignment.share_named("3507") == 0


def test_sentences_are_found_without_capitals_and_never_inside_a_name():
    text = "carl a. wirt plays for St. Olaf Jr. Club. he is from the u.s. and is old. so"
    alignment = Alignment([("Carl A. Wirt", "club", "St. Olaf Jr. Club")], text)
    assert [text[slice(*alignment.span(s))][-4:] for s in alignment.sentences()] == [
        "Club",
        " old",
        "so",
    ]


@pytest.mark.parametrize(
    ("terms", "text", "statement"),
    [
        (["Inn", "familyFriendly", "no"], "Inn shuns families.", "Inn is not family friendly."),
        (["Inn", "isOpen", "TRUE"], "Inn is open.", "Inn is open."),
        (["Inn", "wifi", "false"], "Inn lacks wifi.", "Inn has no wifi."),
        (["Inn", "price", "2500000"], "Inn cost 2.5 million.", "The price of Inn is 2.5 million."),
        (["Inn", "price", "2500000"], "Inn cost 2.6 million.", "The price of Inn is 2500000."),
        (["Inn", "price", "4.5"], "Inn cost 4.50.", "The price of Inn is 4.50."),
        (["dbr:Blue_Inn", "dbo:city", "dbr:Alby"], "In Alby.", "The city of Blue Inn is Alby."),
        (["Inn", "motto", '"Rest"@en'], "Inn says Rest.", "The motto of Inn is Rest."),
        (["Inn", "note", "see http://a.org/b"], "A.", "The note of Inn is see http://a.org/b."),
    ],
)
def test_a_triple_is_put_as_a_text_would_say_it(terms, text, statement):
    assert Case([labels_of_terms(terms)], text).questions[0].hypothesis == statement


@pytest.mark.parametrize("text", ["Telra is in C++.", "-12 is its low.", "Its share is 45%."])
def test_a_sentence_keeps_the_signs_at_its_ends(text):
    assert Case(TRIPLES, text).questions[-1].hypothesis == text


@pytest.mark.parametrize(
    ("value", "right", "wrong"),
    [
        ("5250", "5,250", "5,251"),
        ("-12", "minus 12", "12"),
        ("-5", "low (–5)", "low (5)"),
        ("7 May 1950", "May 7, 1950", "8 May 1950"),
    ],
)
def test_a_wrong_number_is_a_fault_whatever_the_model_says(value, right, wrong):
    credulous = Checker(lambda pairs: np.full(len(pairs), 9.0))
    pairs = [([("Alby", "mark", value)], f"Alby's mark is {each}.") for each in (right, wrong)]
    sound, faulty = credulous.judge(pairs)
    assert sound.triples[0].said and not sound.unsupported
    assert not faulty.triples[0].said and faulty.unsupported


def test_an_omission_lowers_coverage_and_an_invention_support():
    texts = WHOLE, "Ida Holm was born in Corn.", f"{WHOLE} She won the Tull Prize in 1999."
    whole, short, long = UNDECIDED.judge([(TRIPLES, text) for text in texts])
    assert [verdict.said for verdict in whole.triples] == [True, True] and not whole.unsupported
    assert [verdict.said for verdict in short.triples] == [True, False] and not short.unsupported
    assert [span.text for span in long.unsupported] == ["Tull Prize", "1999"]
    assert long.coverage == whole.coverage > short.coverage
    assert whole.score > max(short.score, long.score)


@given(st.lists(st.tuples(*[st.text(max_size=12)] * 3), min_size=1, max_size=3), st.text())
def test_any_text_gets_scores_from_0_to_1_and_spans_of_its_own(triples, text):
    (judgement,) = UNDECIDED.judge([(triples, text)])
    assert 0 <= min(judgement.coverage, judgement.support) <= judgement.score + 1e-9 <= 1
    assert all(text[span.start : span.end] == span.text for span in judgement.unsupported)


def test_a_huge_text_is_refused():
    with pytest.raises(TriplepointError, match="Text 2 has 2 triples and 46,000 characters"):
        UNDECIDED.judge([(TRIPLES, WHOLE), (TRIPLES, f"{WHOLE} " * 1000)])


def test_the_command_keeps_the_files_order_and_its_empty_texts(tiny, tmp_path):
    pairs = write_pairs(tmp_path / "pairs.jsonl", "Tull \x1b[2J is red.", "", WHOLE)
    listed = json.loads(invoke("check", pairs, "--model", tiny, "--json"))
    assert listed[1]["score"] == 0 < listed[0]["score"] < listed[2]["score"]
    assert [verdict["triple"] for verdict in listed[2]["triples"]] == TERMS
    shown = invoke("check", pairs, "--model", tiny)
    assert "pairs.jsonl:2" in shown and "not said: Ida Holm | birth place | Čorn" in shown
    assert "\x1b" not in shown


def test_mistakes_are_named(tmp_path):
    pairs = write_pairs(tmp_path / "pairs.jsonl", WHOLE)
    (tmp_path / "lone.jsonl").write_text('{"triples": [], "text": "Tull is red."}')
    for arguments, message in [
        ([tmp_path / "lone.jsonl"], "lone.jsonl:1 has no triples"),
        ([pairs, "--model", tmp_path / "nli"], "There is no folder"),
        ([write_pairs(tmp_path / "bare.jsonl", "")], "has no texts"),
        ([pairs, "--model", tmp_path], "cannot be loaded"),
        ([pairs, "--model", write_classifier(tmp_path / "mood", "ab")], "not an NLI model"),
    ]:
        with pytest.raises(TriplepointError, match=message):
            invoke("check", *arguments)


def test_evaluate_adds_the_checkers_scores_on_request(demo_corpus, tiny, tmp_path, monkeypatch):
    monkeypatch.setattr(judge, "MODEL", str(tiny))
    monkeypatch.setattr("model.metrics.checker.entailment.LONGEST_PAIR", 32)
    summaries = Split(demo_corpus).rows["summary"].to_pylist()
    for name, texts in (("own", summaries), ("others", summaries[1:] + summaries[:1])):
        (tmp_path / name).write_text("\n".join(texts), "utf-8")
    arguments = "evaluate", tmp_path / "own", demo_corpus, "--no-meteor", "--json"
    assert "check_score" not in json.loads(invoke(*arguments))
    figures = json.loads(invoke(*arguments, "--check", "--against", tmp_path / "others"))
    assert figures["differences"]["check_coverage"]["interval"][0] > 0


def test_the_real_model_sees_a_denial_that_the_alignment_cannot():
    hub = pytest.importorskip("huggingface_hub")
    weights = hub.try_to_load_from_cache(judge.MODEL, "model.safetensors")
    if not isinstance(weights, str):
        pytest.skip(f"{judge.MODEL} is not downloaded")
    checker = Checker.load(weights.removesuffix("model.safetensors"))
    texts = WHOLE, WHOLE.replace("was born", "was not born")
    true, false = checker.judge([(TRIPLES, text) for text in texts])
    assert true.score > 0.8 and false.score < 0.5
    life = [("Ida Holm", "birth place", "Bergen"), ("Ida Holm", "death place", "Alby")]
    texts = (
        "Ida Holm, a native of Bergen, died in Alby.",
        "Ida Holm, a native of Alby, died in Bergen.",
    )
    true, false = checker.judge([(life, text) for text in texts])
    assert true.coverage > 0.8 and not any(verdict.said for verdict in false.triples)


def test_the_adapter_leaves_another_model_as_it_is(tiny):
    from model.metrics.checker.adapter import adapt
    from model.metrics.checker.entailment import Entailment

    assert not adapt(Entailment(tiny, "cpu").model)


def test_deberta_gives_the_same_odds_with_only_near_positions(tmp_path):
    transformers = pytest.importorskip("transformers")
    from model.metrics.checker.entailment import Entailment

    relative = {"relative_attention": True, "position_buckets": 32, "pos_att_type": ["p2c", "c2p"]}
    folder = write_classifier(tmp_path, family="deberta-v2", initializer_range=1.0, **relative)
    entailment = Entailment(folder, "cpu")
    pairs = [("Ab.", "Cd."), ("A far longer premise than the buckets reach.", "Ef.")]
    trimmed = [entailment([pair]) for pair in pairs]
    entailment.model = transformers.AutoModelForSequenceClassification.from_pretrained(folder)
    assert np.allclose(trimmed, [entailment([pair]) for pair in pairs], atol=1e-5)
