"""Finding one's way in the viewer, with real clicks and keys."""

import shutil

import pytest
from playwright.sync_api import expect

from pipeline.names import DBO
from tests.triplepoint.corpora import named, write_small_corpus
from triplepoint import open_corpus


def choose(page, menu, typed):
    """Open a menu with the mouse, and pick from it."""
    page.get_by_label(menu, exact=True).click()
    page.keyboard.type(typed)
    page.keyboard.press("Enter")


def test_paging_keys_page_after_a_choice_from_a_menu(visit, demo_corpus):
    films = open_corpus(demo_corpus).index.select("Film", "test")
    page = visit(demo_corpus)
    expect(page.locator(".pager")).to_be_visible()
    choose(page, "Class", "Film")
    choose(page, "Split", "test")
    page.keyboard.press("ArrowRight")
    page.keyboard.press("j")
    expect(page.locator(".pager span")).to_have_text(f"3 of {len(films)}")

    page.get_by_label("Split").focus()
    page.keyboard.press("ArrowUp")
    expect(page.locator(".tag").nth(1)).to_have_text("validation")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".pager span")).to_contain_text("2 of")
    expect(page.get_by_label("Split")).to_have_value("validation")


def test_back_undoes_a_filter_and_a_whole_search(visit, demo_corpus):
    page = visit(demo_corpus, "class=Film")
    expect(page.get_by_label("Class")).to_have_value("dbo:Film")
    first = page.locator("h1").text_content()
    choose(page, "Split", "test")
    expect(page.locator(".tag").nth(1)).to_have_text("test")
    page.keyboard.press("/")
    for letters in ("qq", "zz"):
        page.keyboard.type(letters)
        page.wait_for_url(f"**{letters}*")
    page.go_back()
    expect(page.get_by_role("searchbox")).to_have_value("")
    expect(page.get_by_label("Split")).to_have_value("test")
    page.go_back()
    expect(page.get_by_label("Split")).to_have_value("")
    expect(page.locator("h1")).to_have_text(first)


def test_fast_paging_loses_no_key(visit, demo_corpus):
    page = visit(demo_corpus)
    expect(page.locator(".pager")).to_be_visible()
    for key in "j" * 58 + "kk":
        page.keyboard.press(key)
    expect(page.locator(".pager span")).to_contain_text("57 of")


def test_a_rebuilt_corpus_replaces_the_old_one(visit, demo_corpus, tmp_path):
    folder = write_small_corpus(demo_corpus, tmp_path / "corpus", [*map(named, ["Ash", "Bay"])])
    page = visit(folder)
    expect(page.locator("h1")).to_have_text("Ash")
    new = write_small_corpus(demo_corpus, tmp_path / "new", [*map(named, ["Bay", "Elm", "Ash"])])
    shutil.rmtree(folder)
    new.rename(folder)
    page.get_by_role("link", name="Bay").click()
    expect(page.locator("#corpus-name")).to_contain_text("3 examplesrebuilt")
    expect(page.locator("#original p")).to_have_text("Bay.")
    expect(page.locator("#list .name")).to_have_text(["Bay", "Elm", "Ash"])


def test_search_forgives_order_accents_quotes_and_addresses(visit, demo_corpus, tmp_path):
    rows = [*map(named, ["Elm", "Arden Mill", "Tom O'Dell", "Čizma"])]
    page = visit(write_small_corpus(demo_corpus, tmp_path / "corpus", rows))
    for typed, label in [
        ("mill arden", "Arden Mill"),
        ("o’dell", "Tom O'Dell"),
        ("árden", "Arden Mill"),
        ("en.wikipedia.org/wiki/%C4%8Cizma", "Čizma"),
    ]:
        page.get_by_role("searchbox").fill(typed)
        expect(page.locator("#list .name")).to_have_text([label])
        expect(page.locator("#list .empty")).to_have_count(0)

    choose(page, "Split", "train")
    page.get_by_role("searchbox").fill("bare")
    expect(page.locator("main")).to_contain_text("Bare was dropped, because it has no triple")
    page.locator("main").get_by_role("link", name="Bare").click()
    expect(page.locator("h1")).to_have_text("Bare")


def test_the_keyboard_scrolls_and_reaches_the_first_phrase_soon(visit, demo_corpus):
    page = visit(demo_corpus, height=420)
    expect(page.locator(".pager")).to_be_visible()
    for _ in range(4):
        page.keyboard.press("Tab")
    expect(page.locator("#original .phrase").first).to_be_focused()
    page.locator("#list li a").nth(1).click()
    expect(page.locator(".pager span")).to_contain_text("2 of")
    page.keyboard.press("PageDown")
    page.wait_for_function("() => document.querySelector('main').scrollTop > 100")


@pytest.mark.parametrize("width", [1024, 390])
def test_statistics_fit_and_a_class_link_starts_afresh(visit, demo_corpus, width):
    page = visit(demo_corpus, "view=statistics&split=test", width=width)
    axis = page.locator("[data-table=coverage] .y-axis li")
    expect(axis).to_have_text(["100%", "75%", "50%", "25%", "0%"])
    overflowing = "all => all.filter((e) => e.scrollWidth > e.clientWidth).length"
    assert page.locator("main, .card, .card .rows, .top").evaluate_all(overflowing) == 0
    page.get_by_role("link", name="dbo:Film").click()
    films = open_corpus(demo_corpus).index.classes[DBO + "Film"]
    expect(page.locator(".pager span")).to_have_text(f"1 of {films}")
