"""`triplepoint view`: a corpus in the browser."""

import os
import sys
import webbrowser
from pathlib import Path
from typing import Annotated

import typer

from triplepoint.commands.train import Device


def view(
    corpus: Annotated[Path, typer.Argument(help="A corpus folder.")],
    run: Annotated[
        Path | None, typer.Option(help="Show this run's summaries beside the real ones.")
    ] = None,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="By default 8765, or else a free one.")
    ] = None,
    device: Device = "auto",
    browser: Annotated[bool, typer.Option(help="Open the page, if run in a terminal.")] = True,
) -> None:
    """Browse a corpus on a page that only this machine can reach."""
    from triplepoint.inspection.corpus import open_corpus
    from triplepoint.web.server import listen
    from triplepoint.web.viewer.app import create_app
    from triplepoint.web.viewer.trace import Tracer

    opened, tracer = open_corpus(corpus), None
    if run:
        from model.run import Run

        tracer = Tracer(opened, Run.load(run, device))
    server = listen(create_app(opened, tracer), port)
    url = f"http://{server.host}:{server.port}/"
    typer.echo(url)
    typer.echo(f"Serving {len(opened):,} examples. Press Ctrl+C to stop.", err=True)
    if browser and sys.stdout.isatty() and _has_screen():
        webbrowser.open(url)
    server.serve_forever()


def _has_screen() -> bool:
    """Over SSH, Linux would open a text browser in the terminal that is to serve the page."""
    return sys.platform != "linux" or bool({"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ))
