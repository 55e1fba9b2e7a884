"""What the viewer and the study share: a guarded Flask app, its socket, and opening a browser."""

import logging
import mimetypes
import os
import socket
import sys
import webbrowser

from flask import Blueprint, Flask, Response
from werkzeug.exceptions import HTTPException
from werkzeug.serving import BaseWSGIServer, make_server

from pipeline.errors import TriplepointError

LOOPBACK = "127.0.0.1"
LARGEST_REQUEST = 1 << 20

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}


def new_app(module: str) -> Flask:
    """An app with the `static` folder beside `module`, and `shared`. It tells errors as JSON."""
    # Windows may list JavaScript as plain text, which browsers refuse to run as a module.
    mimetypes.add_type("text/javascript", ".js")
    app = Flask(module)
    app.json.sort_keys = False  # type: ignore[attr-defined]
    app.config["MAX_CONTENT_LENGTH"] = LARGEST_REQUEST
    app.register_blueprint(Blueprint("shared", __name__, static_folder="shared"))

    @app.errorhandler(TriplepointError)
    def explain(error: TriplepointError) -> tuple[dict[str, str], int]:
        return {"error": str(error)}, 422

    @app.errorhandler(413)
    def refuse(_: HTTPException) -> tuple[dict[str, str], int]:
        return {"error": f"That is over {LARGEST_REQUEST >> 20} MB. Send less."}, 413

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    return app


def listen(app: Flask, port: int | None, usual: int = 0, host: str = LOOPBACK) -> BaseWSGIServer:
    """A server that is ready for requests. Without `port` it takes `usual`, or a free one."""
    logging.getLogger("werkzeug").setLevel(logging.WARNING)
    address = host, usual if port is None else port
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        # Left to open the socket itself, werkzeug would end the process when the port is taken.
        with socket.create_server(address, family=family, backlog=1024) as listener:
            taken = listener.getsockname()[1]
            return make_server(host, taken, app, threaded=True, fd=listener.fileno())
    except OSError as error:
        if port is None:
            return listen(app, 0, host=host)
        raise TriplepointError(
            f"Port {port} of {host} is in use or not allowed ({error.strerror}). Stop the server "
            "that has it, or choose another --port."
        ) from error


def open_in_browser(url: str) -> None:
    """Only from a terminal with a screen: over SSH, Linux would open a text browser in it."""
    has_screen = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ)
    if sys.stdout.isatty() and has_screen:
        webbrowser.open(url)
