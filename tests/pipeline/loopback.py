"""A real HTTP server on loopback, with faults to inject."""

import re
import socket
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from pipeline.runtime import web

PAGE = b"<!DOCTYPE html>\n<html><body>We are down for maintenance.</body></html>\n"


@pytest.fixture(autouse=True)
def short_waits(request, monkeypatch):
    """Import this to give up soon. Only a test with "hang" in its name has a short timeout."""
    monkeypatch.setattr(web, "PATIENCE", 0.9)
    monkeypatch.setattr(web, "FIRST_PATIENCE", 0.3)
    if "hang" in re.split(r"[\W_]", request.node.name):
        monkeypatch.setattr(web, "TIMEOUT", 0.5)


def closed_port_url():
    """The URL of a loopback port on which nothing listens."""
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        return f"http://127.0.0.1:{bound.getsockname()[1]}"


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        self.server.connections += 1
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self):
        if self.server.stopped.is_set():
            self.close_connection = True
        else:
            self.server.serve(self)

    do_HEAD = do_POST = do_GET

    def reply(self, status, body=b"", headers=None, sent=None):
        """Send `body`, or break off after `sent` bytes. A header set to None is left out."""
        headers = {"Content-Length": len(body)} | (headers or {})
        self.send_response(status)
        for name, value in headers.items():
            if value is not None:
                self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body[:sent])
        if sent is not None or headers["Content-Length"] is None:
            self.close_connection = True

    def fail(self, fault):
        """Act out a fault that any server can have. False if `fault` is none of these.

        They are a status, a (status, headers) pair, "hang", "reset", "html" and "empty".
        """
        if isinstance(fault, int):
            self.reply(fault, PAGE, {"Content-Type": "text/html"})
        elif isinstance(fault, tuple):
            self.reply(fault[0], PAGE, fault[1])
        elif fault in ("html", "empty"):
            self.reply(200, PAGE if fault == "html" else b"", {"Content-Type": "text/html"})
        elif fault in ("hang", "reset"):
            if fault == "hang":
                self.server.stopped.wait()
            self.close_connection = True
        else:
            return False
        return True

    def log_message(self, *_):
        pass


class Loopback(ThreadingHTTPServer):
    """Serves inside a `with` block, at `url`."""

    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.connections = 0
        self.lock = threading.Lock()
        self.stopped = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.stopped.set()
        self.shutdown()
        self.server_close()
