"""RDF files into a database on disk, so that memory does not grow with the graph."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import IO

from pipeline.errors import TriplepointError
from pipeline.format.corpus import MALFORMED
from pipeline.languages import ENGLISH
from pipeline.runtime.progress import Progress
from pipeline.sources.graph import texts
from pipeline.sources.rdf import reader
from pipeline.sources.rdf.statement import Statement
from pipeline.sources.rdf.store import Store, Terms
from pipeline.sources.rdf.vocabulary import DESCRIPTIONS, LABELS, WD, language_rank

_DATABASE = "statements.sqlite"
_TERMS = "terms.json"
_LOADED = "loaded.json"
_BAD_LINES_BEFORE_VERDICT = 100_000


@dataclass(frozen=True)
class Loaded:
    lines: dict[str, dict[str, int]]
    """For each file, its statements as `lines`, and its `malformed` lines."""
    text_predicates: Sequence[str]
    text_source: str
    """Where the texts come from, for messages."""
    other_languages: list[str]
    """Those in which the graph has texts too, the commonest first."""

    @classmethod
    def read(cls, folder: Path) -> "Loaded":
        return cls(**json.loads((folder / _LOADED).read_bytes()))


def load_graph(
    files: Sequence[tuple[str, Path]], text_file: Path | None, text: str, language: str, out: Path
) -> None:
    """`files` have a name and a path.

    The texts come from `text_file`, or else from the predicate `text`, or else from the usual ones.
    """
    lines: dict[str, dict[str, int]] = {}
    foreign: Counter = Counter()
    with (out / MALFORMED).open("w", encoding="utf-8") as malformed:
        statements = _in_language(_statements(files, lines, malformed), language, foreign)
        given = texts.read_texts(text_file) if text_file else ()
        store = Store.of(chain(given, statements), out / _DATABASE)
    store.close()
    (out / _TERMS).write_text(json.dumps(vars(store.terms), default=sorted))
    predicates = [texts.GIVEN_TEXT] if text_file else list(DESCRIPTIONS)
    if text:
        known = {*store.terms.predicates, *(predicate for predicate, _ in foreign)}
        predicates = [texts.find_predicate(text, known)]
    tags = (tag for (predicate, tag), _ in foreign.most_common() if predicate in predicates)
    source = str(text_file or (files[0][1] if len(files) == 1 else "the graph"))
    loaded = Loaded(lines, predicates, source, list(dict.fromkeys(tags)))
    (out / _LOADED).write_text(json.dumps(vars(loaded)))


def open_store(folder: Path) -> Store:
    """The statements that `load_graph` wrote."""
    stored = json.loads((folder / _TERMS).read_bytes())
    predicates, classes, equivalents, properties = stored.values()
    terms = Terms(set(predicates), set(classes), set(map(tuple, equivalents)), properties)
    return Store.open(folder / _DATABASE, terms)


def _statements(
    files: Sequence[tuple[str, Path]], lines: dict[str, dict[str, int]], malformed: IO[str]
) -> Iterator[Statement]:
    progress = Progress("Read the graph", None, "statements")
    for number, (name, path) in enumerate(files):
        counts = lines[name] = {"lines": 0, "malformed": 0}

        def skip(message: str, counts: dict[str, int] = counts) -> None:
            counts["malformed"] += 1
            if counts["malformed"] > max(counts["lines"], _BAD_LINES_BEFORE_VERDICT):
                raise TriplepointError(f"Most lines are malformed, such as {message}.")
            print(message, file=malformed)

        statements = reader.read(path, on_bad_line=skip, scope=f"{number}-" if number else "")
        while batch := list(islice(statements, 10_000)):
            counts["lines"] += len(batch)
            progress.advance(len(batch))
            yield from batch
        if not counts["lines"] and counts["malformed"]:
            list(reader.read(path))  # raises the first line's error


def _in_language(
    statements: Iterator[Statement], language: str, dropped: Counter
) -> Iterator[Statement]:
    """Leave out text in other languages, counting it by predicate and language.

    A foreign label is better than none, but of Wikidata's hundreds only the English one stays.
    """
    for statement in statements:
        tag = statement.language
        if (
            tag is None
            or language_rank(tag, language) is not None
            or (
                statement.predicate in LABELS
                and (tag == ENGLISH or not statement.subject.startswith(WD))
            )
        ):
            yield statement
        else:
            dropped[statement.predicate, tag] += 1
