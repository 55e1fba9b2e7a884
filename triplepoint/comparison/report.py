"""A comparison's report: one HTML page that needs no other file, and its tables as text."""

import json
from dataclasses import asdict, replace
from datetime import timedelta
from pathlib import Path
from typing import Any, NamedTuple

from model.evaluation.outputs import read_outputs
from model.evaluation.results import Results
from model.metrics.measures import MEASURES
from model.run import Record
from pipeline.format.input import Input
from triplepoint.comparison import steps, tables
from triplepoint.display import export, terminal
from triplepoint.display.table import Cell, Table, cell, cells
from triplepoint.inspection.facts import facts_of

FILES = PAGE, MARKDOWN, FIGURES = "report.html", "tables.md", "results.json"
HEADLINE = ("bleu4", "rouge_l", "meteor", "chrf", "triples_expressed", "unsupported", "check_score")
COMPARED = tuple(name for name in MEASURES if not name.startswith(("bleu2", "bleu3", "parent_")))


class Entrant(NamedTuple):
    source: Path
    """A run folder, or a file of outputs."""
    texts: Path
    counted: Path

    @property
    def record(self) -> Record | None:
        return Record.load(self.source) if self.source.is_dir() else None


def write_report(results: Results, entrants: dict[str, Entrant], out: Path) -> None:
    # Every build loads this module through tasks.py, and needs neither of these.
    from jinja2 import Environment

    from triplepoint.comparison.plots import plots

    order = sorted(results.systems, key=lambda system: -results.values(system)["bleu4"])
    results = replace(results, systems={system: results.systems[system] for system in order})
    entrants = {system: entrants[system] for system in order}
    shown = tables.main_tables(results)
    shown[2:2] = [tables.differences_table(results, order[0], COMPARED)]
    shown += [*tables.breakdown_tables(results), _training(entrants)]
    shown = [table for table in [*shown, tables.signatures_table(results)] if table.rows]
    template = Path(__file__).with_name("report.html").read_text("utf-8")
    page = Environment(autoescape=True).from_string(template)
    html = page.render(
        split=results.split,
        folder=results.split.corpus.path.resolve(),
        tables=shown,
        plots=plots(results),
        samples=_samples(results, entrants),
        systems=order,
    )
    (out / PAGE).write_text(html, "utf-8")
    (out / MARKDOWN).write_text("\n".join(map(export.table_markdown, shown)), "utf-8")
    (out / FIGURES).write_text(json.dumps(_figures(results, entrants), indent=2) + "\n")


def print_summary(out: Path) -> None:
    systems = json.loads((out / FIGURES).read_bytes())["systems"]
    names = [name for name in HEADLINE if any(name in figures for figures in systems.values())]
    rows = [cells(system, *map(figures.get, names)) for system, figures in systems.items()]
    terminal.show(terminal.table_view, [Table("summary", "Scores", tables.columns(names), rows)])
    print(
        f"\nThe report: {out / PAGE}\nIts tables: {MARKDOWN} and {FIGURES}, beside it", flush=True
    )


def _figures(results: Results, entrants: dict[str, Entrant]) -> dict[str, Any]:
    systems = {}
    for system, entrant in entrants.items():
        others = (other for other in entrants if other != system)
        systems[system] = results.as_dict(system) | {
            "differences": {other: results.comparison_dict(system, other) for other in others},
            "source": str(entrant.source),
            "outputs": str(entrant.texts),
            "training": asdict(record) if (record := entrant.record) else None,
        }
    corpus = results.split.corpus
    return {
        "corpus": corpus.manifest.name,
        "corpus_folder": str(corpus.path.resolve()),
        "fingerprint": corpus.manifest.fingerprint,
        "systems": systems,
    }


def _training(entrants: dict[str, Entrant]) -> Table:
    rows = []
    for system, entrant in entrants.items():
        if record := entrant.record:
            time = Cell(record.seconds, str(timedelta(seconds=round(record.seconds))))
            budget = cells(system, record.corpus_name, record.preset, record.epochs or None)
            rows.append([*budget, time, cell(entrant.source.name)])
    columns = ["System", "Corpus", "Preset", "Epochs", "Time", "Run"]
    note = "Time is by the clock, on the share of the cores that the run had."
    return Table("training", "Training", columns, rows, note)


def _samples(results: Results, entrants: dict[str, Entrant]) -> list[dict[str, Any]]:
    """Inputs drawn at random, with every system's text and the checker's verdict on it."""
    split = results.split
    texts = {name: read_outputs(entrant.texts, len(split)) for name, entrant in entrants.items()}
    picks = steps.sample_rows(split)
    verdicts = {name: steps.load_verdicts(entrant.counted) for name, entrant in entrants.items()}
    return [
        {
            "label": row["label"],
            "triples": facts_of(Input.of(row)),
            "reference": row["summary"],
            "texts": {name: outputs[pick] for name, outputs in texts.items()},
            "verdicts": {name: judged[nth] for name, judged in verdicts.items() if judged},
        }
        for nth, (pick, row) in enumerate(
            zip(picks, split.rows.take(picks).to_pylist(), strict=True)
        )
    ]
