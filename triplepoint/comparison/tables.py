"""The tables of `evaluate`, `score` and the report."""

from collections.abc import Callable, Iterable

from model.evaluation.results import UNCASED, Results, slot_ranks
from model.metrics.bootstrap import RESAMPLES
from model.metrics.measures import AUTOMATIC, MEASURES, OVERLAP, value
from model.metrics.overlap import signature
from triplepoint.comparison.challenge import challenge_tables
from triplepoint.display.table import Cell, Table, cell, cells

SMALLEST_CLASS = 20
"""As in the paper's Table 7, a class needs more texts than this to be listed."""
REFERENCES = "(references)"


def main_tables(results: Results) -> list[Table]:
    tables = [_scores(results), _automatic(results)]
    if results.split.recipe.challenge:
        return tables + challenge_tables(results.challenge)
    return tables + _biographies(results)


def breakdown_tables(results: Results) -> list[Table]:
    tables = [_by_class(results), _by_triples(results), _by_slot_rank(results)]
    return [table for table in tables if table.rows]


def differences_table(results: Results, other: str, among: Iterable[str] = MEASURES) -> Table:
    """Every other system minus `other`."""
    gaps = {s: results.differences(s, other) for s in results.systems if s != other}
    names = [name for name in among if any(name in gap for gap in gaps.values())]
    rows = []
    for system, differences in gaps.items():
        row = dict.fromkeys(names, cell(None))
        for name in row.keys() & differences.keys():
            gap, interval = differences[name]
            mark = "*" if interval.excludes_zero else ""
            row[name] = Cell(gap, f"{gap:+.2f}{mark} ({interval.low:+.2f} to {interval.high:+.2f})")
        rows.append([cell(system), *row.values()])
    note = (
        f"With 95% intervals from {RESAMPLES:,} paired resamples of the inputs; * marks one that "
        "excludes zero. They do not cover the variation between training runs."
    )
    return Table("differences", f"Differences from {other}", columns(names), rows, note)


def signatures_table(results: Results) -> Table:
    names = _names(results, OVERLAP)
    rows = [cells(MEASURES[name].title, signature(name, results.split.recipe)) for name in names]
    return Table("signatures", "Signatures", ["Score", "Signature"], rows)


def transposed(table: Table, first: str) -> Table:
    """Systems as columns, which suits a terminal when they are few."""
    lines = zip(table.columns, *table.rows, strict=True)
    (_, *systems), *rest = lines
    rows = [[cell(name), *values] for name, *values in rest]
    return Table(table.name, table.title, [first, *(s.text for s in systems)], rows, table.note)


def _scores(results: Results) -> Table:
    def figure(system: str, name: str) -> Cell:
        score, deviation = value(results.systems[system], name), results.deviation(system, name)
        low, high = results.interval(system, name)
        spread = f"± {(high - low) / 2:.2f}" if deviation is None else f"(sd {deviation:.2f})"
        return Cell(score, f"{score:.2f} {spread}")

    names, split = _names(results, OVERLAP), results.split
    notes = ["± is half the width of the 95% bootstrap interval."]
    if any(results.deviation(system, names[0]) is not None for system in results.systems):
        notes.append("sd is the standard deviation of ten draws, beside their mean.")
    if split.corpus.lexicon.paper:
        notes.append("Numbers are masked on both sides, as in the paper.")
    notes += [f"No {MEASURES[name].title}: {why}." for name, why in results.absent.items()]
    title = f"Scores on {len(split):,} {split.name} inputs"
    return Table("scores", title, columns(names), _rows(results, names, figure), " ".join(notes))


def _automatic(results: Results) -> Table:
    names = _names(results, AUTOMATIC)
    figures = {system: results.values(system) for system in results.systems}
    figures[REFERENCES] = results.reference_values()
    rows = [cells(system, *map(values.get, names)) for system, values in figures.items()]
    note = (
        "Found by matching words, with no human judgement. Triples expressed is a share of the "
        "input triples, Unsupported of the names and numbers written, and the rest of the texts."
    )
    if "check_score" in names:
        note += " The Check columns are the fact checker's, which asks an NLI model as well."
    if uncased := [s for s in results.systems if "unsupported" in results.absent_for(s)]:
        note += f" No Unsupported for {', '.join(uncased)}: {UNCASED}."
    return Table("automatic", "Automatic measures, in percent", columns(names), rows, note)


def _biographies(results: Results) -> list[Table]:
    """The paper's Table 6, unless every input is a biography or none is."""
    subsets, names = results.split.groups["subset"], _names(results, OVERLAP)
    if len(subsets) < 2 or "biographies" not in subsets:
        return []
    people = subsets["biographies"]
    rows = _rows(results, names, lambda s, name: cell(value(results.systems[s], name, people)))
    return [
        Table("biographies", f"Scores on the {len(people):,} biographies", columns(names), rows)
    ]


def _by_class(results: Results) -> Table:
    """The paper's Table 7."""
    classes = results.split.groups["class"]
    rows = [
        cells(name, len(rows), value(results.references, "triples_expressed", rows))
        + [cell(value(counts, "bleu4", rows)) for counts in results.systems.values()]
        for name, rows in classes.items()
        if len(rows) > SMALLEST_CLASS
    ]
    rows.sort(key=lambda row: row[2].value or 0, reverse=True)
    note = (
        f"Classes with more than {SMALLEST_CLASS} inputs. Coverage is the percentage of their "
        "triples that the references express."
    )
    heads = ["Class", "Inputs", "Coverage", *results.systems]
    return Table("by_class", "BLEU-4 by class", heads, rows, note)


def _by_triples(results: Results) -> Table:
    """The paper's Figure 6."""
    rows = [
        cells(int(size), len(rows), *(value(c, "bleu4", rows) for c in results.systems.values()))
        for size, rows in results.split.groups["triples"].items()
    ]
    heads = ["Triples", "Inputs", *results.systems]
    return Table("by_triples", "BLEU-4 by number of triples", heads, rows)


def _by_slot_rank(results: Results) -> Table:
    """The paper's section 6."""
    counted = results.systems | {REFERENCES: results.references}
    rows = [cells(name, *ranks) for name, c in counted.items() if (ranks := slot_ranks(c))]
    heads = ["System", *(f"Slot {rank + 1}" for rank in range(results.split.corpus.lexicon.q))]
    note = "Of the input's entities that a text names as one of their slots spells them."
    return Table("by_slot_rank", "Mentions by slot rank, in percent", heads, rows, note)


def _names(results: Results, among: Iterable[str]) -> list[str]:
    kinds = {kind for counts in results.systems.values() for kind in counts}
    return [name for name in among if MEASURES[name].kind in kinds]


def columns(names: list[str]) -> list[str]:
    measures = (MEASURES[name] for name in names)
    return ["System", *(m.title + (" ↓" if m.lower_is_better else "") for m in measures)]


def _rows(
    results: Results, names: list[str], figure: Callable[[str, str], Cell]
) -> list[list[Cell]]:
    return [[cell(system), *(figure(system, n) for n in names)] for system in results.systems]
