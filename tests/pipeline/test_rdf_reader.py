import bz2
import gzip
import io
import json
import lzma

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.errors import TriplepointError
from pipeline.format.slots import Triple
from pipeline.names import DBO, DBR, RDF, XSD
from pipeline.sources.rdf import documents, lines, reader
from pipeline.sources.rdf.statement import DEEPEST
from pipeline.sources.rdf.vocabulary import EXTERNAL_ID, WD, WDT

PREFIXES = f"@prefix dbo: <{DBO}> .\n@prefix dbr: <{DBR}> .\n@prefix xsd: <{XSD}> .\n"
TURTLE = (
    PREFIXES
    + """dbr:Zoë dbo:spouse <http://dbpedia.org/resource/A_%28b%29_%22C%22> ;
    dbo:height "1.50E0"^^xsd:double ;
    dbo:birthDate "1971-3-9"^^xsd:date ;
    dbo:alias "Zo"@en-GB ;
    dbo:code "007" .
"""
)
EXPECTED = [
    Triple(DBR + "Zoë", DBO + "spouse", DBR + "A_(b)_%22C%22"),
    Triple(DBR + "Zoë", DBO + "height", "1.50E0", XSD + "double"),
    Triple(DBR + "Zoë", DBO + "birthDate", "1971-3-9", XSD + "date"),
    Triple(DBR + "Zoë", DBO + "alias", "Zo", RDF + "langString"),
    Triple(DBR + "Zoë", DBO + "code", "007", XSD + "string"),
]
JSON_LD = {
    "@context": {"@vocab": DBO},
    "@id": DBR + "Zo%C3%AB",
    "spouse": {"@id": DBR + "A_(b)_%22C%22"},
    "height": {"@value": "1.50E0", "@type": XSD + "double"},
    "birthDate": {"@value": "1971-3-9", "@type": XSD + "date"},
    "alias": {"@value": "Zo", "@language": "en"},
    "code": "007",
}


def xml(body, entities=""):
    return (
        f'<!DOCTYPE rdf:RDF [<!ENTITY xsd "{XSD}">{entities}]>\n'
        f'<rdf:RDF xmlns:rdf="{RDF}" xmlns="{DBO}">\n'
        f'<rdf:Description rdf:about="{DBR}Zoë">\n{body}\n</rdf:Description></rdf:RDF>'
    )


FILES = {
    "a.ttl": TURTLE,
    "a.NT": f"""<{DBR}Zo\\u00EB> <{DBO}spouse> <{DBR}A_(b)_%22C%22> .
        <{DBR}Zoë> <{DBO}height> "1.50E0"^^<{XSD}double> .
        <{DBR}Zoë> <{DBO}birthDate> "1971-3-9"^^<{XSD}date>.
        <{DBR}Zoë> <{DBO}alias> "Zo"@en .
        <{DBR}Zoë> <{DBO}code> "007" . # no final newline""",
    "a.trig": PREFIXES + "<urn:graph> {\n" + TURTLE.removeprefix(PREFIXES) + "}",
    "a.jsonld": json.dumps(JSON_LD, indent=1),
    "named-graph.json": json.dumps({"@id": "urn:graph", "@graph": [JSON_LD]}),
    "a.rdf": xml(
        f"""<spouse rdf:resource="{DBR}A_(b)_%22C%22"/>
        <height rdf:datatype="&xsd;double">1.50E0</height>
        <birthDate rdf:datatype="&xsd;date">1971-3-9</birthDate>
        <alias xml:lang="en">Zo</alias><code>007</code>"""
    ),
}


FILES["a.nq"] = FILES["a.NT"].replace(".\n", " <urn:graph> .\n")


def triples(source, *options):
    return [Triple(*statement[:4]) for statement in reader.read(source, *options)]


def read(text, *options):
    return triples(io.StringIO(text), *options)


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_each_syntax_gives_the_triples_as_written(tmp_path, name, encoding, newline):
    (tmp_path / name).write_text(FILES[name], encoding, newline=newline)
    assert triples(tmp_path / name) == EXPECTED


