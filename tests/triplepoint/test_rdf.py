import io
import json

import pytest
import rdflib
from hypothesis import given
from hypothesis import strategies as st

from pipeline.errors import TriplepointError
from pipeline.format.slots import Triple
from pipeline.names import DBO, DBR, RDF, XSD
from triplepoint.summarising import rdf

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
    "a.jsonld": json.dumps(JSON_LD, indent=1),
    "named-graph.json": json.dumps({"@id": "urn:graph", "@graph": [JSON_LD]}),
    "a.rdf": xml(
        f"""<spouse rdf:resource="{DBR}A_(b)_%22C%22"/>
        <height rdf:datatype="&xsd;double">1.50E0</height>
        <birthDate rdf:datatype="&xsd;date">1971-3-9</birthDate>
        <alias xml:lang="en">Zo</alias><code>007</code>"""
    ),
}


def read(text, format=None):
    return [statement.triple for statement in rdf.read(io.StringIO(text), format)]


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_each_syntax_gives_the_triples_as_written(tmp_path, caplog, name, encoding, newline):
    (tmp_path / name).write_text(FILES[name], encoding, newline=newline)
    assert [statement.triple for statement in rdf.read(tmp_path / name)] == EXPECTED
    assert not caplog.records and rdflib.NORMALIZE_LITERALS


def test_blank_nodes_and_graphs_read_the_same_every_time():
    text = PREFIXES + 'dbr:B dbo:p [ dbo:q "\\uD83D\\uDE00" ] . dbr:A dbo:p dbr:C, dbr:B .'
    assert read(text)[0] == Triple("_:b1", DBO + "q", "😀", XSD + "string")
    first, second = (rdf.read(rdflib.Graph().parse(data=text)) for _ in range(2))
    assert first == second
    assert [statement.triple.object for statement in first[1:]] == [DBR + "B", DBR + "C", "_:b1"]


@pytest.mark.parametrize(
    ("text", "format", "line"),
    [
        (TURTLE + "\n\n\ndbr:A dbo:p dbr:B dbr:C .\n\n", "turtle", 12),
        (TURTLE + "dbr:A nope:p dbr:B .\n" + TURTLE, "turtle", 9),
        (TURTLE + 'dbr:A dbo:p "open .\n' + TURTLE, "turtle", 9),
        (TURTLE + "dbr:A dbo:p dbr:B\n\n", "turtle", 9),
        ('<a:a> <a:b> "c" .\n<a:a> <a:b> .\n<a:a> <a:b> "c" .\n', "nt", 2),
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
        rdf.read(io.BytesIO(TURTLE.encode("cp1252")))


@given(name=st.sampled_from(list(FILES)), start=st.integers(0, 500), length=st.integers(1, 40))
def test_a_file_with_a_hole_is_read_or_refused(name, start, length):
    file = io.StringIO(FILES[name][:start] + FILES[name][start + length :])
    file.name = name
    try:
        assert len(rdf.read(file)) <= len(EXPECTED) + 2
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

    assert len(read(nested(rdf.DEEPEST))) == rdf.DEEPEST + 1
    deep = [
        (nested(rdf.DEEPEST + 1), "turtle"),
        ('{"a:p":' * 200 + "1" + "}" * 200, "json-ld"),
        ("[" * 100_000, "json-ld"),
        (xml('<p rdf:parseType="Resource">' * 200 + "</p>" * 200), "xml"),
    ]
    for text, format in deep:
        with pytest.raises(TriplepointError, match="100 levels"):
            read(text, format)
    doubling = "".join(f'<!ENTITY e{n + 1} "&e{n};&e{n};">' for n in range(20))
    with pytest.raises(TriplepointError, match="entities expand"):
        read(xml("<code>&e20;</code>", '<!ENTITY e0 "text">' + doubling), "xml")
    monkeypatch.setattr(rdf, "LARGEST", 100)
    with pytest.raises(TriplepointError, match="Split it"):
        read(TURTLE)
