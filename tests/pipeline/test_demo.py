import subprocess
import sys
from collections import Counter

import pytest
from rdflib import RDFS, Graph, Namespace

from pipeline.names import DBO, DBR
from pipeline.sources.dbpedia.demo import EXAMPLE, write_demo

dbo, dbr = Namespace(DBO), Namespace(DBR)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    write_demo(folder)
    return folder


@pytest.fixture(scope="module")
def graph(folder):
    graph = Graph()
    for path in folder.iterdir():
        graph.parse(path, format="nt")
    return graph


def test_another_process_writes_the_same_bytes(folder, tmp_path):
    code = "from pipeline.sources.dbpedia.demo import *; import sys; write_demo(Path(sys.argv[1]))"
    subprocess.run([sys.executable, "-c", code, tmp_path], check=True)
    assert len(list(folder.iterdir())) == 8
    for path in folder.iterdir():
        assert (tmp_path / path.name).read_bytes() == path.read_bytes()


def test_the_world_has_what_a_build_must_cope_with(graph):
    abstracts = dict(graph.subject_objects(dbo.abstract))
    assert 2900 < len(abstracts) < 3100
    assert set(map(str, graph.objects(dbr.Actor, dbo.wikiPageWikiLinkText))) == {"actor", "actress"}
    assert dbo.Person in graph.transitive_objects(dbo.SoccerPlayer, RDFS.subClassOf)
    chain = graph.transitive_objects(dbr["Veloria_(country)"], dbo.wikiPageRedirects)
    assert list(chain)[1:] == [dbr.Republic_of_Veloria, dbr.Veloria]
    towns = Counter(town.partition(",")[0] for town in graph.subjects(dbo.populationTotal))
    assert max(towns.values()) > 1


def test_the_example_is_new_but_speaks_the_dumps_language(graph):
    example = Graph().parse(EXAMPLE)
    assert not any((subject, None, None) in graph for subject in example.subjects())
    assert set(example.predicates()) <= set(graph.predicates())
    for predicate in (dbo.genre, dbo.country, dbo.nationality, dbo.occupation, dbo.gender):
        assert set(example.objects(None, predicate)) <= set(graph.objects(None, predicate))
