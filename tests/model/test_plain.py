import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.english import relations
from pipeline.english.words import indefinite_article
from tests.inputs import plain, source

CASES = {
    "predicates that are verbs": (
        ("Zorin", None, ":treats gout; :contraindicatedWith pregnancy"),
        "Zorin treats gout. It is contraindicated with pregnancy.",
    ),
    "a unit in the label, a flag and a date": (
        ("Zorin", "Drug", ":halfLifeHours 40; :isWithdrawn false; :approved 2019-03-04"),
        "Zorin is a drug. Its half life is 40 hours. It is not withdrawn. "
        "It was approved on 4 March 2019.",
    ),
    "no gender, so no pronoun": (
        ("Ada Vale", "Painter", "birthDate 1971-03-09; birthYear 1971; birthPlace Elm:Town"),
        "Ada Vale is a painter. Vale was born on 9 March 1971 in Elm.",
    ),
    "a gender and a death": (
        ("Ada Vale", "Painter", "gender Female; deathYear 1999; spouse Bo Finch"),
        "Ada Vale was a painter. She died in 1999. She was married to Bo Finch.",
    ),
    "places from small to large": (
        ("Elm, Ohio", "Village", "country United States; isPartOf Ohio; isPartOf Ash County, Ohio"),
        "Elm is a village in Ash County, Ohio, United States.",
    ),
    "places of one level are not nested": (
        ("Piz Elm", "Mountain", "locatedInArea Italy; locatedInArea Switzerland"),
        "Piz Elm is a mountain in Italy and Switzerland.",
    ),
    "DBpedia's units, and one measurement given twice": (
        ("Elm", "Town", "areaTotal 5.6e7; elevation 146.914; elevation 147.0"),
        "Elm is a town. It has an elevation of 146.9 metres and an area of 56 square kilometres.",
    ),
    "another graph's height has no known unit": (
        ("Elm", "Tower", ":elevation 480"),
        "Elm is a tower. It has an elevation of 480.",
    ),
    "one value in two roles": (
        (
            "Low Water",
            "Film",
            "director Odo Fair; writer Odo Fair; starring Al; starring Di",
        ),
        "Low Water is a film. It was written and directed by Odo Fair. It stars Al and Di.",
    ),
    "a value that has its frame's noun": (
        ("Low Water", "VideoGame", "series Tide series"),
        "Low Water is a video game. It is part of the Tide series.",
    ),
    "an event keeps its whole name": (
        ("1965 Elm Grand Prix", "GrandPrix", "location Elm:Town"),
        "The 1965 Elm Grand Prix was a Grand Prix. It took place in Elm.",
    ),
    "a year in a string, and a postcode in a number": (
        ("Elm", None, ":opened '1987'; :zip 54321"),
        "Elm was opened in 1987. Its zip is 54321.",
    ),
    "a state that no longer exists": (
        ("Elm", "Town", "country Germany; country Weimar Republic:HistoricalPeriod"),
        "Elm is a town in Germany. It has been in the Weimar Republic.",
    ),
    "a company's director did not direct it": (
        ("Nordwind", "Company", ":director Odo Fair"),
        "Nordwind is a company. Its director is Odo Fair.",
    ),
    "an employee does not play for a team": (
        ("Ada Vale", "Employee", ":team Payments"),
        "Ada Vale is an employee. Vale's team is Payments.",
    ),
    "a plural name": (
        ("Elm Tigers", "HockeyTeam", "league Northern Hockey League"),
        "The Elm Tigers are a hockey team. The team plays in the Northern Hockey League.",
    ),
    "only a noun of the right sort replaces the class": (
        ("Elm High", "School", "type Mixed-sex education; type Public school"),
        "Elm High is a public school. Its type is mixed-sex education.",
    ),
    "a match": (
        ("2001 Elm Cup Final", "FootballMatch", "date 2001-05-04; location Elm:City"),
        "The 2001 Elm Cup Final was a football match. It took place in Elm on 4 May 2001.",
    ),
    "a town is not in a state that is gone": (
        ("Kiel", "City", "country Kingdom of Prussia; country Germany"),
        "Kiel is a city in Germany. It has been in the Kingdom of Prussia.",
    ),
    "a place of death makes the past tense": (
        ("Ada Vale", "Painter", "deathPlace Elm"),
        "Ada Vale was a painter. Vale died in Elm.",
    ),
    "a town is not put in another state": (
        ("WKYX", "RadioStation", "city Paducah, Kentucky; state Illinois"),
        "WKYX is a radio station in Paducah, Kentucky, and in Illinois.",
    ),
    "nothing has happened on a date to come": (
        ("Elm Expo", "Event", "date 2999-05-04; location Elm:City"),
        "The Elm Expo is an event. It takes place in Elm. Its date is 4 May 2999.",
    ),
    "verbs in the past, and flags that are verbs": (
        ("Nordwind", "Company", ":acquired Initech; :requiresLogin false; :lang 'no'"),
        'Nordwind is a company. It acquired Initech. It does not require login. Its lang is "no".',
    ),
    "an activity is no noun for a person": (
        ("Ada Vale", "Painter", "occupation Entertainment"),
        "Ada Vale is a painter. Vale's occupation is entertainment.",
    ),
    "a son is not his father": (
        ("Ada Vale", "Painter", "child Jo Roe; child Jo Roe, Jr."),
        "Ada Vale is a painter. Vale's children are Jo Roe and Jo Roe, Jr.",
    ),
    "a model that is no person": (
        ("Bert Large", "LanguageModel", "developer Nordwind"),
        "Bert Large is a language model. It was developed by Nordwind.",
    ),
    "a career that has ended": (
        ("Al Roe", "BaseballPlayer", "activeYearsEndYear 2002"),
        "Al Roe is a former baseball player. Roe was active until 2002.",
    ),
    "several leagues came one after another": (
        ("Elm FC", "SoccerClub", "league Elm League; league Ash League; ground Elm Park"),
        "Elm FC is a football club. It plays at Elm Park and has played in the Elm League and "
        "the Ash League.",
    ),
    "a country whose class is no place's": (
        ("Pete Roe", "Person", ":nationality New Zealand:CommonwealthRealm"),
        "Pete Roe is from New Zealand.",
    ),
    "a job title": (
        ("Ida Holm", "Person", ":jobTitle 'Marine biologist'"),
        "Ida Holm is a marine biologist.",
    ),
    "a year as a string, a permission and a count": (
        ("Elm", "Hotel", ":foundingDate '2007'; :petsAllowed false; :numRooms 1200"),
        "Elm is a hotel. It was founded in 2007. It does not allow pets. It has 1,200 rooms.",
    ),
    "an end that is still to come": (
        ("Elm", "Event", ":startDate 2020-01-02; :endDate 2931-01-05"),
        "Elm is an event. It started on 2 January 2020. Its end date is 5 January 2931.",
    ),
    "page metadata": (
        ("Elm", "Fern", "thumbnail Elm.jpg; wikiPageID 77; wikiPageWikiLink Ash; abstract 'Hi'"),
        "Elm is a fern.",
    ),
    "an incoming triple keeps its direction": (
        ("Elm", "Village", "^birthPlace Ada Vale:Person"),
        "Elm is a village. Ada Vale was born in Elm.",
    ),
}


