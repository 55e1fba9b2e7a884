"""The planner and the check, behind a model whose candidates the test dictates."""

import re
from pathlib import Path

import pytest

from model.planning.planner import Planner, count_mentions
from model.planning.usage import Usage
from model.planning.wordings import learn_frames
from model.system import Generation, Word
from model.systems.plain import Plain
from pipeline.english.extract import find_facts
from pipeline.english.facts import describe
from pipeline.format.corpus import table_of_inputs
from pipeline.format.traits import WEBNLG_2017, WIKIPEDIA, Traits
from pipeline.text.phrases import occurrences
from tests.inputs import LEXICON, source

FILM = source("Low Water", "Film", "director Odo Fair; starring Al Roe; country Norway")


class Dictated(Plain):
    words_new_predicates = True

    def can_word(self, fact):
        return True

    def candidates(self, requests, beam, seed, trace):
        return [[dictated(text, request.input) for text in self.texts] for request in requests]


def dictated(text, each):
    """A word that is a slot's form counts as copied from it."""
    copies = {slot.form: (slot.number, slot.triple) for slot in each.filled_slots()}
    words = re.findall(r"\w+|\S", text)
    return Generation.of([Word(w, w, *copies.get(w, ())) for w in words])


def written(each, *texts, traits=WIKIPEDIA, **learnt):
    system = Dictated(Path(), LEXICON, {}, "cpu", traits)
    vars(system).update(learnt, texts=texts)
    return system.generate(table_of_inputs([each]), 1, 0, False)[0]


def test_a_sound_candidate_is_printed():
    text = "Low Water is a Norwegian film directed by Odo Fair and starring Al Roe."
    generation = written(FILM, text)
    assert (generation.text, generation.said, generation.fallbacks) == (text, [1, 2, 3], 0)


def test_values_in_the_wrong_roles_get_their_own_frames():
    swapped = "Low Water is a Norwegian film directed by Al Roe and starring Odo Fair."
    right = "Low Water is a Norwegian film directed by Odo Fair. It stars Al Roe."
    assert written(FILM, swapped).text == right


def test_a_nationality_that_the_model_drops_goes_before_the_noun():
    text = "Low Water is a film directed by Odo Fair and starring Al Roe."
    assert written(FILM, text).text == text.replace("a film", "a Norwegian film")


def test_an_invention_is_never_printed_and_plain_says_the_rest():
    generation = written(FILM, "Low Water is a classic 1999 film directed by Odo Fair in Rome.")
    assert generation.text == "Low Water is a Norwegian film directed by Odo Fair. It stars Al Roe."
    assert (generation.sentences, generation.fallbacks) == (2, 1)


def row(each, text):
    mentions = [
        {"start": at, "end": at + len(form), "entity": term, "triple": number}
        for number, term, form in [(None, each.item, each.label)]
        + [(slot.triple, slot.term, slot.form) for slot in each.filled_slots()]
        for at in occurrences(form, text)
    ]
    stored = table_of_inputs([each]).to_pylist()[0]
    return stored | {"summary": text, "mentions": sorted(mentions, key=lambda m: m["start"])}


@pytest.fixture(scope="module")
def usage():
    pairs = [
        ("food Thai", "Elm offers Thai dishes."),
        ("owner Odo", "Elm belongs to Odo."),
        ("architect Roe", "Elm was designed by Roe."),
        ("familyFriendly 'yes'", "Elm is good for kids."),
        ("familyFriendly 'no'", "Elm is not good for kids."),
    ]
    return Usage.learn([row(source("Elm", None, a), b) for a, b in pairs] * 20, True)


@pytest.mark.parametrize(
    ("facts", "candidate", "passes"),
    [
        ("food Greek", "Ash offers Greek dishes.", True),
        ("food Greek", "Ash belongs to Greek.", False),
        ("food Greek", "Ash offers Greek dishes in Rome.", False),
        ("food Greek", "Ash offers 12 Greek dishes.", False),
        ("food Greek", "Ash offers his Greek dishes.", False),
        ("familyFriendly 'no'", "Ash is not good for kids.", True),
        ("familyFriendly 'no'", "Ash is good for kids.", False),
        ("familyFriendly 'yes'", "Ash is good for kids.", True),
        ("familyFriendly 'yes'", "Ash is not good for kids.", False),
        (":petFriendly 'yes'", "Ash is pet friendly.", True),
        (":petFriendly 'yes'", "Ash is not pet friendly.", False),
        (":supplier Bo", "Ash is supplied by Bo.", True),
        (":supplier Bo", "Ash is in Bo.", False),
    ],
)
def test_a_corpus_s_own_words_are_held_to_their_predicates(usage, facts, candidate, passes):
    generation = written(source("Ash", None, facts), candidate, traits=WEBNLG_2017, usage=usage)
    assert (generation.text == candidate, generation.fallbacks) == (passes, int(not passes))
    assert generation.said == [1]


