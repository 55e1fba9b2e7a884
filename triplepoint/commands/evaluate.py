"""`triplepoint evaluate`: score a run, or a file of outputs, on a corpus."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from model.backbones import has_extra
from pipeline.errors import TriplepointError
from pipeline.runtime.progress import say
from triplepoint.commands.train import Device

if TYPE_CHECKING:
    from model.evaluation.results import Results


def evaluate(
    run: Annotated[
        Path, typer.Argument(help="A run folder, plain, or a file with one output a line.")
    ],
    corpus: Annotated[Path, typer.Argument(help="A corpus folder.")],
    split: Annotated[str, typer.Option(help="train, validation or test.")] = "test",
    against: Annotated[
        Path | None, typer.Option(help="Another run or file, to compare with by paired bootstrap.")
    ] = None,
    predictions: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Write the run's texts here, one a line.")
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Let --predictions replace an existing file.")
    ] = False,
    breakdown: Annotated[
        bool, typer.Option("--breakdown", help="Add tables by class, triples and slot rank.")
    ] = False,
    meteor: Annotated[bool, typer.Option(help="METEOR takes a few seconds to start.")] = True,
    check: Annotated[
        bool, typer.Option("--check", help="Add the fact checker's scores, which take a while.")
    ] = False,
    beam: Annotated[int, typer.Option(min=1, help="The beam's width.")] = 8,
    device: Device = "auto",
    as_json: Annotated[bool, typer.Option("--json", help="Print every figure as JSON.")] = False,
) -> None:
    """Score a system's texts against a corpus's references and against its triples."""
    from model.evaluation.outputs import write_outputs
    from model.evaluation.results import Results
    from model.evaluation.split import Split, is_run
    from model.metrics import overlap

    paths = [run, against] if against else [run]
    for path in paths:
        if not (path.exists() or is_run(path)):
            raise TriplepointError(
                f"{path} does not exist. Give a run folder or a file of outputs."
            )
    if run == against:
        raise TriplepointError(f"--against is {run} itself. Give another run or file.")
    inputs = Split(corpus, split)
    if not predictions:
        inputs.require_references()
    checker = inputs.checker(device) if check else None
    # A file comes first, so that a mistake in it does not show only after a run has decoded.
    texts = {path: inputs.outputs(path, beam, device) for path in sorted(paths, key=is_run)}
    systems = {str(path): texts[path] for path in paths}
    if predictions:
        write_outputs(predictions, texts[run][0], overwrite)
    wanted = [name for name in inputs.recipe.measures if meteor or name != "meteor"]
    absent = overlap.absent(wanted)
    measures = [name for name in wanted if name not in absent]
    counts = inputs.count(list(systems.values()), measures, checker)
    results = Results(inputs, dict(zip(systems, counts, strict=True)), absent)
    if as_json:
        _print_json(results)
    else:
        _print_tables(results, breakdown)
        if not check and has_extra() and inputs.traits.language == "en":
            say("--check adds the fact checker's scores.")


def _print_json(results: "Results") -> None:
    system, *others = results.systems
    figures = results.as_dict(system)
    for name, reason in figures["absent"].items():
        say(f"No {name}: {reason}.")
    for other in others:
        figures["against"] = results.as_dict(other)
        figures["differences"] = results.comparison_dict(system, other)
    print(json.dumps(figures, indent=2))


def _print_tables(results: "Results", breakdown: bool) -> None:
    from triplepoint.comparison import tables
    from triplepoint.display import terminal

    _, *others = results.systems
    scores, automatic, *subsets = tables.main_tables(results)
    upright = [scores, automatic, *(tables.differences_table(results, other) for other in others)]
    shown = [tables.transposed(table, "Measure") for table in upright] + subsets
    shown += tables.breakdown_tables(results) if breakdown else []
    terminal.show(terminal.table_view, [*shown, tables.signatures_table(results)])
