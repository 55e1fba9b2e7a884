import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.format import literals
from pipeline.format.slots import Entity, Lexicon, Slotter, Triple, bound
from pipeline.names import DBO, DBR, XSD


def slots_of(term, datatype=None, entity=None, predicate="p", **lexicon):
    slotter = Slotter(Lexicon(q=3, e_max=9, **lexicon), {term: entity})
    triple = Triple("item", predicate, term, datatype and XSD + datatype)
    return slotter.fill("item", [triple])[1]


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
        (DBR + "Moist_(Canadian_band)", None, ["Moist", None, None]),
        (DBR + "Ann_Roe__1", None, [None] * 3),
        ("http://www.example.org/", None, [None] * 3),
    ],
)
def test_default_slots(term, datatype, slots):
    assert slots_of(term, datatype) == slots


@pytest.mark.parametrize(
    ("predicate", "term", "datatype", "first"),
    [
        (DBO + "foundingYear", "1648", "int", "1648"),
        (DBO + "yearOfConstruction", "1648", "nonNegativeInteger", "1648"),
        ("http://example.org/date_of_birth", "1648.0", "decimal", "1648"),
        ("http://example.org/founded", "-509", "unsignedShort", "509 BC"),
        (DBO + "passengersPerYear", "1648", "integer", "1,648"),
        (DBO + "numberBuilt", "1648", "integer", "1,648"),
        (DBO + "candidate", "1648", "integer", "1,648"),
        ("p", "1969-11-04-08:00", "date", "4 November 1969"),
        ("p", "1969-11-08:00", "gYearMonth", "November 1969"),
        ("p", "1969-08:00", "gYear", "1969"),
        ("p", "--11-04Z", "gMonthDay", "4 November"),
        ("p", "1969-11-04T23:10:00-08:00", "string", "4 November 1969"),
        ("p", "1969-01-01", "date", "1 January 1969"),
        ("p", "1969-01-01T00:00:00Z", "dateTime", "1 January 1969"),
        ("http://www.wikidata.org/prop/direct/P569", "1969-01-01T00:00:00Z", "dateTime", "1969"),
        ("http://www.wikidata.org/prop/P569", "1969-05-01T00:00:00Z", "dateTime", "May 1969"),
        ("p", ",", "string", None),
        ("p", " – ", "string", None),
        ("p", "1", "boolean", None),
    ],
)
def test_a_literal_is_written_as_people_write_it(predicate, term, datatype, first):
    assert slots_of(term, datatype, predicate=predicate)[0] == first


def test_a_predicate_is_read_by_its_label_and_the_stored_triple_has_the_exact_datatype():
    slotter = Slotter(Lexicon(q=1, e_max=9), {"p571": Entity("inception")})
    triples, slots = slotter.fill("item", [Triple("item", "p571", "1648", XSD + "int")])
    assert (triples[0].datatype, slots) == (XSD + "gYear", ["1648"])


@pytest.mark.parametrize(("prefix", "datatype"), [(DBR, None), ("", "string")])
def test_only_a_common_noun_gets_a_slot_in_lower_case(prefix, datatype):
    assert slots_of(prefix + "Farrier", datatype, predicate=DBO + "occupation")[1] == "farrier"
    assert slots_of(prefix + "Tarnwick", datatype, predicate=DBO + "birthPlace")[1] is None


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
