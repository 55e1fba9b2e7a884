"""`triplepoint study`: have people rate systems' texts, as in section 5.4 of the paper."""

import json
import secrets
import socket
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pipeline.errors import TriplepointError, printable
from pipeline.runtime.progress import say
from triplepoint.commands.train import Device

if TYPE_CHECKING:
    from triplepoint.study.design import Study

USUAL_PORT = 8766
TASKS = "fluency,coverage,contradiction,unsupported"

study = typer.Typer(help="Have people rate systems' texts.", no_args_is_help=True)

Folder = Annotated[Path, typer.Argument(metavar="STUDY", help="The study's folder.")]


@study.command()
def new(
    folder: Folder,
    corpus: Annotated[Path, typer.Argument(help="A corpus folder.")],
    systems: Annotated[
        str, typer.Option(help="Runs, or files with a line for each test input. Use commas.")
    ],
    inputs: Annotated[int, typer.Option(min=1, help="How many test inputs to draw.")] = 32,
    raters: Annotated[int, typer.Option(min=1, max=1000, help="Raters for each question.")] = 10,
    min_triples: Annotated[int, typer.Option(min=1, help="Draw no smaller input.")] = 6,
    tasks: Annotated[str, typer.Option(help="Which to ask.")] = TASKS,
    references: Annotated[bool, typer.Option(help="Have the corpus's texts judged too.")] = True,
    seed: Annotated[int, typer.Option(min=0, help="Chooses the inputs and gold questions.")] = 0,
    device: Device = "auto",
) -> None:
    """Draw test inputs by class, freeze each system's texts, and draft gold questions."""
    from triplepoint.inspection.corpus import open_corpus
    from triplepoint.study.create import create_study
    from triplepoint.study.design import Task
    from triplepoint.study.gold import GOLD

    names = {name.strip().lower() for name in tasks.split(",")}
    if unknown := names - set(Task):
        raise TriplepointError(f"There is no task {min(unknown)!r}. Choose {', '.join(Task)}.")
    made = create_study(
        folder,
        open_corpus(corpus),
        systems.split(","),
        inputs=inputs,
        raters=raters,
        min_triples=min_triples,
        tasks=[task for task in Task if task in names],
        references=references,
        seed=seed,
        device=device,
    )
    print(
        f"{folder} has {len(made.questions):,} questions on {inputs} inputs, for {raters} raters."
    )
    if Task.FLUENCY in names and Task.FLUENCY not in made.tasks:
        say("Fluency is left out, since a ranking needs two systems.")
    say(f"Read its gold questions in {folder / GOLD}. Then: triplepoint study serve {folder}")


@study.command()
def serve(
    folder: Folder,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="By default the last one, or else 8766.")
    ] = None,
    host: Annotated[str, typer.Option(help="0.0.0.0 lets other machines in.")] = "127.0.0.1",
    links: Annotated[
        int | None, typer.Option(min=1, max=10_000, help="Share the work among this many raters.")
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open your page, if run in a terminal.")] = True,
) -> None:
    """Print a link for each rater, and take their answers until you stop it."""
    from triplepoint.study.gold import GOLD, load_gold
    from triplepoint.study.pages import Pages
    from triplepoint.study.store import Store
    from triplepoint.web.server import listen, open_in_browser
    from triplepoint.web.study.app import create_app

    design = _with_questions(folder)
    gold, store, organiser = load_gold(folder), Store(folder), secrets.token_hex(16)
    app = create_app(Pages(design, gold, store), organiser)
    server = listen(app, store.port if port is None else port, USUAL_PORT, host)
    store.port = server.port
    store.invite(max(links or 0, design.raters))
    name = socket.gethostname() if host in ("0.0.0.0", "::") else host
    site = f"http://{f'[{name}]' if ':' in name else name}:{server.port}"
    for rater in store.raters():
        if rater.token and not rater.excluded:
            typer.echo(f"{rater.name}\t{site}/rate/{rater.token}")
    if unchecked := [task for task in design.tasks if not gold[task]]:
        say(f"{folder / GOLD} has no question to check raters on {', '.join(unchecked)}.")
    say(f"\nSend each rater one link. Keep this one to yourself: {site}/organise/{organiser}")
    say("Press Ctrl+C to stop. The raters' links work again after a restart.")
    if browser:
        open_in_browser(f"{site}/organise/{organiser}")
    server.serve_forever()


@study.command()
def results(
    folder: Folder,
    as_json: Annotated[bool, typer.Option("--json", help="Print every figure as JSON.")] = False,
) -> None:
    """Print the paper's Table 8 from the answers so far, with tests, agreement and progress."""
    from triplepoint.display import terminal
    from triplepoint.study.design import Study
    from triplepoint.study.results import figures, tables
    from triplepoint.study.store import Store

    found = figures(Study.load(folder), Store(folder))
    if as_json:
        print(json.dumps(found, indent=2))
    else:
        terminal.show(terminal.table_view, tables(found))


@study.command()
def export(
    folder: Folder, out: Annotated[Path, typer.Option(help="A folder for the CSV files.")]
) -> None:
    """Write each task's questions as CSV, for a crowd platform, and the answers so far."""
    from triplepoint.study.gold import load_gold
    from triplepoint.study.spreadsheets import export_csv
    from triplepoint.study.store import Store

    for path in export_csv(_with_questions(folder), load_gold(folder), Store(folder), out):
        print(path)


@study.command("import")
def import_(
    folder: Folder,
    files: Annotated[list[Path], typer.Argument(help="CSV files.")],
    scales: Annotated[
        str | None, typer.Option(help="These columns hold ratings on a scale. Use commas.")
    ] = None,
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="ROLE=NAME", help="Your name for a column, as in rater=judge."),
    ] = None,
) -> None:
    """Add answers to exported questions. With --scales, add ratings, to a new study if need be."""
    from triplepoint.study import spreadsheets
    from triplepoint.study.design import DESIGN, Study, check_unused
    from triplepoint.study.gold import load_gold
    from triplepoint.study.store import Store

    columns = {role: name for role, _, name in (pair.partition("=") for pair in column or ())}
    if unknown := columns.keys() - spreadsheets.USUAL_NAMES.keys():
        roles = ", ".join(spreadsheets.USUAL_NAMES)
        raise TriplepointError(f"--column has no role {min(unknown)!r}. Choose from {roles}.")
    for path in files:
        if scales:
            names = list(dict.fromkeys(name.strip() for name in scales.split(",") if name.strip()))
            ratings = spreadsheets.read_ratings(path, names, columns)
            if not (folder / DESIGN).exists():
                check_unused(folder)
                Study().save(folder)
            done = spreadsheets.import_ratings(Store(folder), ratings)
        else:
            design = _with_questions(folder)
            done = spreadsheets.import_answers(
                design, load_gold(folder), Store(folder), path, columns
            )
        kind = "ratings" if scales else "answers"
        print(f"{path}: {done.new:,} new {kind}, and {done.known:,} that the study already had.")
        if done.excluded:
            say(f"Left out for failing gold questions: {printable(', '.join(done.excluded))}.")


def _with_questions(folder: Path) -> "Study":
    from triplepoint.study.design import Study

    design = Study.load(folder)
    if not design.questions:
        raise TriplepointError(f"{folder} holds imported ratings alone, so it has no questions.")
    return design
