"""The viewer's routes: a static page, and the corpus as JSON."""

from dataclasses import asdict
from functools import cache
from threading import Lock
from typing import TYPE_CHECKING, Any

from flask import Flask, Response, g, request
from werkzeug.exceptions import BadRequest

from model.backbones import has_extra
from pipeline.errors import TriplepointError
from pipeline.names import PREFIXES
from triplepoint.inspection.corpus import Corpus
from triplepoint.web.server import LOOPBACK, new_app
from triplepoint.web.viewer.listing import LatestListing, Query
from triplepoint.web.viewer.trace import trace_example

if TYPE_CHECKING:
    from model.metrics.checker.judge import Checker
    from model.run import Run

Json = dict[str, Any]


def create_app(corpus: Corpus, run: "Run | None" = None) -> Flask:
    app = new_app(__name__)
    # Another site can point its own name at 127.0.0.1, and would then be able to read the corpus.
    app.config["TRUSTED_HOSTS"] = [LOOPBACK, "localhost"]
    latest, generating = LatestListing(corpus), Lock()

    @app.before_request
    def follow_rebuilds() -> Json | None:
        """A page that was loaded before a rebuild is told to load again."""
        if not request.path.startswith("/api/"):
            return None
        g.listing = latest.get()
        g.corpus, version = g.listing.corpus, g.listing.version
        return None if request.args.get("version", version) == version else {"rebuilt": True}

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.get("/api/corpus")
    def overview() -> Json:
        index = g.corpus.index
        return {
            "manifest": asdict(g.corpus.manifest),
            "version": g.listing.version,
            "classes": [(iri, index.class_names[iri], n) for iri, n in index.classes.most_common()],
            "prefixes": PREFIXES,
            "checks": has_extra() and g.corpus.manifest.traits.language == "en",
            "system": run and run.system,
        }

    @app.get("/api/statistics")
    def statistics() -> Json:
        return {"tables": [asdict(table) for table in g.corpus.tables]}

    @app.get("/api/list")
    def listing() -> Json:
        start, size = request.args.get("start", 0, int), request.args.get("size", 1, int)
        return g.listing.page(_query(), start, size)

    @app.get("/api/example")
    def example() -> Json:
        return g.listing.describe(_query(), _position())

    @app.get("/api/generation")
    def generation() -> Json:
        if run is None:
            raise TriplepointError("This viewer has no run. Start it again with --run.")
        with generating:
            return trace_example(run, g.corpus, _position())

    @app.post("/api/pasted")
    def pasted() -> Json:
        from triplepoint.web.viewer.pasted import write_about

        match request.json:
            case {
                "text": str(text),
                "entity": str() | None as entity,
                "only": list() | None as only,
            }:
                with generating:
                    return write_about(
                        run, text, entity, only and [n for n in only if type(n) is int]
                    )
        raise BadRequest

    @app.post("/api/check")
    def check() -> Json:
        match request.json:
            case {"text": str(text), "facts": list(facts)} if all(map(_is_fact, facts)):
                with generating:
                    return asdict(_checker().judge([(list(map(tuple, facts)), text)])[0])
        raise BadRequest

    @app.get("/api/forms")
    def forms() -> Json:
        entity, index = request.args.get("entity", ""), g.corpus.index
        own = [form for form in g.corpus.forms(entity) if form["entity"] == entity]
        return {"forms": own, "article": entity in index.items(index.named(entity))}

    return app


@cache
def _checker() -> "Checker":
    from model.metrics.checker.judge import Checker

    return Checker.load()


def _is_fact(fact: object) -> bool:
    return isinstance(fact, list) and [type(part) for part in fact] == [str] * 3


def _query() -> Query:
    return Query(*(request.args.get(name, "").strip() or None for name in ("q", "class", "split")))


def _position() -> int:
    found = g.corpus.index.find(request.args.get("entity", ""))
    nth = request.args.get("n", 1, int)
    if not 1 <= nth <= len(found):
        raise TriplepointError(f"This entity has no example {nth}. It has {len(found)}.")
    return int(found[nth - 1])
