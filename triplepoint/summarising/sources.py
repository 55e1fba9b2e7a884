"""Each kind of source as a stream of batches, and each batch as descriptions."""

import re
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir
from typing import Any

import pyarrow as pa

from model.run import Run
from pipeline.errors import TriplepointError, printable
from pipeline.format.corpus import CorpusFolder
from pipeline.languages import language_name
from pipeline.sources.rdf import reader
from pipeline.sources.rdf.graph import Reason
from pipeline.sources.rdf.statement import Statement
from pipeline.sources.rdf.store import Store
from triplepoint.summarising import examples, pairs, rdf
from triplepoint.summarising.records import Description
from triplepoint.summarising.report import NO_SUMMARY, NOT_USED, SKIPPED_LINE, Report
from triplepoint.summarising.subjects import Subjects
from triplepoint.summarising.writer import readable

BATCH = 256


@dataclass(frozen=True)
class Reading:
    """How to read a source. docs/summarising.md describes the fields."""

    entity: str | None = None
    format: str | None = None
    split: str | None = None
    skip_bad_lines: bool = False


@dataclass(frozen=True)
class Stream:
    batches: Iterable[Any]
    """Each holds a graph's subjects, a pairs file's entries, a corpus's rows or descriptions."""
    store: Store | None = None
    """What the subjects are looked up in."""
    is_chosen: bool = False
    """Whether each input holds just the triples to be said, as a pairs file's does."""
    size: int | None = None
    """The items in all the batches, if that is known."""


@contextmanager
def opened(
    source: Any, run: Run, reading: Reading, report: Report, workers: int = 1
) -> Iterator[Stream]:
    """The stream of any source that `summarise` takes."""
    with ExitStack() as stack:
        try:
            source = in_home(source)
            if isinstance(source, str | Path) and Path(source).is_dir():
                source = CorpusFolder(source)
            source = getattr(source, "folder", source)  # of an opened corpus
            if isinstance(source, CorpusFolder):
                rows = examples.corpus_rows(source, reading.split, reading.entity, BATCH)
                yield Stream(rows, is_chosen=source.manifest.traits.complete_texts)
            elif reading.split:
                raise TriplepointError("Only a corpus has splits. Leave out --split.")
            elif isinstance(source, str | Path) or hasattr(source, "read"):
                yield _file(source, run, reading, report, workers, stack)
            else:
                yield _objects(source, run, reading)
        except sqlite3.OperationalError as error:
            raise TriplepointError(
                f"Cannot keep the graph in {gettempdir()} ({error}). It needs as much room as "
                "the graph takes as N-Triples: free some, or set TMPDIR to another folder."
            ) from error


def in_home(source: Any) -> Any:
    """A path that starts with `~/`, expanded as a shell would have. Anything else stays."""
    is_in_home = isinstance(source, str | Path) and str(source).startswith("~/")
    return Path(source).expanduser() if is_in_home else source


def _file(
    source: Any, run: Run, reading: Reading, report: Report, workers: int, stack: ExitStack
) -> Stream:
    def skip(message: str) -> None:
        report.add(SKIPPED_LINE, "", message)

    on_bad_line = skip if reading.skip_bad_lines else None
    if (entries := pairs.entries(source, reading.format, run.record.traits)) is not None:
        return Stream(_batched(pairs.named(entries, reading.entity)), is_chosen=True)
    # Other processes need a file with a name. Without them, SQLite's own nameless one will do.
    path = None
    if workers > 1:
        path = Path(stack.enter_context(TemporaryDirectory(prefix="triplepoint-"))) / "graph"
    with reader.opened(source, reading.format) as file:
        store = rdf.store_file(file, path, _needs_incoming(run, reading), workers, on_bad_line)
    return _graph(stack.enter_context(closing(store)), run, reading)


def _objects(source: Any, run: Run, reading: Reading) -> Stream:
    """An `rdflib.Graph`, an `Example`, or a list of examples or of triples."""
    statements: Iterable[Statement]
    if examples.is_example(source):
        source = [source]
    if isinstance(source, bytes | dict) or not isinstance(source, Iterable):
        raise TriplepointError(
            "The input must be a path, an open file, an rdflib.Graph, a corpus, an example or a "
            f"list of triples, not {type(source).__name__}."
        )
    if hasattr(source, "triples"):
        statements = rdf.rdflib_statements(source)
    elif (source := list(source)) and all(map(examples.is_example, source)):
        return Stream(_batched(map(examples.of_example, source)))
    elif type((triples := pairs.checked(source))[0][0]).__module__.startswith("rdflib"):
        statements = rdf.rdflib_statements(triples)
    elif all(re.match(r"\w+:\S+$", triple[1]) for triple in triples):
        statements = pairs.statements_of(triples)
    else:
        return Stream([pairs.named([pairs.entry_of(triples)], reading.entity)], is_chosen=True)
    return _graph(Store.of(statements, None, _needs_incoming(run, reading)), run, reading)


def _needs_incoming(run: Run, reading: Reading) -> bool:
    return run.record.traits.incoming or reading.entity is not None


def _graph(store: Store, run: Run, reading: Reading) -> Stream:
    if reading.entity is None:
        return Stream(_batched(store.subjects()), store, size=store.count_subjects())
    subjects = Subjects(run, store)
    description = readable(run, subjects.description(subjects.find(reading.entity), True))
    if not description.triples:
        report = Report()
        report.add_triples(description.unused)
        raise nothing_usable(description.label, run, report)
    return Stream([[description]])


def nothing_usable(what: str, run: Run, report: Report) -> TriplepointError:
    reasons = f".\n{report}" if report.counts else ": it is empty, or has only labels and classes."
    advice = ""
    if run.lexicon.predicates and not (run.model.plans or run.model.reads_any_predicate):
        advice = "\nThe run's lexicon.json lists the predicates that it knows; `plain` reads any."
    if (NOT_USED, Reason.LANGUAGE) in report.counts:
        language = language_name(run.record.traits.language)
        advice += f"\nThe run writes {language}. `plain` takes another with --language."
    return TriplepointError(f"{printable(what)} has no usable triple{reasons}{advice}")


def _batched(items: Iterable[Any]) -> Iterator[list[Any]]:
    rest = iter(items)
    while batch := list(islice(rest, BATCH)):
        yield batch


class Describer:
    """Turns a stream's batches into descriptions that the run can read."""

    def __init__(self, run: Run, store: Store | None) -> None:
        self.run, self.subjects = run, Subjects(run, store or Store.of([]))

    def describe(self, batch: Any, report: Report) -> list[Description]:
        """A graph's subject with no usable triple is left out. Any other input keeps its place."""
        items: Sequence[Any] = examples.of_rows(batch) if isinstance(batch, pa.Table) else batch
        descriptions = []
        for item in items:
            if isinstance(item, str):
                description = self.subjects.describe(item, report)
            elif isinstance(item, Description):
                description = item
            else:
                description = pairs.of_entry(item, self.subjects.graph)
            if description is None:
                continue
            description = readable(self.run, description)
            if not description.triples:
                reason = (
                    "no triple is usable" if description.unused else "it has only a name or a class"
                )
                report.add(NO_SUMMARY, reason, description.item)
            if description.triples or not isinstance(item, str):
                descriptions.append(description)
            else:
                report.add_triples(description.unused)
        return descriptions
