"""`triplepoint view`: a corpus in the browser."""

from pathlib import Path
from typing import Annotated

import typer

from triplepoint.commands.train import Device

USUAL_PORT = 8765


def view(
    corpus: Annotated[Path, typer.Argument(help="A corpus folder.")],
    run: Annotated[
        Path | None, typer.Option(help="Show the texts of this run, or of `plain`.")
    ] = None,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="By default 8765, or else a free one.")
    ] = None,
    device: Device = "auto",
    browser: Annotated[bool, typer.Option(help="Open the page, if run in a terminal.")] = True,
) -> None:
    """Browse a corpus on a page that only this machine can reach."""
    from triplepoint.inspection.corpus import open_corpus
    from triplepoint.web.server import listen, open_in_browser
    from triplepoint.web.viewer.app import create_app

    opened, loaded = open_corpus(corpus), None
    if run:
        from model.run import Run

        loaded = Run.load(run, device)
    server = listen(create_app(opened, loaded), port, USUAL_PORT)
    url = f"http://{server.host}:{server.port}/"
    typer.echo(url)
    typer.echo(f"Serving {len(opened):,} examples. Press Ctrl+C to stop.", err=True)
    if browser:
        open_in_browser(url)
    server.serve_forever()
