from hypothesis import given
from hypothesis import strategies as st

from model.inputs.delexicalisation import Delexicaliser
from model.system import Generation
from tests.model.baseline_rows import row

STEW = Delexicaliser.of(
    row(
        "Fenn stew",
        ("Norland", "leaderName", "Ida Marsh"),
        ("ingredient", "Turnip"),
        ("ingredient", "Sea salt"),
        ("region", "Fenn"),
        ("country", "Norland"),
    )
)


def text(tokens):
    return Generation.of(STEW.relexicalise(tokens.split())).text


def test_objects_are_named_after_their_property_wherever_they_stand():
    assert " ".join(STEW.source(())) == (
        "<COUNTRY> dbo:leaderName <LEADERNAME> <item> dbo:ingredient <INGREDIENT> "
        "<item> dbo:ingredient <INGREDIENT#2> <item> dbo:region <REGION> "
        "<item> dbo:country <COUNTRY>"
    )


def test_a_kept_name_follows_its_placeholder_once():
    source = STEW.source({'"Norland"'})
    assert source[:3] == ["<COUNTRY>", '"Norland"', "dbo:leaderName"]
    assert source.count('"Norland"') == 1


def test_only_whole_names_are_replaced_and_the_longest_wins():
    tokens = STEW.delexicalise("Fenn stew, from Fenn's Norlandic coast, has turnips and sea salt.")
    assert " ".join(tokens) == (
        "<item> , from <REGION> 's Norlandic coast , has turnips and <INGREDIENT#2> ."
    )


def test_a_subject_that_is_no_object_has_a_placeholder_too():
    graph = Delexicaliser.of(row("Bo", ("born", "1950-05-03"), ("Salt Songs", "author", "Cy")))
    assert graph.delexicalise("Salt Songs 1950-05-03") == ["<SUBJECT>", "<BORN>"]


def test_a_name_is_traced_to_its_triple():
    assert [word.triple for word in STEW.relexicalise(["<item>", "<REGION>"])] == [None, 4]


WORDS = ["Fenn stew", "Fenn", "Ida Marsh", "Ida", "Turnip", "the U.S.", "1,530.5", "(so)", "stew,"]


@given(st.lists(st.sampled_from(WORDS)))
def test_relexicalising_undoes_delexicalising(words):
    written = " ".join(words)
    assert text(" ".join(STEW.delexicalise(written))) == written
