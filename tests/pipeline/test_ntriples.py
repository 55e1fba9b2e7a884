import bz2
import gzip

import pytest
import rdflib
from hypothesis import given
from hypothesis import strategies as st

from pipeline.errors import TriplepointError
from pipeline.names import RDF, XSD
from pipeline.sources.dbpedia.dumps import ntriples
from pipeline.sources.dbpedia.dumps.catalogue import locate
from pipeline.sources.dbpedia.dumps.parse import parse_dump

LINE = b'<http://a/s> <http://a/p> "o"@en .\n'


@pytest.fixture(autouse=True)
def literals_as_written(monkeypatch):
    monkeypatch.setattr(rdflib, "NORMALIZE_LITERALS", False)


def ours(path):
    blocks = list(ntriples.read(path))
    rows = [tuple(row.values())[1:] for block in blocks for row in block.triples.to_pylist()]
    return rows, [line for block in blocks for line, _ in block.malformed]


def oracle(data):
    return {
        (str(s), str(p), str(o), None, None)
        if isinstance(o, rdflib.URIRef)
        else (
            *map(str, (s, p, o)),
            str(o.datatype or (RDF + "langString" if o.language else XSD + "string")),
            o.language,
        )
        for s, p, o in rdflib.Graph().parse(data=data, format="nt")
    }


iris = st.text("abČ中_(),.%'#/", max_size=6).map(lambda s: rdflib.URIRef(f"http://a/{s}"))
texts = st.text('ab "<>.^@#\n\t\ré😀', max_size=12)
terms = st.one_of(
    iris,
    st.builds(rdflib.Literal, texts, lang=st.sampled_from([None, "en", "de-at"])),
    st.builds(rdflib.Literal, texts, datatype=iris),
)


@given(st.lists(st.tuples(iris, iris, terms), min_size=1, max_size=6))
def test_agrees_with_rdflib(tmp_path_factory, triples):
    graph = rdflib.Graph()
    for triple in triples:
        graph.add(triple)
    path = tmp_path_factory.getbasetemp() / "oracle.nt"
    path.write_bytes(graph.serialize(format="nt", encoding="utf-8"))
    rows, malformed = ours(path)
    assert (set(rows), malformed) == (oracle(path.read_bytes()), [])


@pytest.mark.parametrize("name", ["long_abstracts", "mappingbased_literals", "anchor_text"])
def test_agrees_with_rdflib_on_real_lines(real_data, name):
    path = real_data / "dbpedia-excerpts" / f"{name}_en.ttl.bz2"
    rows, malformed = ours(path)
    assert (set(rows), malformed) == (oracle(bz2.decompress(path.read_bytes())), [])


def test_real_invalid_utf8_is_skipped_line_by_line(real_data):
    rows, malformed = ours(real_data / "dbpedia-excerpts" / "instance-types_lang_cs.ttl.bz2")
    assert len(malformed) == 255
    assert len(rows) > 100_000


def test_odd_but_sound_lines(tmp_path):
    path = tmp_path / "odd.ttl"
    path.write_bytes(
        b'\xef\xbb\xbf<http://a/s> <http://a/p> "BA".\r\n\r\n# note\n'
        b'\t<http://a/s>\t<http://a/p>  "\\u010C\\uD83D\\uDE00 \\\\n" . \n'
        b"<http://a/\\u00E9> <http://a/p> <http://a/Jr.>."
    )
    rows, malformed = ours(path)
    assert [row[2] for row in rows] == ["BA", "Č😀 \\n", "http://a/Jr."]
    assert (rows[2][0], malformed) == ("http://a/é", [])


def test_malformed_lines_keep_their_numbers_across_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr(ntriples, "BLOCK_BYTES", 100)
    bad = [b'"\\u12"', b'"\\uD800"', b'"\\UFFFFFFFF"', b'"\xff"', b'"open', b"<a b>"]
    path = tmp_path / "bad.ttl"
    path.write_bytes(b"".join(LINE * 4 + LINE.replace(b'"o"@en', term) for term in bad))
    rows, malformed = ours(path)
    assert (len(rows), malformed) == (24, [5, 10, 15, 20, 25, 30])


def test_bzip2_streams_may_end_within_a_line(tmp_path):
    data = LINE * 50
    (tmp_path / "a.ttl.bz2").write_bytes(bz2.compress(data[:333]) + bz2.compress(data[333:]))
    assert len(ours(tmp_path / "a.ttl.bz2")[0]) == 50


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.ttl.bz2", b"", "empty"),
        ("a.ttl.bz2", bz2.compress(LINE * 50)[:-20], "damaged"),
        ("a.ttl.bz2", b"<html>Not found</html>", "damaged"),
        ("a.ttl.gz", gzip.compress(LINE * 50)[:-20], "damaged"),
        ("a.ttl.bz2", bz2.compress(b"# started\n" + LINE), "cut short"),
        ("a.ttl", b"<html>\n<p>Not found</p>\n" + LINE, "mostly malformed: 2 of 3"),
        ("a.ttl", b"x" * (17 << 20), "a line of over 8 MB"),
        ("a.ttl", b"# started\n# completed\n", "holds no"),
        ("a.ttl", LINE, "no English rdfs:label"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_by_name(tmp_path, name, data, cause):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(TriplepointError, match=f"{name}.*{cause}"):
        parse_dump("labels", tmp_path / name, tmp_path)


def test_a_sorted_dump_is_not_cut_short(tmp_path):
    (tmp_path / "a.ttl").write_bytes(b"# completed 2016\n# started 2016\n" + LINE)
    assert len(ours(tmp_path / "a.ttl")[0]) == 1


def test_dumps_are_found_under_their_databus_names(tmp_path):
    names = {
        "long_abstracts": "long-abstracts_lang=en.ttl.bz2",
        "mappingbased_objects": "mappingbased-objects_lang=en.ttl.gz",
        "mappingbased_literals": "mappingbased_literals_en.nt",
        "instance_types": "instance-types_inference=specific_lang=en.ttl.bzip2",
        "redirects": "redirects_inference=transitive_lang=en.ttl.bzip2",
        "labels": "labels_lang=en.ttl",
        "ontology": "ontology_type=parsed.nt",
    }
    others = ["labels_lang=de.ttl", "mappingbased-objects_lang=en_disjointDomain.ttl.bz2"]
    others += ["instance-types_lang=en_transitive.ttl.bz2", "labels_en_uris_de.ttl"]
    for name in [*names.values(), *others]:
        (tmp_path / name).touch()
    assert {dump: path.name for dump, path in locate(tmp_path).items()} == names
    (tmp_path / "labels_en.ttl").touch()
    with pytest.raises(TriplepointError, match="could each be the labels dump"):
        locate(tmp_path)