@pytest.mark.parametrize(("suffix", "module"), [(".gz", gzip), (".bz2", bz2), (".XZ", lzma)])
def test_a_compressed_file_is_read_whole_or_refused(tmp_path, suffix, module):
    path, data = tmp_path / f"a.rdf{suffix}", module.compress(FILES["a.rdf"].encode())
    path.write_bytes(data)
    assert triples(path) == EXPECTED
    path.write_bytes(data[:-9])
    with pytest.raises(TriplepointError, match="damaged or cut short"):
        triples(path)


@pytest.mark.parametrize("encoding", ["iso-8859-1", "windows-1252", "utf-16"])
def test_xml_is_read_in_the_encoding_that_it_declares(encoding):
    text = f'<?xml version="1.0" encoding="{encoding}"?>' + FILES["a.rdf"]
    assert triples(io.BytesIO(text.encode(encoding)), "xml") == EXPECTED


@given(size=st.integers(1, 60), name=st.sampled_from(["a.ttl", "a.nq"]))
def test_blocks_may_end_anywhere(size, name):
    long = 'dbr:A dbo:p """one [\n\n"two" <\n# (three""" .\n' if name == "a.ttl" else ""
    whole = read(FILES[name] + "\n" + long, name[2:])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lines, "BLOCK_BYTES", size)
        assert read(FILES[name] + "\n" + long, name[2:]) == whole
    assert len(whole) == len(EXPECTED) + bool(long)


def test_a_bad_line_of_a_dump_costs_no_other_line():
    bad = [b'<a:a> <a:b> "open .', b"<a:a> <a:b <a:c> .", b'<a:a> <a:b> "\xe9" .', b"<a:a> <a:b> ."]
    data = b"".join(line + b'\n<a:a b> <a:b> "%d" .\n' % n for n, line in enumerate(bad))
    skipped = []
    assert [t.object for t in triples(io.BytesIO(data), "nt", skipped.append)] == list("0123")
    assert [line.partition(":")[0] for line in skipped] == [
        f"the input, line {number}" for number in (1, 3, 5, 7)
    ]


def test_an_iri_with_a_space_is_not_lost():
    document = {"@id": DBR + "A", DBO + "p": {"@id": DBR + "New York"}}
    assert read(json.dumps(document), "json-ld") == [Triple(DBR + "A", DBO + "p", DBR + "New_York")]


def test_the_context_of_schema_org_is_known_without_fetching_it():
    document = {"@context": "https://schema.org", "id": "urn:a", "name": "Ann"}
    expected = Triple("urn:a", "http://schema.org/name", "Ann", XSD + "string")
    assert read(json.dumps(document), "json-ld") == [expected]


def claim(kind, value, rank="normal", datatype="string"):
    value = {"type": kind, "value": value}
    return {
        "rank": rank,
        "mainsnak": {"snaktype": "value", "datatype": datatype, "datavalue": value},
    }


ENTITY = {
    "type": "item",
    "id": "Q1",
    "labels": {"de": {"language": "de", "value": "Aschmoor"}},
    "claims": {
        "P17": [
            claim("wikibase-entityid", {"entity-type": "item", "numeric-id": 2}),
            claim("wikibase-entityid", {"entity-type": "item", "id": "Q3"}, "preferred"),
        ],
        "P571": [
            claim("time", {"time": "+00000001782-01-01T00:00:00Z", "precision": 9}),
            claim("time", {"time": "+1800-01-01T00:00:00Z", "precision": 7}),
            claim("time", {"time": "+1783-05-04T00:00:00Z", "precision": 11}, "deprecated"),
        ],
        "P1082": [claim("quantity", {"amount": "+879", "unit": "1"})],
        "P214": [claim("string", "1234", datatype="external-id")],
    },
}


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(ENTITY, indent=2),
        json.dumps({"entities": {"Q1": ENTITY}}),
        f"[\n{json.dumps(ENTITY)},\n",
        json.dumps([ENTITY]),
    ],
)
def test_wikidatas_json_gives_its_best_claims_at_their_precision(tmp_path, text):
    (tmp_path / "a.json").write_text(text)
    assert [triple[1:] for triple in triples(tmp_path / "a.json")[1:]] == [
        (WDT + "P17", WD + "Q3", None),
        (WDT + "P571", "1782", XSD + "gYear"),
        (WDT + "P571", "_:Q1-P571-1", None),
        (WDT + "P1082", "879", XSD + "decimal"),
        (WDT + "P214", "1234", EXTERNAL_ID),
    ]


