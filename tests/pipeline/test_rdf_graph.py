import io
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.names import DBO, DBR, PREFIXES, title
from pipeline.sources.rdf import reader
from pipeline.sources.rdf.graph import Graph, Reason
from pipeline.sources.rdf.statement import Statement
from pipeline.sources.rdf.store import Batch, Store
from pipeline.sources.rdf.vocabulary import DC, SKOS, WD, WDT, name_in

EX = "http://a.test/"
MORE = {"ex:": EX, "s:": "https://schema.org/", "skos:": SKOS, "wd:": WD, "wdt:": WDT, "dc:": DC}
HEAD = "".join(f"@prefix {prefix} <{iri}> .\n" for prefix, iri in (PREFIXES | MORE).items())


def graph_of(text, **options):
    return Graph(Store.of(reader.read(io.StringIO(HEAD + text))), **options)


def facts(text, **options):
    """Those of ex:x1, in words."""
    graph = graph_of(text, **options)
    return [
        (graph.term_label(p) or title(p), o if datatype else graph.name(o))
        for _, p, o, datatype in graph.facts(EX + "x1").triples
    ]


@pytest.mark.parametrize(
    ("labels", "language", "name"),
    [
        ('rdfs:label "Wien"@de, "Vienna"@en-GB, "W"', "en", "Vienna"),
        ('rdfs:label "Vienna"@en, "Wien"@de-AT', "de", "Wien"),
        ('rdfs:label "Vienne"@fr ; s:name "Vienna"@en', "en", "Vienna"),
        ('foaf:name "V." ; skos:prefLabel " Vienna\\n City "', "en", "Vienna City"),
        ('rdfs:label "Вена"@ru, "Vienna"@en', "de", "Vienna"),
        ('ex:called "Vienna" . ex:called owl:equivalentProperty rdfs:label', "en", "Vienna"),
        ('rdfs:label ""', "en", None),
    ],
)
def test_a_label_is_chosen_by_language_and_then_by_predicate(labels, language, name):
    assert graph_of(f"ex:x1 {labels} .", language=language).name(EX + "x1") == name


def test_an_iri_gives_a_name_only_if_it_spells_one():
    words = {"New_Town": "New Town", "red": "red", "Apollo_11": "Apollo 11", "McCoy": "McCoy"}
    words |= {"दिल्ली": "दिल्ली", "Zoe\u0308": "Zoë"}
    words |= {"AdaLovelace": "Ada Lovelace", "ns#S%C3%A3o_Paulo": "São Paulo"}
    assert {local: name_in(EX + local) for local in words} == words
    codes = ["Q42", "org-001", "team-7", "12345", "about/", "a.html", "find?q=x", "card#me", ""]
    assert [name_in(EX + code) for code in codes] == [None] * len(codes)
    assert [name_in(iri) for iri in ("https://a.test", DBR + "A__1", "_:name")] == [None] * 3


@pytest.mark.parametrize(
    ("classes", "best"),
    [
        ("dbo:Agent, owl:Thing, foaf:Person, dbo:Person, wd:Q5", DBO + "Person"),
        ("dbo:Animal, dbo:Bird, dbo:Eukaryote, <http://dbpedia.org/class/yago/Owls>", DBO + "Bird"),
        ("ex:Race, ex:BoatRace", EX + "BoatRace"),
        ("ex:Vessel, ex:Yawl . ex:Yawl rdfs:subClassOf [ rdfs:subClassOf ex:Vessel ]", EX + "Yawl"),
        ("ex:Aa, ex:Bb . ex:Aa rdfs:subClassOf ex:Bb . ex:Bb rdfs:subClassOf ex:Aa", EX + "Aa"),
        ('owl:Thing ; wdt:P31 wd:Q7, wd:Q8 . wd:Q8 rdfs:label "lake"', WD + "Q8"),
        ("owl:NamedIndividual", None),
    ],
)
def test_the_most_informative_class_is_chosen(classes, best):
    assert graph_of(f"ex:x1 a {classes} .").entity(EX + "x1").type == best


