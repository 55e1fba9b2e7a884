"""The WebNLG challenge: scoring files of outputs, and its paper's Tables 5 to 7."""

from collections.abc import Sequence
from pathlib import Path

from model.evaluation.outputs import read_outputs
from model.evaluation.webnlg import Challenge
from model.metrics.overlap import count_overlap
from model.metrics.recipes import WEBNLG
from pipeline.errors import TriplepointError
from pipeline.sources.webnlg.release import read_test
from triplepoint.display.table import Cell, Table, cell

_RANKS = "A rank is a range where the bootstrap cannot tell systems apart (p < 0.05)."


def score_files(release: Path, files: Sequence[str], measures: Sequence[str]) -> Challenge:
    entries = read_test(release)
    if bare := next((entry for entry in entries if not entry.texts), None):
        raise TriplepointError(
            f"{release}: entry {bare.id} has no reference text. Give a release that has them."
        )
    outputs = [read_outputs(Path(file), len(entries)) for file in files]
    counts = count_overlap(outputs, [entry.texts for entry in entries], WEBNLG, measures)
    return Challenge(dict(zip(files, counts, strict=True)), [entry.seen for entry in entries])


def challenge_tables(challenge: Challenge) -> list[Table]:
    """A table for each set of inputs, with the best system by the first column on top."""
    several = len(challenge.systems) > 1
    scores = {system: challenge.scores(system) for system in challenge.systems}
    columns = ["System"]
    for column in challenge.columns:
        name = column.upper()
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
        title = f"WebNLG, {subset}: {len(inputs):,} inputs"
        note = _RANKS if several and not tables else ""
        tables.append(Table(f"webnlg_{subset}", title, columns, rows, note))
    return tables


def _rank(best: int, worst: int) -> Cell:
    return cell(str(best) if best == worst else f"{best}–{worst}")
