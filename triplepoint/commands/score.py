"""`triplepoint score`: the WebNLG challenge's official scores."""

import json
from pathlib import Path
from typing import Annotated

import typer

from pipeline.errors import TriplepointError
from pipeline.runtime.progress import say


def score(
    outputs: Annotated[list[str], typer.Argument(help="Files with one text for each test input.")],
    webnlg: Annotated[Path, typer.Option(help="The WebNLG release: its folder or zip.")],
    metrics: Annotated[
        str, typer.Option(help="The scores to compute, with commas between.")
    ] = "bleu,meteor,ter",
    as_json: Annotated[bool, typer.Option("--json", help="Print the scores as JSON.")] = False,
) -> None:
    """Score and rank systems' outputs as the WebNLG 2017 challenge did."""
    from model.evaluation.webnlg import COLUMNS
    from model.metrics import overlap, recipes
    from triplepoint.comparison.challenge import challenge_tables, score_files
    from triplepoint.display import terminal

    columns = metrics.lower().replace(",", " ").split()
    if not columns or not set(columns) <= set(COLUMNS):
        raise TriplepointError(f"--metrics takes some of {', '.join(COLUMNS)}, not {metrics!r}.")
    absent = overlap.absent([COLUMNS[column] for column in columns])
    for name, reason in absent.items():
        say(f"No {name.upper()}: {reason}.")
    measures = [COLUMNS[column] for column in columns if COLUMNS[column] not in absent]
    if not measures:
        raise TriplepointError("None of --metrics can be computed here. Install what it needs.")
    challenge = score_files(webnlg, list(dict.fromkeys(outputs)), measures)
    if as_json:
        print(json.dumps({file: challenge.scores(file) for file in challenge.systems}, indent=2))
        return
    terminal.show(terminal.table_view, challenge_tables(challenge))
    print()
    for column, name in challenge.columns.items():
        print(f"{column.upper():<7}{overlap.signature(name, recipes.WEBNLG)}")