def test_predicates_are_read_by_their_labels_and_equivalents():
    text = """ex:x1 wdt:P119 dbr:Kelby ; ex:r7 dbr:Ann ; wdt:P2 1 ; wdt:P19 dbr:Oldby .
        wd:P119 rdfs:label "place of burial"@en .
        ex:r8 owl:equivalentProperty ex:r7, dbo:owner ."""
    assert facts(text) == [
        ("place of burial", "Kelby"),
        ("owner", "Ann"),
        ("place of birth", "Oldby"),
    ]


def test_a_known_predicate_is_recognised_by_its_label_or_local_name():
    known = {DBO + "familyFriendly", DBO + "eatType"}
    text = 'ex:x1 ex:family_friendly "no" ; ex:r1 "pub" . ex:r1 rdfs:label "Eat type" .'
    assert {t.predicate for t in graph_of(text, known=known).facts(EX + "x1").triples} == known


def test_nameless_nodes_are_read_through():
    text = """ex:x1 s:address ex:a1 ; s:weight [ s:value 1450 ; s:unitCode "GRM" ] ;
        s:author ( dbr:Ann [ s:name "Bo" ] ) ; s:geo [ s:latitude 5.5 ] ;
        s:member [ a s:Role ; s:member dbr:Cy ] ; ex:loop _:a . _:a ex:loop _:a .
        ex:a1 s:addressCountry dbr:Veloria ; s:addressLocality "Kelby" ."""
    assert facts(text) == [
        ("address", "Kelby, Veloria"),
        ("weight", "1,450 g"),
        ("author", "Ann"),
        ("author", "Bo"),
        ("geo latitude", "5.5"),
        ("member", "Cy"),
    ]


def test_each_statement_is_a_fact_or_has_a_reason():
    text = """ex:x1 a dbo:Place, dbo:Village ; rdfs:label "Kelby", "Kelbi"@de ; foaf:name "K" ;
        dc:description "Velorian village"@en, "Velorian village", "Velorian hamlet"@en-GB ;
        rdfs:comment "Kelby is a village." ;
        s:url ex:home ; ex:mayor ex:p1 ; wdt:P1 3 ; ex:motto " " ."""
    assert facts(text) == [("description", "Velorian village")]
    assert {reason for _, reason in graph_of(text).facts(EX + "x1").unused} == set(Reason) - {
        Reason.DETAIL
    }


def test_classes_properties_and_ontologies_are_not_individuals():
    graph = graph_of("""ex:x1 a ex:Kind ; ex:p 1 . ex:Kind ex:p 2 . ex:p ex:p 3 .
        ex:o a owl:Ontology . <http://a.test/wiki/Page> s:about wd:Q1 .
        ex:q a owl:ObjectProperty . ex:Sub rdfs:subClassOf ex:Kind . wd:P5 ex:p 4 .""")
    assert list(filter(graph.is_individual, graph.store.subjects())) == [EX + "x1"]


@given(st.lists(st.lists(st.tuples(*[st.sampled_from("abcd")] * 3), max_size=6), max_size=4))
def test_a_store_keeps_the_files_order_whatever_the_batches(batches):
    store = Store(incoming=True)
    for batch in batches:
        store.add(Batch.of([Statement(*each) for each in batch], True))
    store.finish()
    statements = list(dict.fromkeys(Statement(*each) for batch in batches for each in batch))
    assert list(store.subjects()) == list(dict.fromkeys(s.subject for s in statements))
    assert store.about("a") == [s for s in statements if s.subject == "a"]
    assert store.pointing_at("a") == [s for s in statements if s.object == "a"]


def test_a_store_in_a_file_can_be_sent_to_another_process(tmp_path):
    store = pickle.loads(pickle.dumps(Store.of([Statement("a", "p", "b")], tmp_path / "store")))
    assert store.about("a") == [Statement("a", "p", "b")] and store.terms.predicates == {"p"}
