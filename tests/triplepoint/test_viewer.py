"""The viewer's server over real sockets, and its page in headless Chromium."""

import signal
import subprocess
import sys
from pathlib import Path
from urllib.parse import quote

import numpy as np
import pytest
import requests
from playwright.sync_api import expect

from model.metrics.checker.judge import Checker
from model.run import Run, train
from pipeline.errors import TriplepointError
from pipeline.names import DBO, DBR
from tests.model.pointer_runs import trained_run
from tests.pipeline.webnlg_files import write_release
from tests.triplepoint.corpora import (
    HOSTILE,
    NAMES,
    SCRIPT,
    VILLAGE,
    numbered,
    row,
    small_corpus,
    write_small_corpus,
    write_webnlg_corpus,
)
from triplepoint import open_corpus
from triplepoint.web.server import listen
from triplepoint.web.viewer import app
from triplepoint.web.viewer.app import create_app
from triplepoint.web.viewer.trace import trace_example


@pytest.fixture(scope="module")
def small(once, demo_corpus):
    return small_corpus(once, demo_corpus)


def test_the_command_serves_loopback_and_no_other_name(small):
    argv = [Path(sys.executable).with_name("triplepoint"), "view", small, "--port", "0"]
    with subprocess.Popen(argv, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as view:
        try:
            url = view.stdout.readline().strip()
            assert url.startswith("http://127.0.0.1:")
            session = requests.Session()
            session.trust_env = False
            assert "default-src 'self'" in session.get(url).headers["Content-Security-Policy"]
            for host, status in (("localhost", 200), ("corpus.test", 400), ("localhost.test", 400)):
                assert session.get(f"{url}api/corpus", headers={"Host": host}).status_code == status
            with pytest.raises(TriplepointError, match="in use"):
                listen(create_app(open_corpus(small)), int(url.split(":")[2].strip("/")))
        finally:
            view.send_signal(signal.SIGINT)
        assert "Traceback" not in view.communicate()[1]


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ("example?entity=Zarn", "Did you mean dbr:Žarn_Dol"),
        ("example?entity=Žarn Dol&n=2", "has no example 2"),
        ("list?split=dev", "no split 'dev'"),
        ("generation?entity=Žarn Dol", "--run"),
    ],
)
def test_a_bad_address_gets_its_reason(small, address, message):
    response = create_app(open_corpus(small)).test_client().get(f"/api/{address}")
    assert response.status_code == 422
    assert message in response.json["error"]


def test_a_system_without_attention_is_traced_on_another_corpus(small, demo_corpus, tmp_path):
    train(demo_corpus, tmp_path / "run", "retrieval")
    corpus, run = open_corpus(small), Run.load(tmp_path / "run", "cpu")
    position = corpus.positions("Žarn Dol")
    phrases = trace_example(run, corpus, position[0])["phrases"]
    (row,) = corpus.rows(corpus.index.entries(position))
    assert "".join(p["text"] for p in phrases) == run.generate(row, corpus.folder.lexicon)[0].text
    assert not any(phrase.get("attention") for phrase in phrases)


def test_pointing_lights_phrase_triple_and_slot(visit, small):
    page = visit(small, "entity=dbr:Žarn_Dol")
    expect(page.locator("#original p")).to_have_text(VILLAGE["summary"])
    page.locator("#original").get_by_text("Norvian").hover()
    expect(page.locator(".triple.lit")).to_contain_text("dbo:country")
    expect(page.locator(".slot.lit")).to_have_text("2Norvian")
    expect(page.locator("#wires path")).to_have_count(1)

    page.locator("[data-slot='5'].slot").hover()
    expect(page.locator(".phrase.lit")).to_have_text(["1204"] * 3 + ["[ext_5]"] * 2)
    page.locator(".triple .number").nth(1).hover()
    expect(page.locator("#original .lit")).to_have_text("hamlet")
    page.locator(".triple .number").nth(3).hover()
    expect(page.locator("#reading")).to_have_text("The summary does not mention triple 4")

    page.locator("#original").get_by_text("Norvian").press("Enter")
    expect(page.locator("#forms tr")).to_have_text(["Norvia30", "Norvian9", f"{SCRIPT}1"])


def test_search_paging_and_permalinks(visit, small):
    page = visit(small)
    expect(page.locator("h1")).to_have_text(NAMES[0])
    for key, label in (("j", NAMES[1]), ("ArrowRight", NAMES[2]), ("j", NAMES[3]), ("k", NAMES[2])):
        page.keyboard.press(key)
        expect(page.locator("h1")).to_have_text(label)
    page.reload()
    expect(page.locator("#list [aria-current] .name")).to_have_text(NAMES[2])
    page.go_back()
    expect(page.locator("h1")).to_have_text(NAMES[3])

    page.keyboard.press("/")
    page.keyboard.type("zarn")
    expect(page.locator("#list .name")).to_have_text(["Žarn Dol"])
    page.get_by_role("searchbox").fill("bare")
    expect(page.locator("main")).to_contain_text("Because it has no triple")
    page.get_by_label("Split").select_option("train")
    expect(page.locator("main")).to_contain_text("No example matches")


