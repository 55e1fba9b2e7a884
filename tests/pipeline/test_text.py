import bz2

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.format.tokens import ITEM, YEAR, detokenise, slot_of, tuple_of, tuple_token
from pipeline.text import words
from pipeline.text.sentences import first_two


def tokenise(text):
    return words.tokenise(pa.array([text]))[0].as_py()


@pytest.mark.parametrize(
    "summary",
    [
        "Roe was born c. 1950 in St. Louis. He wore No. 42 for Roe Bros. in the U.S. Army.",
        "J. R. Roe Jr. is a poet. He met Lt. Col. A. Doe.",
        "Roe F.C. is a club in Washington, D.C. It plays at home.",
        "Roe lies by the airport.A bus stops there.",
        'It is called "Roe." Nobody knows why.',
        "Run! Hide! Now! is a single. Roe wrote it for Oh! Calcutta in 1969.",
        "Roe Tower rises to 31 m. It was rebuilt after World War I.",
        "Roe Tower grows by 3 mm. Visitors may climb it.",
        "Roe lies 3 m. NW of Rho at 120\xa0m. Farms surround it.",
        "Roe lies in Hawai ' i. It is a town.",
        "Roe (a park. It closed) is a place. It is small.",
    ],
)
def test_an_abstract_is_cut_after_two_sentences(summary):
    assert first_two(f" {summary} The third is left out. So is this.") == summary
    assert first_two(summary) == summary


def test_no_sentence_ends_inside_the_title():
    summary = "Stop! In the Barn is a film. It won."
    assert first_two(f"{summary} It is long.", title="Stop! In the Barn (film)") == summary


@pytest.mark.parametrize(
    "abstract",
    [
        "Roe\x07 is a\u200b river. It\nfloods.",
        "For a poet who was here, see Ann Roe. For others see Rho. Roe is a river. It floods.",
        "Roe is a river. It floods. \n* Upper Roe \n* Lower Roe",
        '"For the town, see Roe, Ohio." Roe is a river. It floods. It is long.',
        '"Not to be confused with Rho" Roe is a river. It floods.',
        "This article is about the river. For other uses, see Rho.Roe is a river. It floods.",
        '"Roe" redirects here. {{Infobox river|name={{lang|Roe}}}} Roe is a river. It floods.',
        "Roe () is a [[stream|river]].[1] It floods.<ref>A. B. Doe</ref>[[File:Roe.jpg|thumb|Roe]]",
        "Roe [a] ( (listen)) is a river. It floods. Coordinates: 51°45′N 1°15′W / 51.75°N 1.25°W",
    ],
)
def test_markup_does_not_reach_the_summary(abstract):
    assert first_two(abstract) == "Roe is a river. It floods."


def test_the_words_that_lead_up_to_a_list_go_with_it():
    assert first_two("Roe is a river. Its arms are: \n* Upper \n* Lower") == "Roe is a river."


@pytest.mark.parametrize(
    "text",
    [
        "For All We See is a song. It charted.",
        "For Ever is a film in which two friends see the sea. It won.",
        "Benzo[a]pyrene is a compound. See No Evil is not.",
        "printf() is a function. It shows a < b.",
        "Roe (Persian: می\u200cروم) is a poem. It is not to be confused with Rho.",
    ],
)
def test_prose_that_looks_like_markup_stays(text):
    assert first_two(text) == text


@given(st.text(' .!?"aA1é😀', max_size=40))
def test_a_summary_of_plain_prose_is_its_start(abstract):
    assert abstract.strip().startswith(first_two(abstract))


@given(st.lists(st.sampled_from([ITEM, YEAR, "[ext_1]", "<rare>", "(dbr:A, a)", *" a.-'1"])))
def test_text_never_becomes_a_special_token_and_nothing_is_lost(pieces):
    text = "".join(pieces)
    tokens = tokenise(text)
    assert "".join(tokens) == text.replace(" ", "")
    assert not [t for t in tokens if t in (ITEM, YEAR, "<rare>") or slot_of(t) or tuple_of(t)]


def test_the_shortcut_for_plain_words_agrees_with_spacy(real_data):
    text = bz2.decompress((real_data / "dbpedia-excerpts/long_abstracts_en.ttl.bz2").read_bytes())
    runs = set(text.decode().replace('\\"', '"').split())
    differing = {run for run in runs if tokenise(run) != [t.text for t in words.tokenizer()(run)]}
    assert differing <= {"cannot"}


@pytest.mark.parametrize(
    "text",
    [
        'Ann "Annie" Roe (10 July 1919 – 2 May 2001) was a singer/actor, and Roe\'s friend.',
        "The well-known 1990–91 season cost $1,530 (5%); it didn't end.",
    ],
)
def test_detokenising_gives_ordinary_text_back(text):
    assert detokenise(tokenise(text)) == text


def test_detokenising_drops_the_debris_of_pronunciations():
    assert detokenise(tokenise("Roe () or Doe (; born 1942)")) == "Roe or Doe (born 1942)"


def test_a_tuple_reads_back_whatever_commas_it_holds():
    pair = "http://dbpedia.org/resource/Lima,_Ohio", "Lima, Ohio"
    assert tuple_of(tuple_token(*pair)) == pair
