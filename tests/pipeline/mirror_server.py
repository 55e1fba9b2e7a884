"""A file server with ranges, as DBpedia's is."""

import bz2
import gzip
import hashlib
import re
from typing import NamedTuple

from tests.pipeline.loopback import Loopback


class Request(NamedTuple):
    method: str
    path: str
    headers: dict


def server_layout(folder):
    """The files of a folder of plain dumps, by their paths on DBpedia's server."""
    files = {path.name: path.read_bytes() for path in folder.glob("*.nt")}
    for path in folder.glob("*.ttl"):
        files[f"core-i18n/en/{path.name}.bz2"] = bz2.compress(path.read_bytes(), 1)
    return files


class MirrorServer(Loopback):
    """Serves `files`, a dict from path to bytes.

    `faults` maps a file's name to an iterable, with a fault or None for each GET of it. Beside
    those of `Handler.fail` there are "cut" (after half of what is asked for), "damaged", "gzip",
    "no-length" and "no-length-cut".
    """

    def __init__(self, files, faults=None, ranges=True, head=True):
        super().__init__()
        self.files, self.ranges, self.head = dict(files), ranges, head
        self.faults = {name: iter(script) for name, script in (faults or {}).items()}
        self.requests = []

    def gets(self, name):
        """The Range header, or None, of each GET of a file."""
        gets = [r for r in self.requests if r.method == "GET" and r.path.endswith(name)]
        return [request.headers.get("Range") for request in gets]

    def serve(self, handler):
        path = handler.path.lstrip("/")
        self.requests.append(Request(handler.command, path, dict(handler.headers)))
        if handler.command == "HEAD":
            fault = None if self.head else 501
        else:
            fault = next(self.faults.get(path.rpartition("/")[2], iter(())), None)
        if not handler.fail(fault or (path not in self.files and 404) or None):
            self._send(handler, self.files[path], fault)

    def _send(self, handler, body, fault):
        status, headers = 200, {"ETag": f'"{hashlib.md5(body).hexdigest()}"'}
        if self.ranges and (asked := re.match(r"bytes=(\d+)-", handler.headers["Range"] or "")):
            start, total = int(asked[1]), len(body)
            span = f"{start}-{total - 1}" if start < total else "*"
            status, body = 206 if start < total else 416, body[start:]
            headers["Content-Range"] = f"bytes {span}/{total}"
        if fault == "damaged":
            body = body[:100] + bytes([body[100] ^ 1]) + body[101:]
        if fault == "gzip":
            body, headers["Content-Encoding"] = gzip.compress(body), "gzip"
        if fault in ("no-length", "no-length-cut"):
            headers["Content-Length"] = None
        cut = fault in ("cut", "no-length-cut")
        handler.reply(status, body, headers, sent=len(body) // 2 if cut else None)
