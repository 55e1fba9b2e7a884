"""N-Triples and N-Quads. Each line stands alone, so blocks of lines can be parsed apart."""

import codecs
import re
from collections.abc import Iterator
from typing import IO

import pyoxigraph

from pipeline.sources.rdf.statement import (
    DEEPEST,
    TOO_DEEP,
    Refusal,
    Statement,
    from_quads,
    invalid,
)

BLOCK_BYTES = 1 << 20
LONGEST_LINE = 50_000_000

_SYNTAX = "N-Triples or N-Quads"
_NEVER_IN_AN_IRI = re.compile(r'[<>"]')


def blocks(file: IO[bytes]) -> Iterator[tuple[int, bytes]]:
    """Blocks of whole lines, each after the number of its first line."""
    first_line = 1
    data = file.read(BLOCK_BYTES).removeprefix(codecs.BOM_UTF8)
    while data:
        rest = file.readline(LONGEST_LINE)
        if len(rest) == LONGEST_LINE:
            cause = f"it has a line of over {LONGEST_LINE // 10**6} MB. Break it into shorter lines"
            raise Refusal(cause, first_line + data.count(b"\n"))
        data += rest
        if b"\r" in data:
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        yield first_line, data
        first_line += data.count(b"\n")
        data = file.read(BLOCK_BYTES)


def parse(first_line: int, data: bytes, blanks: str) -> tuple[list[Statement], list[Refusal]]:
    """A block's statements, and its bad lines. `blanks` starts each blank node's identifier."""
    if b"<<" not in data:
        try:
            return _statements(data, blanks, lenient=False), []
        except SyntaxError:
            pass  # After a bad line the parser may swallow sound ones, so take them one by one.
    statements, bad = [], []
    for number, line in enumerate(data.split(b"\n"), first_line):
        try:
            statements += _line(line, blanks, number)
        except Refusal as refusal:
            bad.append(refusal)
    return statements, bad


def _line(line: bytes, blanks: str, number: int) -> list[Statement]:
    """Real files have spaces in IRIs and surrogate pairs in escapes, which only `lenient` reads."""
    if line.count(b"<<") > DEEPEST:
        raise Refusal(TOO_DEEP, number)
    try:
        statements = _statements(line, blanks, lenient=True)
    except SyntaxError as error:
        raise invalid(_SYNTAX, error.msg, number) from None
    for subject, predicate, object_, datatype, _ in statements:
        if _NEVER_IN_AN_IRI.search(subject + predicate + (datatype or object_)):
            raise invalid(_SYNTAX, "an IRI is not closed", number)
    return statements


def _statements(data: bytes, blanks: str, lenient: bool) -> list[Statement]:
    quads = pyoxigraph.parse(data, pyoxigraph.RdfFormat.N_QUADS, lenient=lenient)
    return list(from_quads(quads, blanks.__add__))
