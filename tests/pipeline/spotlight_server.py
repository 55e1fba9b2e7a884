"""A stand-in for DBpedia Spotlight that follows its protocol, oddities included."""

import json
import re
import threading
import time
from urllib.parse import parse_qs

from pipeline.names import DBR
from pipeline.sources.dbpedia.spotlight.dispatch import PROBE
from tests.pipeline.loopback import Loopback

JSON = {"Content-Type": "application/json"}
STACK_TRACE = b"java.lang.StringIndexOutOfBoundsException: 4\n\tat java.lang.String.charAt\n"


def phrase_finder(titles):
    """From {phrase: title}, a function that finds the longest phrases in a text."""
    phrases = sorted(titles, key=len, reverse=True)
    pattern = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, phrases))})(?!\w)")
    return lambda text: [(*m.span(), titles[m[0]]) for m in pattern.finditer(text)]


class SpotlightServer(Loopback):
    """`find` is {phrase: title}, or a function from a text to its (start, end, title) spans.

    If the function returns a dict, that is the whole response. `fault(text, number)` gives the
    fault for a request, or None; requests are numbered from 0. The faults are those of
    `Handler.fail`, "reject" (a 400 with a stack trace), and bytes to send as the JSON.
    """

    def __init__(self, find, fault=None, threads=5, seconds=0.0):
        super().__init__()
        self.find = find if callable(find) else phrase_finder(find)
        self.fault = fault or (lambda text, number: None)
        self.seconds = seconds
        self.requests = []
        """The form of every request."""
        self._free_threads = threading.Semaphore(threads)

    @property
    def texts(self):
        """The texts sent, without the client's probes."""
        return [form["text"] for form in self.requests if form["text"] != PROBE]

    def serve(self, handler):
        body = handler.rfile.read(int(handler.headers["Content-Length"] or 0)).decode()
        form = {"text": ""} | {name: values[0] for name, values in parse_qs(body).items()}
        with self.lock:
            fault = self.fault(form["text"], len(self.requests))
            self.requests.append(form)
        if handler.fail(404 if handler.path != "/rest/annotate" else fault):
            return
        if fault == "reject" or not form["text"].strip():
            handler.reply(400, STACK_TRACE, JSON)
        elif handler.headers["Accept"] != "application/json":
            handler.fail("html")
        else:
            handler.reply(200, fault or self._answer(form), JSON)

    def _answer(self, form):
        with self._free_threads:
            time.sleep(self.seconds)
            found = self.find(form["text"])
        response = found if isinstance(found, dict) else _response(form, found)
        return json.dumps(response, ensure_ascii=False).encode()


def _response(form, spans):
    text = form["text"]
    response = {
        "@text": " ".join(text.split()),
        "@confidence": form.get("confidence", "0.5"),
        "@support": form.get("support", "0"),
        **{"@types": "", "@sparql": "", "@policy": "whitelist"},
    }
    resources = [
        {
            "@URI": title if "://" in title else DBR + title.replace(" ", "_"),
            "@surfaceForm": " ".join(text[start:end].replace("’", "'").split()),
            "@offset": str(len(text[:start].encode("utf-16-le")) // 2),
            **{"@support": "12", "@types": "", "@similarityScore": "0.99"},
            "@percentageOfSecondRank": "6.5E-4",
        }
        for start, end, title in spans
    ]
    return response | ({"Resources": resources} if resources else {})