@pytest.mark.parametrize(("given_", "text"), CASES.values(), ids=CASES)
def test_it_says(given_, text):
    assert plain(source(*given_)).text == text


def test_facts_sets_how_many_are_said():
    cast = "; ".join(f"starring Actor {letter}x" for letter in "ABCDEFGHIJ")
    film = source("Low Water", "Film", f"wikiPageID 7; :isanCode 'X1'; director Odo Fair; {cast}")
    assert plain(film, 1).text == "Low Water is a film. It was directed by Odo Fair."
    assert plain(film, 3).said == [3, 4, 5]
    assert plain(film).said == [3, 4, 5, 6, 7]
    assert plain(film, "all").said == list(range(2, 14))


def test_hundreds_of_triples_make_a_short_text():
    links = "; ".join(f":link{'abcdefghij'[n % 10]} Thing {n}x" for n in range(600))
    generation = plain(source("Elm", "Town", f"{links}; country Norway"))
    assert generation.text.startswith("Elm is a town in Norway.")
    assert len(generation.text.split()) < 100


def test_words_link_to_their_triples():
    words = plain(source("Elm", "Town", "populationTotal 1530; country Norway")).words
    assert [(w.text, w.triple, w.slot) for w in words if w.slot] == [
        ("Norway", 2, 3),
        ("1,530", 1, 1),
    ]


@pytest.mark.parametrize(
    ("phrase", "article"),
    [
        *[(each, "a") for each in ("university", "European", "Ukrainian", "1980 film", "US bank")],
        *[(each, "an") for each in ("uninhabited isle", "NCAA team", "1812 poem", "8th", "hour")],
    ],
)
def test_a_or_an(phrase, article):
    assert indefinite_article(phrase) == article


LABELS = sorted(label.title().replace(" ", "") for label in relations._lexicon()[0])
VALUES = ["Elm", "Norway", "Ash, Ohio", "Elm Arena", "1999", "12.5", "2001-02-03", "true", "'a b'"]
PREDICATES = st.sampled_from(LABELS) | st.from_regex(
    r":[a-z]{2,6}(Of|By|In|[A-Z][a-z]{2,5})?", fullmatch=True
)


@given(
    st.sampled_from([None, "Person", "Film", "City", "Band", "Ship", "Event", "Gadget"]),
    st.lists(st.tuples(PREDICATES, st.sampled_from(VALUES)), min_size=1, max_size=12),
)
def test_any_input_gives_whole_sentences_that_hold_what_they_claim_to_say(class_, facts):
    each = source("Quill", class_, "; ".join(map(" ".join, facts)))
    generation = plain(each, "all")
    assert not re.search(r"[{}_*|]|  | [,.]|,,", generation.text)
    assert generation.text.endswith(".") or not generation.said
    for number in generation.said:
        value = facts[number - 1][1]
        shown = {"2001-02-03": "2001", "1999": "999", "true": "", "Norway": "Norw"}.get(
            value, value
        )
        assert shown.strip("'").lower() in generation.text.lower()
