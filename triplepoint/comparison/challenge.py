"""The WebNLG challenges: scoring files of outputs, and the tables that rank them."""

from collections.abc import Sequence
from pathlib import Path

from model.evaluation.outputs import read_outputs
from model.evaluation.webnlg import COLUMNS, Challenge, group_subsets
from model.metrics import overlap
from model.metrics.recipes import Recipe, recipe_for
from pipeline.errors import TriplepointError
from pipeline.runtime.progress import say
from pipeline.sources.webnlg.release import Release
from triplepoint.display.table import Cell, Table, cell

_RANKS = "A rank is a range where the bootstrap cannot tell systems apart (p < 0.05)."


def score_files(
    source: Path, files: Sequence[str], columns: Sequence[str] | None, language: str = "en"
) -> Challenge:
    """Score by the release's own recipe. `columns` chooses among its challenge's scores."""
    release = Release(source, language)
    recipe = recipe_for(release.traits)
    measures = _measures(recipe, columns)
    entries = release.entries(["test"])["test"]
    if bare := next((entry for entry in entries if not entry.texts), None):
        raise TriplepointError(
            f"{source}: entry {bare.id} has no reference text. Give a release that has them."
        )
    outputs = [read_outputs(Path(file), len(entries)) for file in files]
    counts = overlap.count_overlap(outputs, [entry.texts for entry in entries], recipe, measures)
    subsets = group_subsets([entry.subset or entry.seen for entry in entries])
    return Challenge(dict(zip(files, counts, strict=True)), subsets, recipe)


def _measures(recipe: Recipe, columns: Sequence[str] | None) -> list[str]:
    offered = [column for column, name in COLUMNS.items() if name in recipe.challenge]
    columns = offered if columns is None else columns
    if not columns or not set(columns) <= set(offered):
        raise TriplepointError(
            f"For this release, --metrics takes some of {', '.join(offered)}, "
            f"not {','.join(columns)!r}."
        )
    absent = overlap.absent([COLUMNS[column] for column in columns])
    for name, reason in absent.items():
        say(f"No {name.upper()}: {reason}.")
    measures = [COLUMNS[column] for column in columns if COLUMNS[column] not in absent]
    if not measures:
        raise TriplepointError("None of --metrics can be computed here. Install what it needs.")
    return measures


def challenge_tables(challenge: Challenge) -> list[Table]:
    """A table for each set of inputs, with the best system by the first column on top."""
    several = len(challenge.systems) > 1
    scores = {system: challenge.scores(system) for system in challenge.systems}
    columns = ["System"]
    for column in challenge.columns:
        name = title_of(column)
        columns += [name + (" ↓" if column == "ter" else ""), *[f"{name} rank"] * several]
    tables: list[Table] = []
    for subset, inputs in challenge.subsets.items():
        ranks = challenge.ranks(subset) if several else {}
        rows = []
        for index, system in enumerate(challenge.systems):
            rows.append([cell(system)])
            for column, score in scores[system][subset].items():
                rows[-1].append(Cell(score, f"{score:.{2 if column == 'bleu' else 4}f}"))
                rows[-1] += [_rank(*ranks[column][index])] if several else []
        rows.sort(key=lambda row: row[1].value or 0, reverse=not columns[1].startswith("TER"))
        title = f"WebNLG, {subset.replace('_', ' ')}: {len(inputs):,} inputs"
        note = _RANKS if several and not tables else ""
        tables.append(Table(f"webnlg_{subset}", title, columns, rows, note))
    return tables


def title_of(column: str) -> str:
    return column.upper().replace("CHR", "chr")


def _rank(best: int, worst: int) -> Cell:
    return cell(str(best) if best == worst else f"{best}–{worst}")
