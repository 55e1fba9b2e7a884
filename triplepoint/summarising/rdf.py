"""A user's RDF, gathered by subject in a store that spills to disk."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from pipeline.names import RDF, XSD
from pipeline.runtime.progress import Progress
from pipeline.sources.rdf import lines
from pipeline.sources.rdf.reader import LINE_FORMATS, OnBadLine, RdfFile
from pipeline.sources.rdf.statement import BLANK, Refusal, Statement, canonical
from pipeline.sources.rdf.store import Batch, Store
from triplepoint.summarising.processes import map_in_order

_FEWEST_BLOCKS = 16


def store_file(
    file: RdfFile, path: Path | None, incoming: bool, workers: int, on_bad_line: OnBadLine | None
) -> Store:
    """N-Triples and N-Quads are parsed on all `workers`."""
    if file.format not in LINE_FORMATS:
        return Store.of(file.statements(on_bad_line), path, incoming)
    store, progress = Store(path, incoming), Progress(f"Read {file.name}", None, "triples")
    parse = partial(_parse_block, incoming=incoming)
    blocks = lines.blocks(file.content)
    for batch, count, bad_lines in map_in_order(parse, blocks, workers, _FEWEST_BLOCKS):
        for refusal in bad_lines:
            file.skip(refusal, on_bad_line)
        store.add(batch)
        progress.advance(count)
    store.finish()
    return store


def _parse_block(block: tuple[int, bytes], incoming: bool) -> tuple[Batch, int, list[Refusal]]:
    statements, bad_lines = lines.parse(*block, BLANK)
    return Batch.of(statements, incoming), len(statements), bad_lines


def rdflib_statements(source: Any) -> Iterator[Statement]:
    """Those of an `rdflib.Graph`, a `Dataset` or a list of rdflib's triples."""
    import rdflib

    blanks: dict[rdflib.BNode, str] = {}

    def spelt(term: Any) -> str:
        if isinstance(term, rdflib.BNode):
            return blanks.setdefault(term, f"{BLANK}b{len(blanks) + 1}")
        # Some writers escape a character as two surrogates.
        text = str(term).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return text if isinstance(term, rdflib.Literal) else canonical(text)

    def sort_key(triple: Any) -> list[str]:
        return ["" if isinstance(term, rdflib.BNode) else str(term) for term in triple]

    if isinstance(source, rdflib.Graph):
        # A graph has no order, and its blank nodes have random names.
        graphs = source.graphs() if isinstance(source, rdflib.Dataset) else [source]
        source = {triple for graph in graphs for triple in graph.triples((None, None, None))}
        source = sorted(source, key=sort_key)
    for triple in source:
        datatype = language = None
        if isinstance(literal := triple[2], rdflib.Literal):
            language = literal.language and literal.language.lower()
            datatype = spelt(
                literal.datatype or (RDF + "langString" if language else XSD + "string")
            )
        subject, predicate, object_ = map(spelt, triple)
        yield Statement(subject, predicate, object_, datatype, language)