def test_markup_stays_text_and_fits_a_phone(visit, small):
    page = visit(small, f"entity={quote(HOSTILE['item'])}", width=360)
    expect(page.locator("h1")).to_have_text(HOSTILE["label"])
    assert page.locator("#original p").text_content() == HOSTILE["summary"]
    assert page.locator("main script, main img, #list img").count() == 0
    assert page.locator("main").evaluate("main => main.scrollWidth") <= 360


def test_statistics_lead_to_the_examples_of_a_class(visit, demo_corpus):
    page = visit(demo_corpus, "view=statistics")
    expect(page.locator("[data-table=corpus]")).to_contain_text("864,862")
    expect(page.locator("[data-table=coverage] .column:not([data-paper])")).to_have_count(5)
    page.get_by_role("link", name="dbo:Film").click()
    films = open_corpus(demo_corpus).index.classes[DBO + "Film"]
    expect(page.locator("#list footer")).to_contain_text(f"1–50 of {films}")
    page.get_by_label("Next page").click()
    page.locator("#list footer").get_by_text("51–").wait_for()
    page.locator("#list li a").first.click()
    expect(page.locator(".pager")).to_contain_text(f"51 of {films}")
    expect(page.locator(".tag").first).to_have_text("Film")


def test_each_webnlg_text_has_its_own_link(visit, tmp_path):
    train = [("Town", ["Alby | country | Norvia"], ["Alby is in Norvia.", "Norvia has Alby."])]
    corpus = write_webnlg_corpus(write_release(tmp_path / "release", train), tmp_path / "corpus")
    page = visit(corpus, "entity=Alby")
    expect(page.locator("#original p")).to_have_text("Alby is in Norvia.")
    page.keyboard.press("j")
    expect(page.locator("#original p")).to_have_text("Norvia has Alby.")
    page.reload()
    expect(page.locator(".references dd")).to_have_text("Alby is in Norvia.")


def test_a_runs_words_show_their_origin(visit, once, demo_corpus):
    run, corpus = trained_run(once, demo_corpus), open_corpus(demo_corpus)
    rows = corpus.folder.read("test").slice(0, 1)
    generation = Run.load(run, "cpu").generate(rows, corpus.folder.lexicon, trace=True)[0]
    copy = next(word for word in generation.words if word.slot)
    page = visit(demo_corpus, "split=test", run)
    expect(page.locator("#generated p")).to_have_text(generation.text)

    page.locator("#generated .copied").first.hover()
    expect(page.locator("#reading")).to_contain_text(f"slot {copy.slot}, triple {copy.triple}")
    shown = [int(text[:-1]) / 100 for text in page.locator(".attention output").all_inner_texts()]
    assert shown == pytest.approx(copy.attention, abs=0.006)
    page.locator("#generated .text").first.hover()
    expect(page.locator("#reading")).to_contain_text("Generated from the vocabulary · p_gen")


def test_each_triple_of_a_runs_text_has_a_colour_of_its_own(visit, demo_corpus, tmp_path):
    things = [f"Thing{letter}" for letter in "ABCDEFGHIJKLMN"]
    triples = [(f"{name.lower()}Link", DBR + name) for name in things]
    slots = [form for name in things for form in (name, None)]
    many = row("Hub", "Hub has ThingB.", triples, slots, [("ThingB", DBR + "ThingB", 3, 2)])
    page = visit(write_small_corpus(demo_corpus, tmp_path / "many", [many]), run="plain")
    expect(page.locator("#generated .copied").first).to_be_visible()

    def colours(selector):
        read = (
            "e => [e.closest('[data-triple]').dataset.triple, getComputedStyle(e).backgroundColor]"
        )
        return dict(page.locator(selector).evaluate_all(f"all => all.map({read})"))

    words, rows = colours(".summary .copied"), colours(".triple .number")
    assert words.items() <= rows.items()
    assert len(set(words.values())) == len(words) > 2
    distinct = "async () => { const hue = (await import('./static/phrases.js')).palette();"
    distinct += "return new Set(Array.from({length: 40}, (_, i) => hue(i + 1))).size }"
    assert page.evaluate(distinct) == 40

    page.locator("#generated .phrase.predicate").first.hover()
    expect(page.locator("#reading")).to_contain_text("The predicate of triple")
    expect(page.locator(".triple.lit .predicate.lit")).to_have_count(1)
    expect(page.locator(".slot.lit")).to_have_count(0)