def test_blank_nodes_read_the_same_every_time():
    text = PREFIXES + 'dbr:B dbo:p [ dbo:q "\\uD83D\\uDE00" ] . dbr:A dbo:p dbr:C, dbr:B .'
    assert Triple("_:b1", DBO + "q", "😀", XSD + "string") in read(text)
    assert read(text) == read(text)


@pytest.mark.parametrize(
    ("text", "format", "line"),
    [
        (TURTLE + "\n\n\ndbr:A dbo:p dbr:B dbr:C .\n\n", "turtle", 12),
        (TURTLE + "dbr:A nope:p dbr:B .\n" + TURTLE, "turtle", 9),
        (TURTLE + 'dbr:A dbo:p "open .\n' + TURTLE, "turtle", 9),
        (TURTLE + "dbr:A dbo:p dbr:B\n\n", "turtle", 9),
        ('<a:a> <a:b> "c" .\n<a:a> <a:b> .\n<a:a> <a:b> "c" .\n', "nt", 2),
        (TURTLE + "dbr:A dbo:p <a:b .\n<a:c> dbo:p 1 .", "turtle", 9),
        (f'[\n{json.dumps(ENTITY)},\n{{"id": 7}}', "wikidata", 3),
        ('{\n"@id": "a:a",\n"a:b": oops}', "json-ld", 3),
        (xml("<code>\n007</kode>"), "xml", 5),
        (xml('<code rdf:ID="not a name">007</code>'), "xml", 4),
    ],
)
def test_a_syntax_error_names_its_line(text, format, line):
    with pytest.raises(TriplepointError, match=f"line {line}: it is not valid"):
        read(text, format)


def test_another_encoding_is_named():
    with pytest.raises(TriplepointError, match="line 4: it is not UTF-8"):
        triples(io.BytesIO(TURTLE.encode("cp1252")))


@given(name=st.sampled_from(list(FILES)), start=st.integers(0, 500), length=st.integers(1, 40))
def test_a_file_with_a_hole_is_read_or_refused(name, start, length):
    file = io.StringIO(FILES[name][:start] + FILES[name][start + length :])
    file.name = name
    try:
        assert len(triples(file)) <= len(EXPECTED) + 2
    except TriplepointError as error:
        assert str(error).startswith(f"Cannot read {name}")


def test_a_file_cannot_make_us_open_another(tmp_path):
    other = tmp_path / "other.json"
    other.write_text(json.dumps({"@context": {"@vocab": DBO}}))
    address = other.as_uri()
    scoped = {"code": {"@id": DBO + "code", "@context": address}}
    for context in (address, [{}, address], {"@import": address}, scoped):
        with pytest.raises(TriplepointError, match="never fetched"):
            read(json.dumps(JSON_LD | {"@context": context}), "json-ld")
    with pytest.raises(TriplepointError, match="never fetched"):
        read(xml("<code>&other;</code>", f'<!ENTITY other SYSTEM "{address}">'), "xml")


def test_input_past_a_limit_is_refused(monkeypatch):
    def nested(depth):
        return PREFIXES + "dbr:A dbo:p " + "[ dbo:p " * depth + "1" + " ]" * depth + " ."

    assert len(read(nested(DEEPEST))) == DEEPEST + 1
    deep = [
        (nested(DEEPEST + 1), "turtle"),
        ('{"a:p":' * 200 + "1" + "}" * 200, "json-ld"),
        ("<a:a> <a:b> " + "<<( <a:a> <a:b> " * 200 + "<a:c>" + " )>>" * 200 + " .", "nt"),
        ("[" * 100_000, "json-ld"),
        (xml('<p rdf:parseType="Resource">' * 200 + "</p>" * 200), "xml"),
    ]
    for text, format in deep:
        with pytest.raises(TriplepointError, match="100 levels"):
            read(text, format)
    doubling = "".join(f'<!ENTITY e{n + 1} "&e{n};&e{n};">' for n in range(20))
    with pytest.raises(TriplepointError, match="entities expand"):
        read(xml("<code>&e20;</code>", '<!ENTITY e0 "text">' + doubling), "xml")
    monkeypatch.setattr(documents, "LARGEST", 100)
    with pytest.raises(TriplepointError, match="Split it"):
        read(FILES["a.jsonld"], "json-ld")
