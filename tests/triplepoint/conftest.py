from contextlib import ExitStack

import pytest

from model.run import Run
from tests.triplepoint.browsing import launched, serving, tabs
from triplepoint import open_corpus
from triplepoint.web.viewer.app import create_app


@pytest.fixture(scope="module")
def chromium():
    with launched() as browser:
        yield browser


@pytest.fixture
def open_tab(chromium):
    with tabs(chromium) as opener:
        yield opener


@pytest.fixture
def visit(open_tab):
    """Serve a corpus in the viewer, and open an address of its page."""

    def open_viewer(folder, address="", run=None, **options):
        app = create_app(open_corpus(folder), run and Run.load(run, "cpu"))
        return open_tab(f"{servers.enter_context(serving(app))}#{address}", **options)

    with ExitStack() as servers:
        yield open_viewer
