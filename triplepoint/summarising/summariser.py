"""Summaries of a user's own data, as a list or as a stream. See docs/summarising.md."""

import sys
from collections.abc import Callable, Collection, Generator, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from model.run import Run
from model.system import Facts
from model.systems import registration
from pipeline.errors import TriplepointError
from pipeline.languages import language_name
from pipeline.runtime.progress import Progress, say
from pipeline.sources.rdf.store import Store
from triplepoint.summarising import sources, writer
from triplepoint.summarising.processes import map_in_order
from triplepoint.summarising.records import Description, Summary
from triplepoint.summarising.report import Report
from triplepoint.summarising.sources import Describer, Reading
from triplepoint.summarising.writer import Options

RunOrPath = Run | str | Path
Render = Callable[[Summary], Any]

_FEWEST_BATCHES = 8
_MOST_MODEL_COPIES = 8


class Summaries(list[Summary]):
    """A list of summaries, with a `report` of all that the source held and they do not."""

    def __init__(self, summaries: Iterable[Summary], report: Report) -> None:
        super().__init__(summaries)
        self.report = report


def load_run(path: str | Path, device: str = "auto", language: str | None = None) -> Run:
    """Load a run, or `plain`, once, to summarise many times. `language` is for `plain`."""
    run = Run.load(sources.in_home(path), device)
    if language is None or language == run.record.traits.language:
        return run
    if registration(run.system).needs_training:
        raise TriplepointError(
            f"{path} was trained to write the language {run.record.traits.language!r}. "
            "Leave out --language, or use `plain`."
        )
    say(f"{path} has sentences only for English. In {language_name(language)} it lists the facts.")
    traits = replace(run.record.traits, language=language)
    lexicon = replace(run.lexicon, language=traits.language)
    model = type(run.model)(run.path, lexicon, run.record.settings, device, traits)
    model.load()
    return Run(run.path, replace(run.record, traits=traits), lexicon, model)


def summarise(
    run: RunOrPath,
    source: Any,
    entity: str | None = None,
    *,
    format: str | None = None,
    split: str | None = None,
    facts: Facts = None,
    only: Collection[int] | None = None,
    beam: int = 8,
    seed: int = 0,
    trace: bool = False,
    skip_bad_lines: bool = False,
) -> Summaries:
    """Summarise `entity`, or else each individual that has usable triples.

    `source` is a path, an open file, an `rdflib.Graph`, a corpus, an example or a list of triples.
    `only` keeps some of one entity's triples, numbered from 1 as `describe` lists them. `trace`
    adds p_gen and the attention to each word.
    """
    if facts not in (None, "all") and not (isinstance(facts, int) and facts > 0):
        raise TriplepointError(f'`facts` is a number from 1, or "all", not {facts!r}.')
    run, report = _loaded(run), Report()
    reading, options = (
        Reading(entity, format, split, skip_bad_lines),
        Options(beam, seed, trace, facts),
    )
    if only is None:
        return Summaries(stream(run, source, reading, options, report), report)
    descriptions = _describe(run, source, reading, report)
    if len(descriptions) > 1:
        raise TriplepointError("`only` counts in one entity's triples. Name that entity too.")
    triples, wanted = descriptions[0].triples, set(only)
    if not wanted or not wanted <= set(range(1, len(triples) + 1)):
        raise TriplepointError(f"Choose at least one triple, by numbers from 1 to {len(triples)}.")
    chosen = replace(descriptions[0], triples=[triples[n - 1] for n in sorted(wanted)])
    return Summaries(writer.write(run, [chosen], _saying_all(run, options), report), report)


def describe(
    run: RunOrPath, source: Any, entity: str | None = None, *, format: str | None = None
) -> list[Description]:
    """What `summarise` would give the run: each entity with its usable triples and their labels."""
    return _describe(_loaded(run), source, Reading(entity, format), Report())


def stream(
    run: Run,
    source: Any,
    reading: Reading,
    options: Options,
    report: Report,
    render: Render | None = None,
    workers: int = 1,
) -> Generator[Any, None, None]:
    """Each summary in the source's order, or what `render` makes of it in a worker process."""
    has_text = False
    waiting: list[Any] = []
    with sources.opened(source, run, reading, report, workers) as opened:
        options = _saying_all(run, options) if opened.is_chosen else options
        progress = Progress("Summarise", opened.size, "entities")
        job = opened.store, options, render
        make = partial(_Job.with_own_run, run.path, run.record.traits.language, *job)
        workers = min(workers, _most_workers())
        for done, any_text, part in map_in_order(
            _Job(run, *job), opened.batches, workers, _FEWEST_BATCHES, make
        ):
            report.update(part)
            has_text |= any_text
            waiting += done
            if has_text:  # Until then, the input may yet be refused as a whole.
                yield from waiting
                waiting.clear()
            left = opened.size - progress.done if opened.size else len(done)
            progress.advance(min(left, sources.BATCH))
    if not has_text:
        raise sources.nothing_usable("The input", run, report)


class _Job:
    """Summarises one batch after another."""

    def __init__(
        self, run: Run, store: Store | None, options: Options, render: Render | None
    ) -> None:
        self.describer, self.options, self.render = Describer(run, store), options, render
        self.has_graph = store is not None

    @classmethod
    def with_own_run(cls, path: Path, language: str, *rest: Any) -> "_Job":
        return cls(load_run(path, "cpu", language), *rest)

    def __call__(self, batch: Any) -> tuple[list[Any], bool, Report]:
        report = Report()
        descriptions = self.describer.describe(batch, report)
        summaries = writer.write(self.describer.run, descriptions, self.options, report)
        if self.has_graph:  # The lines of any other source must stay in step with its inputs.
            summaries = [summary for summary in summaries if summary.text]
        done = list(map(self.render, summaries)) if self.render else summaries
        return done, any(summary.text for summary in summaries), report


def _loaded(run: RunOrPath) -> Run:
    return run if isinstance(run, Run) else load_run(run)


def _describe(run: Run, source: Any, reading: Reading, report: Report) -> list[Description]:
    with sources.opened(source, run, reading, report) as opened:
        describer = Describer(run, opened.store)
        found = [each for batch in opened.batches for each in describer.describe(batch, report)]
    if not any(description.triples for description in found):
        raise sources.nothing_usable("The input", run, report)
    return found


def _saying_all(run: Run, options: Options) -> Options:
    """For triples that the user has chosen already."""
    return replace(options, facts="all") if run.model.plans and options.facts is None else options


def _most_workers() -> int:
    """Each worker holds a copy of the model, and a GPU is driven by one."""
    if (torch := sys.modules.get("torch")) is None:
        return sys.maxsize
    return 1 if torch.cuda.is_initialized() else _MOST_MODEL_COPIES
