"""Scripted raters whose truth is known, over real sockets and in headless Chromium."""

import json
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import requests
from playwright.sync_api import expect

from tests.triplepoint.browsing import serving
from tests.triplepoint.corpora import SCRIPT
from tests.triplepoint.studies import (
    ORGANISER,
    SYSTEMS,
    expected_means,
    gold_answer,
    new_study,
    started,
    true_answer,
    true_answers,
)
from triplepoint.study import pages
from triplepoint.study.design import Study, Task
from triplepoint.study.results import figures
from triplepoint.study.store import Store


def local_session():
    session = requests.Session()
    session.trust_env = False
    return session


def check_table_8(corpus, folder):
    study, store = Study.load(folder), Store(folder)
    assert [len(answers) for answers in store.answers().values()] == [study.raters] * len(
        study.questions
    )
    for task, judged in figures(study, store)["tasks"].items():
        means = {system: own["mean"] for system, own in judged["systems"].items()}
        assert means == pytest.approx(expected_means(corpus, folder)[task])


def test_fifty_raters_who_send_everything_twice_lose_and_double_nothing(demo_corpus, tmp_path):
    folder = new_study(demo_corpus, tmp_path, inputs=4, raters=10)
    app, links = started(folder, links=50)

    def rate(link):
        session = local_session()
        for task in Task:
            while page := session.post(f"{site}{link}/tasks/{task}").json()["page"]:
                url, answers = f"{site}{link}/pages/{page['id']}", true_answers(folder, task, page)
                twice = [clicks.submit(local_session().post, url, json=answers) for _ in "12"]
                outcomes = {sent.result().json()["outcome"] for sent in twice}
                assert outcomes == {"accepted", "closed"}

    with serving(app) as site, ThreadPoolExecutor(50) as raters, ThreadPoolExecutor(100) as clicks:
        list(raters.map(rate, links))
    check_table_8(demo_corpus, folder)


def test_a_third_miss_excludes_the_rater_and_frees_their_questions(demo_corpus, tmp_path):
    folder = new_study(demo_corpus, tmp_path, raters=1, tasks=[Task.COVERAGE])
    app, (link, other) = started(folder, links=2)
    client = app.test_client()

    def state(link):
        return client.post(f"/{link}/tasks/coverage").json

    page = state(link)["page"]
    assert len(page["questions"]) == 5
    client.post(f"/{link}/pages/{page['id']}", json=true_answers(folder, Task.COVERAGE, page))
    page = state(link)["page"]
    assert state(other)["tasks"][0]["left"] == 1
    golds = [gold_answer(folder, Task.COVERAGE, q["texts"]) for q in page["questions"]]
    ((position, right),) = [(i, answer) for i, answer in enumerate(golds) if answer]
    nothing, opposite = [0] * len(right), [1 - value for value in right]
    tries = []
    for wrong in (nothing, nothing, [1] * len(right), opposite):
        answers = true_answers(folder, Task.COVERAGE, page)
        answers[position] = wrong
        assert client.post(f"/{link}/pages/{page['id']}", json=answers).json["outcome"] == "failed"
        tries.append((again := state(link)["page"]) and again["feedback"]["tries"])
    assert tries == [2, 2, 1, None] and state(link)["excluded"]
    assert state(other)["tasks"][0]["left"] == 9 and not Store(folder).answers()


def test_an_abandoned_page_goes_to_another_rater(demo_corpus, tmp_path, monkeypatch):
    app, (gone, other) = started(new_study(demo_corpus, tmp_path, raters=1), links=2)
    client = app.test_client()
    assert client.post(f"/{gone}/tasks/fluency").json["page"]
    assert not client.post(f"/{other}/tasks/fluency").json["page"]
    monkeypatch.setattr(pages, "HELD_SECONDS", 0)
    assert client.post(f"/{other}/tasks/fluency").json["page"]


