"""The ontology's class tree."""

import json
import logging
from pathlib import Path

from pipeline.errors import TriplepointError
from pipeline.format.corpus import MALFORMED
from pipeline.names import DBO
from pipeline.sources.dbpedia.dumps import ntriples, parse

CLASSES = "classes.json"


def parse_ontology(path: Path, out: Path) -> None:
    """Write each class's depth, and whether it is a kind of dbo:Person."""
    import rdflib

    logging.getLogger("rdflib").setLevel(logging.ERROR)
    # The same checks as for every dump; rdflib then reads only the lines that we need.
    parse.parse_dump("ontology", path, out)
    with ntriples.unpacked(path) as (file, _):
        lines = {n: line for n, line in enumerate(file, 1) if b"#subClassOf>" in line}
    for skipped in (out / MALFORMED).read_bytes().splitlines():
        lines.pop(int(skipped.partition(b":")[0]), None)
    graph = rdflib.Graph()
    try:
        text = b"\n".join(lines.values()).decode("utf-8-sig")
        graph.parse(data=text, format="nt")
    except (rdflib.exceptions.ParserError, ValueError) as error:
        raise TriplepointError(f"{path} is not an ontology in N-Triples: {error}") from error
    if not graph:
        raise TriplepointError(f"{path} holds no rdfs:subClassOf triple. Is it the ontology?")
    classes = {}
    for node in graph.all_nodes():
        above = {str(c) for c in graph.transitive_objects(node, rdflib.RDFS.subClassOf)}
        # Classes of other vocabularies come last when an entity has several.
        depth = sum(iri.startswith(DBO) for iri in above)
        classes[str(node)] = {"depth": depth, "person": DBO + "Person" in above}
    classes.setdefault(DBO + "Person", {"depth": 1, "person": True})
    (out / CLASSES).write_text(json.dumps(classes, sort_keys=True))
