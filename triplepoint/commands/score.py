"""`triplepoint score`: the WebNLG challenge's official scores."""

import json
from pathlib import Path
from typing import Annotated

import typer


def score(
    outputs: Annotated[list[str], typer.Argument(help="Files with one text for each test input.")],
    webnlg: Annotated[Path, typer.Option(help="The WebNLG release: its folder or zip.")],
    metrics: Annotated[
        str | None,
        typer.Option(help="Only some of bleu, chrf++, meteor, ter, with commas between."),
    ] = None,
    language: Annotated[str, typer.Option(help="en, or ru for release 3.0's Russian.")] = "en",
    as_json: Annotated[bool, typer.Option("--json", help="Print the scores as JSON.")] = False,
) -> None:
    """Score and rank systems' outputs as the WebNLG challenge of 2017 or 2020 did."""
    from model.metrics import overlap
    from triplepoint.comparison.challenge import challenge_tables, score_files, title_of
    from triplepoint.display import terminal

    columns = None if metrics is None else metrics.lower().replace(",", " ").split()
    challenge = score_files(webnlg, list(dict.fromkeys(outputs)), columns, language)
    if as_json:
        print(json.dumps({file: challenge.scores(file) for file in challenge.systems}, indent=2))
        return
    terminal.show(terminal.table_view, challenge_tables(challenge))
    print()
    for column, name in challenge.columns.items():
        print(f"{title_of(column):<7}{overlap.signature(name, challenge.recipe)}")