def test_a_rater_reaches_only_their_own_blind_page(demo_corpus, tmp_path):
    folder = new_study(demo_corpus, tmp_path, inputs=4, raters=6)
    app, links = started(folder)
    client = app.test_client()
    sent = [client.post(f"/{link}/tasks/fluency") for link in links]
    assert not any(name in each.text for each in sent for name in (*SYSTEMS, "gold", "hint"))
    shown = [question for each in sent for question in each.json["page"]["questions"]]
    assert all(question["answer"] == [None] * 3 for question in shown)
    assert {"Good", "Fair", "Poor"} <= {question["texts"][0][:4] for question in shown}

    page = sent[0].json["page"]
    answers = true_answers(folder, Task.FLUENCY, page)
    assert client.post(f"/{links[1]}/pages/{page['id']}", json=answers).status_code == 422
    assert client.post(f"/{links[0]}/pages/{page['id']}", json=[[1, 1, 1]] * 5).status_code == 422
    organiser = links[0].replace("rate", "organise")
    for path in ("", "rate/0", organiser, f"{organiser}/state", "static/gold.json"):
        assert client.get(f"/{path}").status_code == 404
    assert not Store(folder).answers()


def test_links_and_open_pages_outlive_a_killed_server(demo_corpus, tmp_path):
    folder, session = new_study(demo_corpus, tmp_path), local_session()
    argv = [Path(sys.executable).with_name("triplepoint"), "study", "serve", folder]
    seen = []
    for options in (["--port", "0"], []):
        with subprocess.Popen([*argv, *options], stdout=subprocess.PIPE, text=True) as server:
            try:
                link = server.stdout.readline().split()[-1]
                page = session.post(f"{link}/tasks/fluency").json()["page"]
                seen.append((link, page["id"], page["questions"][0]["answer"]))
                for revision, draft in ((2, [2, None, 1]), (1, [None, None, 1])):
                    session.put(f"{link}/pages/{page['id']}/0/{revision}", json=draft)
            finally:
                server.send_signal(signal.SIGKILL)
    assert link.startswith("http://127.0.0.1:")
    assert seen == [(link, page["id"], [None] * 3), (link, page["id"], [2, None, 1])]


def shown_answer(folder, task, card):
    texts = card.locator(".ranked > :last-child, .text").all_text_contents()
    texts = [text.strip() for text in texts]
    return true_answer(folder, task, texts, card.locator(".verdict").count())


def tap(card, task, answer):
    if task == Task.FLUENCY:
        for rank in sorted(answer):
            card.locator(".ranked").nth(answer.index(rank)).tap()
        return
    for number in (number for number, value in enumerate(answer) if value):
        card.locator(".word, .verdict [value='1']").nth(number).tap()
    if task != Task.UNSUPPORTED or not any(answer):
        card.locator(".rest, .none").tap()


def test_a_rater_on_a_phone_gives_table_8(demo_corpus, tmp_path, open_tab):
    folder = new_study(demo_corpus, tmp_path, inputs=1, raters=1)
    app, (link,) = started(folder)
    with serving(app) as site:
        page = open_tab(site + link, width=360, height=700, has_touch=True, is_mobile=True)
        for task in Task:
            page.locator(f"a[href='#{task}']").tap()
            page.locator("#send").wait_for()
            assert page.evaluate("document.documentElement.scrollWidth") <= 360
            for card in page.locator(".question").all():
                tap(card, task, shown_answer(folder, task, card))
            page.locator("#send").tap()
        expect(page.locator("h1")).to_have_text("All done. Thank you!")
        check_table_8(demo_corpus, folder)

        organiser = open_tab(f"{site}organise/{ORGANISER}")
        expect(organiser.locator("tbody tr").first).to_contain_text("alpha1.00")
        organiser.get_by_role("button", name="Add a rater").click()
        expect(organiser.locator(".raters b")).to_have_text(["rater 1", "rater 2"])


