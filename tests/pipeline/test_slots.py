import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.format import literals
from pipeline.format.slots import Entity, Lexicon, Slotter, Triple, bound
from pipeline.names import DBO, DBR, XSD


def slots_of(term, datatype=None, entity=None, **lexicon):
    slotter = Slotter(Lexicon(q=3, e_max=9, **lexicon), {term: entity})
    return slotter.fill("item", [Triple("item", "p", term, datatype and XSD + datatype)])[1]


@pytest.mark.parametrize(
    ("term", "datatype", "slots"),
    [
        ("1919-07-10", "date", ["10 July 1919", "July 10, 1919", "1919"]),
        ("1919-07", "gYearMonth", ["July 1919", "1919", None]),
        ("1950-0-0", "date", ["1950", None, None]),
        ("1950-5-0", "date", ["May 1950", "1950", None]),
        ("1971-1-1", "date", ["1971", None, None]),
        ("1852-01-01T00:00:00+02:00", "date", ["1852", None, None]),
        ("-0044", "gYear", ["44 BC", None, None]),
        ("1530", "integer", ["1,530", "1530", None]),
        ("1.1421E10", "double", ["11,421,000,000", "11421000000", "11.421 billion"]),
        ("00501", "string", ["00501", None, None]),
        ("Crest.PNG", "string", [None] * 3),
        ("word " * 80, "string", [None] * 3),
        (DBR + "Lima,_Ohio", None, ["Lima, Ohio", "Lima", None]),
        (DBR + "Moist_(Canadian_band)", None, ["Moist", "moist", None]),
        (DBR + "Ann_Roe__1", None, [None] * 3),
        ("http://www.example.org/", None, [None] * 3),
    ],
)
def test_default_slots(term, datatype, slots):
    assert slots_of(term, datatype) == slots


def test_a_predicates_usual_style_comes_first():
    assert slots_of("1919-07-10", "date", styles={"p": ["year"]})[0] == "1919"


def test_a_frequent_entity_fills_spare_slots_from_its_label_but_not_in_the_paper():
    given = {"forms": {DBR + "Peru": ["Peruvian"]}, "entity": Entity("Peru", DBO + "Country")}
    assert slots_of(DBR + "Peru", **given) == ["Peruvian", "Peru", None]
    assert slots_of(DBR + "Peru", paper=True, **given) == ["Peruvian", None, None]


@given(st.text("0123456789-+.eE:TZ (a)", max_size=12), st.sampled_from(["date", "gYear", "double"]))
def test_any_literal_can_be_read(text, datatype):
    value = literals.read(text, XSD + datatype)
    assert value.token
    assert all(value.forms.values())


def test_an_oversized_set_loses_duplicates_first_then_what_is_not_mentioned():
    triples = [Triple("item", f"p{n}", term) for n, term in enumerate("aabcd")]
    assert [t.predicate for t in bound("item", triples, 3)] == ["p0", "p2", "p3"]
    assert [t.predicate for t in bound("item", triples, 3, {"a", "d"})] == ["p0", "p2", "p4"]


nodes = st.sampled_from([DBR + name for name in ("Item", "A", "B", "C", "D", "E")])


@given(st.lists(st.builds(Triple, nodes, st.just("p"), nodes, st.none()), max_size=7))
def test_every_node_of_any_graph_can_be_pointed_at(triples):
    inputs, slots = Slotter(Lexicon(q=2, e_max=7), {}).fill(DBR + "Item", triples)
    assert len(slots) == 2 * len(triples)
    offered = {inputs[n // 2].term(n % 2): form for n, form in enumerate(slots) if form}
    assert set(offered) == {n for t in triples for n in (t.subject, t.object)} - {DBR + "Item"}
    assert all(iri == DBR + form.upper() for iri, form in offered.items())
