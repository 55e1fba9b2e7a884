import pytest

from pipeline.build.supported import supported_text
from pipeline.format.corpus import CorpusFolder
from pipeline.format.traits import WEBNLG_2017, WIKIPEDIA, Traits
from tests.inputs import source


def supported(each, summary, traits):
    return supported_text(each, summary, {triple.object for triple in each.triples}, traits)


CASES = {
    "likely claims go, and the class replaces the noun": (
        ("Elm Cards", "Company", "location Ash, Ohio; foundingYear 1910"),
        "Elm Cards is an American multinational firm based in Ash, Ohio. Founded in 1910, it is "
        "the oldest maker of cards.",
        ["Elm Cards is a company based in Ash, Ohio.", "It was founded in 1910."],
    ),
    "a birthplace is no nationality, and no gender or tense is guessed": (
        ("Al Roe", "SoccerPlayer", "birthDate 1980-05-06; birthPlace France; team Elm United"),
        "Alan Roe (born May 6, 1980) was a French former footballer. He plays for Elm United.",
        ["Al Roe (born 6 May 1980) is a footballer.", "Roe has played for Elm United."],
    ),
    "a writer did not direct": (
        ("Low Water", "Film", "writer Odo Fair; genre Comedy film; country Norway"),
        "Low Water is a 2004 Norwegian black comedy film written and directed by Odo Fair.",
        ["Low Water is a Norwegian comedy film written by Odo Fair."],
    ),
    "one mention is one fact": (
        ("Al Roe", "Poet", "birthPlace Elmford; deathPlace Elmford"),
        "Al Roe is a poet who died in Elmford.",
        ["Al Roe was a poet who died in Elmford."],
    ),
    "a year says less than its date": (
        ("Elm Hall", "Building", "openingDate 1986-06-26"),
        "Elm Hall is a hall. It opened in 1986.",
        ["Elm Hall is a building.", "It opened in 1986."],
    ),
    "part of a longer name is no mention": (
        ("Lima Airport", "Airport", "city Lima; owner Ohio"),
        "Lima Airport is an airport beside the Ohio Valley Museum.",
        ["Lima Airport is an airport."],
    ),
}


@pytest.mark.parametrize(("given", "summary", "texts"), CASES.values(), ids=CASES)
def test_it_keeps(given, summary, texts):
    assert [each["text"] for each in supported(source(*given), summary, WIKIPEDIA)] == texts


def test_each_sentence_has_its_triples_and_the_words_that_it_kept():
    given, summary, _ = next(iter(CASES.values()))
    first, second = supported(source(*given), summary, WIKIPEDIA)
    assert (first["triples"], second["triples"]) == ([1], [2])
    assert [summary[a:b] for a, b in first["kept"]] == ["Elm Cards", "is an", "based in Ash, Ohio"]
    assert [summary[a:b] for a, b in second["kept"]] == ["Founded in 1910"]


def test_a_complete_text_is_kept_whole_and_another_language_is_not_cut():
    town = source("Elm", "Town", "country Norway")
    [whole] = supported(town, "Elm lies in Norway.", WEBNLG_2017)
    assert (whole["text"], whole["triples"]) == ("Elm lies in Norway.", [1])
    assert supported(town, "Elm liegt in Norwegen.", Traits(language="de")) is None


def test_a_build_writes_it(demo_corpus):
    rows = CorpusFolder(demo_corpus).read("test").to_pylist()
    said = [len({n for each in row["supported"] for n in each["triples"]}) for row in rows]
    assert sum(said) > 2 * len(rows)
    for row in rows:
        assert row["label"].split(" (")[0].split(", ")[0] in row["supported"][0]["text"]
        spans = [span for each in row["supported"] for span in each["kept"]]
        assert all(0 <= span["start"] < span["end"] <= len(row["summary"]) for span in spans)
