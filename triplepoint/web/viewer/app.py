"""The viewer's routes: a static page, and the corpus as JSON."""

import mimetypes
from dataclasses import asdict
from typing import Any

from flask import Flask, Response, request

from pipeline.errors import TriplepointError
from pipeline.names import PREFIXES
from triplepoint.inspection.corpus import Corpus
from triplepoint.web.viewer.browser import Browser, Query
from triplepoint.web.viewer.trace import Tracer

LOOPBACK = "127.0.0.1"
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}

Json = dict[str, Any]


def create_app(corpus: Corpus, tracer: Tracer | None = None) -> Flask:
    # Windows may list JavaScript as plain text, which browsers refuse to run as a module.
    mimetypes.add_type("text/javascript", ".js")
    app = Flask(__name__)
    # Another site can point its own name at 127.0.0.1, and would then be able to read the corpus.
    app.config["TRUSTED_HOSTS"] = [LOOPBACK, "localhost"]
    browser = Browser(corpus)

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.get("/api/corpus")
    def overview() -> Json:
        return {
            "manifest": asdict(corpus.manifest),
            "classes": corpus.index.classes.most_common(),
            "prefixes": PREFIXES,
            "system": tracer and tracer.run.system,
        }

    @app.get("/api/statistics")
    def statistics() -> Json:
        return {"tables": [asdict(table) for table in corpus.tables]}

    @app.get("/api/list")
    def listing() -> Json:
        start, size = request.args.get("start", 0, int), request.args.get("size", 1, int)
        return browser.page(_query(), start, size)

    @app.get("/api/example")
    def example() -> Json:
        return browser.describe(_query(), position())

    @app.get("/api/generation")
    def generation() -> Json:
        if tracer is None:
            raise TriplepointError("This viewer has no run. Start it again with --run.")
        return tracer.trace(position())

    @app.get("/api/forms")
    def forms() -> Json:
        entity = request.args.get("entity", "")
        named = corpus.index.entries(corpus.index.named(entity)[:1])
        return {"forms": corpus.forms(entity), "article": any(e.item == entity for e in named)}

    def position() -> int:
        found = corpus.index.find(request.args.get("entity", ""))
        nth = request.args.get("n", 1, int)
        if not 1 <= nth <= len(found):
            raise TriplepointError(f"This entity has no example {nth}. It has {len(found)}.")
        return int(found[nth - 1])

    @app.errorhandler(TriplepointError)
    def explain(error: TriplepointError) -> tuple[Json, int]:
        return {"error": str(error)}, 422

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    return app


def _query() -> Query:
    return Query(*(request.args.get(name, "").strip() or None for name in ("q", "class", "split")))