def type_answer(keyboard, task, answer):
    """From the question's first control to the next question's."""
    if task == Task.FLUENCY:
        at = 0
        for to in [*map(answer.index, sorted(answer)), len(answer)]:
            for _ in range(abs(to - at)):
                keyboard.press("Tab" if to > at else "Shift+Tab")
            if (at := to) < len(answer):
                keyboard.press("Space")
    elif task == Task.UNSUPPORTED:
        for value in answer:
            for key in ["Space"] * value + ["ArrowRight"]:
                keyboard.press(key)
        for key in ["Tab", *["Space"] * (not any(answer)), "Tab"]:
            keyboard.press(key)
    else:
        keyboard.type("".join("ny"[value] for value in answer))


def test_a_rater_with_only_a_keyboard_gives_table_8(demo_corpus, tmp_path, open_tab):
    folder = new_study(demo_corpus, tmp_path, inputs=1, raters=1)
    app, (link,) = started(folder)
    with serving(app) as site:
        page = open_tab(site + link)
        for task in Task:
            expect(page.locator("h1")).to_have_text("Thank you for helping")
            page.keyboard.press("Tab")
            page.keyboard.press("Enter")
            page.locator("#send").wait_for()
            page.keyboard.press("Tab")
            for card in page.locator(".question").all():
                type_answer(page.keyboard, task, shown_answer(folder, task, card))
            page.keyboard.press("Enter")
        expect(page.locator("h1")).to_have_text("All done. Thank you!")
    check_table_8(demo_corpus, folder)


def test_feedback_a_reload_a_double_click_and_two_tabs(demo_corpus, tmp_path, open_tab):
    systems = {"odd": f"{SCRIPT} says:1"}
    folder = new_study(demo_corpus, tmp_path, systems, inputs=5, raters=1, tasks=[Task.COVERAGE])
    edited = {"text": "Ida is 30.", "present": ["Ida | age | 30"], "absent": [], "hint": "Her age!"}
    (folder / "gold.json").write_text(json.dumps({"coverage": [edited]}))
    app, (link,) = started(folder)
    with serving(app) as site:
        page = open_tab(f"{site}{link}#coverage")
        page.locator("#send").click()
        expect(page.locator(".problem")).to_have_text("Question 1 is not fully answered yet.")
        assert page.locator("main script, main img").count() == 0
        for button in page.locator(".rest").all():
            button.click()
        expect(page.locator("#status")).to_have_text("Saved")
        page.reload()
        expect(page.locator("[data-answered=true]")).to_have_count(5)
        page.locator("#send").dblclick()
        expect(page.locator(".feedback")).to_contain_text("Her age! You have 2 more tries.")

        page.locator(".question:has(.feedback)").get_by_label("Present").check()
        expect(page.locator("#status")).to_have_text("Saved")
        second = open_tab(f"{site}{link}#coverage")
        expect(second.locator("[value='1']:checked")).to_have_count(1)
        page.locator("#send").dblclick()
        expect(page.locator(".progress")).to_have_text("4 answered, 1 to go")
        second.locator("#send").click()
        expect(second.locator("#status")).to_have_text("That page was already sent")
    assert [len(answers) for answers in Store(folder).answers().values()] == [1] * 4


def test_the_latest_click_is_saved_whichever_tab_it_is_in(demo_corpus, tmp_path, open_tab):
    app, (link,) = started(new_study(demo_corpus, tmp_path, raters=1, tasks=[Task.COVERAGE]))
    with serving(app) as site:
        first, second = (open_tab(f"{site}{link}#coverage") for _ in "12")
        second.locator("#send").wait_for()
        for number in range(3):
            first.locator("[value='0']").nth(number).click()
        expect(first.locator("#status")).to_have_text("Saved")
        second.locator("[value='1']").first.click()
        expect(second.locator("#status")).to_have_text("Saved")
        second.reload()
        expect(second.locator("[value='1']").first).to_be_checked()