def test_a_click_shows_only_that_very_entitys_forms(visit, demo_corpus, tmp_path):
    rows = [row("Tor", "Tor.", [("country", DBR + "NORVIA")], ["NORVIA", None], [])]
    page = visit(write_small_corpus(demo_corpus, tmp_path / "cased", rows))
    page.locator(".term").click()
    expect(page.locator("#forms")).to_contain_text("No training summary links to it")


def test_the_supported_text_stands_beside_what_was_cut(visit, small):
    page = visit(small, "entity=dbr:Žarn_Dol")
    expect(page.locator("#supported p")).to_have_text(VILLAGE["supported"][0]["text"])
    expect(page.locator("#original [data-cut]")).to_have_text(["🏔", "on the", "Aal"])
    page.locator("#supported").get_by_text("1204").hover()
    expect(page.locator(".triple.lit")).to_contain_text("dbo:foundingYear")


def test_the_checkers_verdict_follows_once_it_is_asked_for(visit, small, monkeypatch):
    doubtful = Checker(lambda pairs: np.full(len(pairs), -9.0))
    monkeypatch.setattr(app, "has_extra", lambda: True)
    monkeypatch.setattr(app, "_checker", lambda: doubtful)
    page = visit(small, "entity=dbr:Žarn_Dol")
    page.get_by_role("button", name="Check the facts").click()
    expect(page.locator(".verdict mark").last).to_contain_text("Aal")
    page.keyboard.press("k")
    expect(page.locator("h1")).to_have_text(HOSTILE["label"])
    expect(page.locator(".verdict")).to_contain_text("Checker: says")


def test_opaque_iris_are_shown_by_their_labels(visit, demo_corpus, tmp_path):
    rows = [numbered("Q1", "Ida Marr"), numbered("Q2", "Ola Venn")]
    page = visit(write_small_corpus(demo_corpus, tmp_path / "graph", rows), "class=human")
    expect(page.get_by_label("Class").locator(":checked")).to_have_text("human (2)")
    page.keyboard.press("j")
    expect(page.locator("h1")).to_have_text("Ola Venn")
    expect(page.locator(".terms")).to_contain_text("‹place of birth› Brev")


def test_pasted_triples_are_ticked_said_and_traced(visit, small):
    page = visit(small)
    page.get_by_role("link", name="Your triples").click()
    expect(page.locator("#written p")).to_contain_text("Ashmoor is a village")
    page.get_by_label("Your triples").fill(
        f"Ida | spouse | Ola\nIda\tmotto\t{SCRIPT}\nIda | pet | Rex"
    )
    expect(page.locator("#written p")).to_contain_text("Rex")
    assert page.locator("main script, main img").count() == 0
    page.get_by_label("Ida spouse Ola").uncheck()
    expect(page.locator("#written p")).not_to_contain_text("Ola")
    page.locator("#written").get_by_text("Rex").hover()
    expect(page.locator(".triple.lit")).to_have_text("3Ida pet Rex")
    page.get_by_role("button", name="None").click()
    expect(page.locator("#written p")).to_have_text("Tick a fact to say.")

    page.get_by_label("Your triples").fill("Ida | spouse | Ola\nIda has a dog")
    expect(page.get_by_role("alert")).to_contain_text("Line 2 is not a triple")
    page.get_by_label("Your triples").fill(
        "@prefix : <http://x.test/> . :Ida :pet :Rex . :Ola :pet :Tib ; :foundingYear 1782 ."
    )
    page.get_by_label("Entity").select_option(label="Ola")
    expect(page.locator("#written p")).to_contain_text("Tib")
    expect(page.locator(".triple").last).to_contain_text("founding year 1782")


def test_pasted_text_is_never_taken_for_a_files_name(small):
    client = create_app(open_corpus(small)).test_client()
    answer = client.post("/api/pasted", json={"text": str(small), "entity": None, "only": None})
    assert "Line 1 is not a triple" in answer.json["error"]


@pytest.mark.parametrize(
    "text",
    [
        "Subject\tPredicate\tObject\r\n[REC]\tpet\tRex\r\n",
        "| subject | predicate | object |\n|---|:--|---|\n| [REC] | pet | Rex |",
        "# who | what | which\n[REC] | pet | Rex\n\n[REC] | pet | Rex",
    ],
)
def test_a_pasted_tables_heading_comments_and_repeats_are_no_facts(small, text):
    client = create_app(open_corpus(small)).test_client()
    answer = client.post("/api/pasted", json={"text": text, "entity": None, "only": [1]}).json
    assert (answer["facts"], answer["said"]) == ([["[REC]", "pet", "Rex"]], [1])