@pytest.mark.parametrize(
    ("candidate", "passes"),
    [
        ("Ash belongs to Bo and was designed by Cy.", True),
        ("Ash was designed by Cy and belongs to Bo.", True),
        ("Ash belongs to Cy and was designed by Bo.", False),
        ("Ash was designed by Cy and Bo.", False),
        ("Ash was designed by Cy in Bo.", False),
        ("Ash belongs to Bo, which was designed by Cy.", False),
        ("Ash belongs to Bo and was designed by Cy and Cy.", False),
    ],
)
def test_a_value_keeps_its_role(usage, candidate, passes):
    hall = source("Ash", None, "owner Bo; architect Cy")
    generation = written(hall, candidate, traits=WEBNLG_2017, usage=usage)
    assert (generation.text == candidate) == passes and generation.said == [1, 2]


def test_what_a_long_text_left_out_is_asked_for_again(usage):
    hall = source("Ash", None, "owner Bo; architect Cy")
    texts = "Ash belongs to Bo.", "It was designed by Cy."
    generation = written(hall, *texts, traits=WEBNLG_2017, usage=usage)
    assert (generation.text, generation.fallbacks) == (" ".join(texts), 0)


def test_a_predicate_s_word_does_not_say_a_value_that_texts_often_reword():
    pairs = [("ingredient Shrimp", f"Elm has the ingredient {x}.") for x in ("prawns", "shellfish")]
    pairs += [(f"ingredient {x}", f"Elm has the ingredient {x}.") for x in ("Rice", "Oil", "Salt")]
    learnt = Usage.learn([row(source("Elm", None, a), b) for a, b in pairs] * 20, True)
    dish = source("Ash", None, "ingredient Rice; ingredient Shrimp")
    for said, fallbacks in (("Rice", 1), ("Rice and prawns", 0)):
        text = f"Ash has the ingredient {said}."
        assert written(dish, text, traits=WEBNLG_2017, usage=learnt).fallbacks == fallbacks


def test_a_kind_that_the_text_leaves_out_is_said_first(usage):
    inn = source("Ash", None, ":eatType 'pub'; owner Publius")
    generation = written(inn, "Ash belongs to Publius.", traits=WEBNLG_2017, usage=usage)
    assert (generation.text, generation.said) == ("Ash is a pub. Ash belongs to Publius.", [1, 2])


@pytest.mark.parametrize(("class_", "fallbacks"), [("Person", 1), ("Hotel", 0)])
def test_a_person_is_not_called_it(usage, class_, fallbacks):
    text = f"Ash is a {class_.lower()} that belongs to Bo. It offers Greek dishes."
    each = source("Ash", class_, "owner Bo; food Greek")
    assert written(each, text, traits=WEBNLG_2017, usage=usage).fallbacks == fallbacks


def test_a_text_never_opens_with_a_pronoun(usage):
    hall = source("Ash", None, "owner Bo; architect Cy; food Greek; country Peru")
    assert written(hall, "It belongs to Bo.", traits=WEBNLG_2017, usage=usage).text[:4] == "Ash "


def test_another_language_falls_back_to_the_graph_s_own_labels():
    town = source("Ulm", None, ":Land Deutschland; :fluss Donau")
    assert (
        written(town, traits=Traits(language="de")).text == "Ulm, Land: Deutschland. Fluss: Donau."
    )


@pytest.mark.parametrize("language, facts", [("de", "country Bayern"), ("ru", "anthem Bayern")])
def test_another_language_never_prints_an_english_predicate(language, facts):
    assert (
        written(source("Ulm", None, facts), traits=Traits(language=language)).text == "Ulm: Bayern."
    )


def test_the_planner_follows_the_corpus_s_choice_and_order():
    facts = "owner Odo Fair; architect Al Roe; operator Di Poe; designer Bo Finch; founder Cy Dale"
    description = describe(source("Elm Hall", "Building", facts))
    text = "Elm Hall is operated by Di Poe, was founded by Cy Dale and is owned by Odo Fair."
    planner = Planner(count_mentions([(description, find_facts(text, description))] * 99))
    [plan] = planner.plan(source("Ash Hall", "Building", facts), None)
    assert [fact.relation.name for fact in plan.facts] == ["operator", "founder", "owner"]


def test_a_corpus_teaches_only_the_wordings_that_it_mostly_uses():
    description = describe(source("Elm", "Mill", ":grain Barley; :stream Ashbrook"))
    usual = ("Elm is a mill that grinds Barley daily.", description)
    rare = ("Elm is a mill. It pollutes Ashbrook.", description)
    learnt = learn_frames([usual] * 40 + [rare] * 12)
    assert learnt == {"grain": ["grinds {} daily"]}
    other = source("Ash", "Mill", ":grain Spelt")
    assert (
        written(other, planner=Planner(frames=learnt)).text
        == "Ash is a mill. It grinds Spelt daily."
    )
