import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.format.corpus import Manifest
from pipeline.names import DBR
from pipeline.sources.dbpedia.graph.build import chain_ends
from pipeline.sources.dbpedia.linking.item import find_item
from tests.pipeline.dump_files import arguments, rows_by_title, towns_and_people


@pytest.mark.parametrize(
    ("label", "text", "person", "names"),
    [
        (
            "Art Herchenratter",
            "Arthur Jacob Herchenratter (born 1917) was a skater. Herchenratter won.",
            True,
            ["Arthur Jacob Herchenratter", "Herchenratter"],
        ),
        ("Ann Roe", "Dame Ann Roe, Jr. was a poet.", True, ["Dame Ann Roe, Jr."]),
        ("Roe (band)", "Roe is a band from Roe Valley.", False, ["Roe"]),
        ("Lima, Ohio", "The town of Lima is old.", False, ["Lima"]),
        ("Arch bridge", "An arch bridge is curved.", False, ["arch bridge"]),
        ("Roe City F.C.", "Roe City Football Club is a club.", False, ["Roe City Football Club"]),
        ("Roe Valley", "The club was founded in 1901.", False, []),
    ],
)
def test_the_item_is_found_as_a_whole_span(label, text, person, names):
    assert [text[start:end] for start, end in find_item(text, label, [], person)] == names


@given(st.text("Ab ,(İ", min_size=1, max_size=6), st.text("Aab ,.(İ", max_size=20), st.booleans())
def test_the_items_spans_lie_in_the_text_without_overlap(label, text, person):
    edges = [edge for span in find_item(text, label, [], person) for edge in span]
    assert edges == sorted(edges)
    assert all(0 <= edge <= len(text) for edge in edges)


@given(st.dictionaries(st.sampled_from("abcdef"), st.sampled_from("abcdefgh")))
def test_redirect_chains_end_where_walking_them_ends(redirects):
    for page, end in chain_ends(redirects).items():
        for _ in redirects:
            page = redirects.get(page, page)
        assert end == (None if page in redirects else page)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("linking")
    dumps = towns_and_people()
    for n in range(30):  # larger sets, so that Eq. 13 cuts none below
        facts = dict.fromkeys(["country", "nationality", "birthPlace", "team"], "Veloria")
        dumps.article(f"Club{n}", f"Club{n} is a club.", **facts)
    dumps.links("United_States", "American", 5)
    dumps.links("Springfield,_Illinois", "Springfield", 50)
    for name in ("United_States", "Springfield,_Illinois", "Springfield,_Ohio", "Ohio"):
        dumps.entity(name, "Settlement")
    dumps.entity("Roe_Works", birthPlace="Bob_Roe")
    dumps.entity("Unmentioned", birthPlace="Bob_Roe")
    dumps.redirect("USA", "U.S.A.")
    dumps.redirect("U.S.A.", "United_States")
    dumps.redirect("Ping", "Pong")
    dumps.redirect("Pong", "Ping")
    text = "Bob Roe is an American from Springfield who ran Roe Works and the Ohio Valley Museum."
    dumps.article(
        "Bob_Roe", text, nationality="USA", birthPlace="Springfield,_Ohio", country="Ping"
    )
    text = "Cy is <item> and [ext_1] in Springfield."
    dumps.article("Cy", text, nationality="Veloria", country="Ohio")
    dumps.write(folder / "dumps")
    return folder


@pytest.fixture(scope="module")
def rows(command, folder):
    command(*arguments(folder / "dumps", folder))
    return rows_by_title(folder / "corpus")


def links(row):
    return {row["summary"][m["start"] : m["end"]]: m["entity"] for m in row["mentions"]}


def test_neighbours_win_and_other_entities_are_linked_too(rows):
    assert links(rows["Bob_Roe"]) == {
        "Bob Roe": DBR + "Bob_Roe",
        "American": DBR + "United_States",
        "Springfield": DBR + "Springfield,_Ohio",
        "Roe Works": DBR + "Roe_Works",
    }
    assert links(rows["Cy"])["Springfield"] == DBR + "Springfield,_Illinois"
    assert links(rows["Ann_Roe1"])["Velorian"] == DBR + "Veloria"


def ends(row):
    return [tuple(t[e].removeprefix(DBR) for e in ("subject", "object")) for t in row["triples"]]


def test_an_input_is_the_items_own_triples_through_redirects(rows):
    objects = "United_States", "Springfield,_Ohio", "Ping"
    assert ends(rows["Bob_Roe"]) == [("Bob_Roe", object_) for object_ in objects]


def test_only_the_papers_inputs_have_triples_from_mentioned_entities(rows, command, folder):
    assert not Manifest.load(folder / "corpus").traits.incoming
    command(*arguments(folder / "dumps", folder, "--paper"))
    assert Manifest.load(folder / "corpus").traits.incoming
    with_incoming = ends(rows_by_title(folder / "corpus")["Bob_Roe"])
    assert with_incoming == [*ends(rows["Bob_Roe"]), ("Roe_Works", "Bob_Roe")]


def test_a_rare_entitys_slots_never_come_from_the_text(rows):
    assert "American" not in rows["Bob_Roe"]["slots"]


def test_text_that_looks_like_a_token_stays_text(rows):
    assert rows["Cy"]["target"][:9] == ["<item>", "is", "<", "item", ">", "and", "[", "ext_1", "]"]
