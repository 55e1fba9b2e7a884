"""Real servers on loopback, and headless Chromium to visit them."""

import shutil
import threading
from contextlib import ExitStack, contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from triplepoint.web.server import listen

OFFLINE = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]
expect.set_options(timeout=20_000)


@contextmanager
def serving(app, port=0):
    server = listen(app, port)
    threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.port}/"
    finally:
        server.shutdown()
        server.server_close()


@contextmanager
def launched():
    if not (path := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=OFFLINE)


@contextmanager
def tabs(chromium):
    """A function that opens a page. A script error, alert or outside request fails the test."""
    faults = []

    def open_tab(url, width=1300, height=900, **options):
        size = {"width": width, "height": height}
        page = stack.enter_context(chromium.new_page(viewport=size, **options))
        site = "/".join(url.split("/")[:3])
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: faults.append(dialog))
        page.on("request", lambda sent: sent.url.startswith(site) or faults.append(sent.url))
        page.goto(url)
        return page

    with ExitStack() as stack:
        yield open_tab
    assert not faults
