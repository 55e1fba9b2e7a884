"""The paper's own examples: Table 4 from dump lines, and Eq. 13 from Table 2."""

import pytest

from pipeline.build.learn import frequent_threshold, triple_bounds
from pipeline.format.corpus import Manifest
from pipeline.names import DBO, DBR
from tests.pipeline.dump_files import Dumps, arguments, rows_by_title
from tests.pipeline.spotlight_server import SpotlightServer

BOSNIA, ZONE = "Bosnia_and_Herzegovina", "Central_European_Time"
FORMS = {
    BOSNIA: ["Bosnia", "Bosian", "Bosnia-Herzegovina"],
    ZONE: ["CET", "cet", "UTC+2"],
    "Village": ["village", "rural community", "selo"],
}
SUMMARY = "Čizma is a village in the municipality of Kiseljak, Bosnia and Herzegovina."


@pytest.fixture(scope="module")
def corpus(command, tmp_path_factory):
    folder = tmp_path_factory.mktemp("table4")
    dumps = Dumps()
    dumps.entity(BOSNIA, "Country")
    dumps.entity("Kiseljak", "Settlement")
    facts = {"timeZone": ZONE, "type": "Village", "utcOffset": '"+1"'}
    dumps.article("Čizma", SUMMARY, country=BOSNIA, isPartOf="Kiseljak", **facts)
    phrases = {"Čizma": "Čizma", "Kiseljak": "Kiseljak"}
    phrases["municipality"] = f"Municipalities_of_{BOSNIA}"
    phrases |= {form: entity for entity, forms in FORMS.items() for form in forms}
    # Other villages teach the G^k sets: each entity's forms occur four, two and one times in seven.
    for n in range(70):
        country, zone, kind = (forms[(0, 0, 0, 0, 1, 1, 2)[n % 7]] for forms in FORMS.values())
        text = f"Place{n} is a {kind} in {country}, on {zone}."
        dumps.article(f"Place{n}", text, country=BOSNIA, isPartOf=f"Canton{n}", **facts)
        phrases[f"Place{n}"] = f"Place{n}"
    born = '"1919-07-10"^^xsd:date'
    for name in ("Ann", "Bea", "Cid"):
        text = f"{name} (born 10 July 1919) left in 1950."
        dumps.article(name, text, birthDate=born, country=BOSNIA, motto='"Onward"@en', **facts)
    phrases |= {"Ann": "Ann", "Bea": "Bea"}
    with SpotlightServer(phrases) as server:
        options = ["--paper", "--spotlight", server.url]
        command(*arguments(dumps.write(folder / "dumps"), folder, *options))
    return folder / "corpus"


def test_table_4_slot_for_slot(corpus):
    row = rows_by_title(corpus)["Čizma"]
    assert Manifest.load(corpus).q == 3
    assert [(t["subject_token"], t["predicate"], t["type"]) for t in row["triples"]] == [
        ("<item>", DBO + "country", DBO + "Country"),
        ("<item>", DBO + "isPartOf", DBO + "Settlement"),
        ("<item>", DBO + "timeZone", None),
        ("<item>", DBO + "type", None),
        ("<item>", DBO + "utcOffset", None),
    ]
    tokens = [DBR + BOSNIA, DBO + "Settlement", DBR + ZONE, DBR + "Village", "0"]
    assert [t["object_token"] for t in row["triples"]] == tokens
    assert row["slots"] == [
        *FORMS[BOSNIA],
        *["Kiseljak", None, None],
        *FORMS[ZONE],
        *FORMS["Village"],
        *["0", None, None],
    ]
    assert row["summary"] == SUMMARY
    target = "<item> is a [ext_10] in the {} of [ext_4] , [ext_1] and Herzegovina ."
    assert " ".join(row["target"]) == target.format("municipality")
    pair = f"(dbr:Municipalities_of_{BOSNIA}, municipality)"
    assert " ".join(row["target_with_tuples"]) == target.format(pair)
    assert pair in row["target_with_tuples"]


def test_a_date_becomes_a_month_and_a_year_and_other_numbers_are_masked(corpus):
    row = rows_by_title(corpus)["Ann"]
    predicates = [t["predicate"].removeprefix(DBO) for t in row["triples"]]
    assert predicates[3:] == ["birthDateMonth", "birthDateYear"]  # E_max is 5
    assert " ".join(row["target"]) == "<item> ( born 0 July [ext_13] ) left in <year> ."
    assert row["slots"][12] == "1919"


def test_only_spotlight_finds_the_item(corpus):
    assert "Cid" not in rows_by_title(corpus)
    assert Manifest.load(corpus).dropped == {"item_not_found": 1}


def test_eq_13_on_table_2():
    assert triple_bounds(1, 10.68, 7.87) == (2, 26)
    assert triple_bounds(1, 8.59, 6.33) == (2, 21)


def test_frequent_means_30_times_but_in_a_small_corpus():
    assert [frequent_threshold(n) for n in (10, 2000, 50_000, 735_000)] == [1, 6, 30, 30]
