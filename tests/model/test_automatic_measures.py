import pytest

from model.inputs.evidence import Evidence, Wording
from model.metrics.faithfulness import blemishes, grounding
from model.metrics.faithfulness.slot_ranks import count_slot_ranks
from pipeline.format.input import Input
from pipeline.format.slots import Lexicon, Slotter, Triple
from pipeline.names import DBO, DBR, XSD

ITEM = DBR + "Lima_Airport_(Norvia)"
LEXICON = Lexicon(q=2, e_max=9, forms={DBR + "Norvia": ["Norvia", "Norvian"]})
TRIPLES = [
    Triple(ITEM, DBO + "country", DBR + "Norvia"),
    Triple(ITEM, DBO + "city", DBR + "Lima,_Östmark"),
    Triple(ITEM, DBO + "opened", "1950-05-12", XSD + "date"),
    Triple(ITEM, DBO + "runwayLength", "1530.0", XSD + "double"),
    Triple(DBR + "A.B._Walla_Walla", DBO + "hub", ITEM),
]


@pytest.fixture(scope="module")
def evidence():
    triples, slots = Slotter(LEXICON, {}).fill(ITEM, TRIPLES)
    row = {"item": ITEM, "label": "Lima Airport (Norvia)", "type": DBO + "Airport"}
    row |= {"triples": [t._asdict() for t in triples], "slots": slots, "category": None}
    return Evidence.of(Input.of(row), LEXICON)


@pytest.mark.parametrize(
    ("text", "expressed"),
    [
        ("", 0),
        ("Lima Airport is an airport.", 0),
        ("Lima Airport is in Lima.", 1),
        ("It is a Norvian airport in lima , ostmark .", 2),
        ("Norvianism began in Limassol, 15,300 years ago, or 153.0.", 0),
        ("It opened on May 12th, 1950 and is 1,530 m long.", 2),
        ("it is 1530 . 0 m long", 1),
        ("It is the hub of AB Walla-Walla.", 1),
    ],
)
def test_triples_expressed(evidence, text, expressed):
    named = evidence.named_in(Wording(text))
    assert grounding.count_expressed(named, evidence) == (expressed, 5)


def test_an_entity_may_be_missing_but_not_a_literal(evidence):
    whole = "Lima Airport in Lima, Norvia, serves A.B. Walla Walla."
    for text, missing in [(whole, 0), (whole.replace("Lima Airport", "It"), 1), (whole[:-9], 1)]:
        named = evidence.named_in(Wording(text))
        assert grounding.count_missing(named, evidence) == (missing, 1)


@pytest.mark.parametrize(
    ("text", "counts"),
    [
        ("Lima Airport is a Norvian airport. It opened on 12 May 1950.", (0, 5)),
        ("Lima Airport is a Peruvian airport. Built in 1951, it is 1,530 m long.", (2, 4)),
        ("The airport lies near New Lima and St. Olav.", (2, 2)),
        ("It serves AB Walla Walla.", (0, 1)),
        ("It is an airport.", (0, 0)),
    ],
)
def test_unsupported_names_and_numbers(evidence, text, counts):
    assert grounding.count_unsupported(Wording(text), evidence) == counts


@pytest.mark.parametrize(
    "leftover", ["<rare>", "<year>", "<birthPlace>", "<a dbo:Village>", "dbo:City", "[ext_3]", "0"]
)
def test_a_placeholder_is_found(evidence, leftover):
    assert blemishes.count_placeholder(Wording(f"It lies in {leftover}."), evidence) == (1, 1)


def test_ordinary_text_has_no_placeholder(evidence):
    text = Wording("It won 2–0 by 0.5 points, or 10, since a < b > c; see the owl: a bird.")
    assert blemishes.count_placeholder(text, evidence) == (0, 1)


@pytest.mark.parametrize(
    ("text", "repeats"),
    [
        ("It is a singer and singer.", 1),
        ("It plays hard rock, hard rock and pop.", 1),
        ("It was built in Lima by many, and it was built in 1950.", 1),
        ("A.B. Walla Walla flies there. A.B. Walla Walla is small, and won 2–2.", 0),
    ],
)
def test_repetition(evidence, text, repeats):
    assert blemishes.count_repetition(Wording(text), evidence) == (repeats, 1)


def test_slot_ranks_take_the_longest_form_and_no_literal(evidence):
    text = "A Norvian field of 1,530 m in Lima, Östmark, Norvia, near Lima and Limassol."
    assert count_slot_ranks(text, evidence, 2) == [2, 2]
