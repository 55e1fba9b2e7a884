"""The study's routes. Each lies under a secret token, which says who is asking."""

import secrets
from dataclasses import asdict

from flask import Flask, Response, abort, request

from pipeline.errors import TriplepointError
from triplepoint.study import results
from triplepoint.study.design import Task
from triplepoint.study.pages import Json, Pages
from triplepoint.web.server import new_app

_UNKNOWN_LINK = "This link is not one of the study's. Check that you have copied all of it."


def create_app(pages: Pages, organiser: str) -> Flask:
    """`organiser` is the token of the page with the raters' links and the results."""
    app = new_app(__name__)

    def rater(token: str) -> str:
        return pages.rater_of(token) or abort(404, _UNKNOWN_LINK)

    def check_organiser(token: str) -> None:
        if not secrets.compare_digest(token.encode(), organiser.encode()):
            abort(404, _UNKNOWN_LINK)

    @app.get("/")
    def front_page() -> Response:
        abort(404, "To take part in this study, open the link that you were sent.")

    @app.get("/rate/<token>")
    def rater_page(token: str) -> Response:
        rater(token)
        return app.send_static_file("rate.html")

    @app.get("/rate/<token>/tasks")
    def overview(token: str) -> Json:
        return pages.overview(rater(token))

    @app.post("/rate/<token>/tasks/<task>")
    def page(token: str, task: str) -> Json:
        name = rater(token)
        if task not in pages.study.tasks:
            raise TriplepointError("This study has no such task. Open your link again.")
        return pages.page(name, Task(task))

    @app.put(f"/rate/<token>/pages/<page>/<int:position>/<int(max={2**53}):revision>")
    def save_draft(token: str, page: str, position: int, revision: int) -> Json:
        pages.save_draft(rater(token), page, position, request.json, revision)
        return {}

    @app.post("/rate/<token>/pages/<page>")
    def submit(token: str, page: str) -> Json:
        return {"outcome": pages.submit(rater(token), page, request.json)}

    @app.get("/organise/<token>")
    def organiser_page(token: str) -> Response:
        check_organiser(token)
        return app.send_static_file("organise.html")

    @app.get("/organise/<token>/state")
    def state(token: str) -> Json:
        check_organiser(token)
        tables = results.tables(results.figures(pages.study, pages.store))
        raters = [rater._asdict() for rater in pages.store.raters() if rater.token]
        return {"raters": raters, "tables": list(map(asdict, tables))}

    @app.post("/organise/<token>/raters")
    def invite(token: str) -> Json:
        check_organiser(token)
        pages.store.invite(1 + sum(bool(r.token) and not r.excluded for r in pages.store.raters()))
        return {}

    return app
