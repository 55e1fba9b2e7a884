"""Serving the viewer to this machine alone."""

import logging
import socket

from flask import Flask
from werkzeug.serving import BaseWSGIServer, make_server

from pipeline.errors import TriplepointError
from triplepoint.web.viewer.app import LOOPBACK

USUAL_PORT = 8765


def listen(app: Flask, port: int | None) -> BaseWSGIServer:
    """A server that is ready for requests. Without `port` it takes the usual one, or a free one."""
    logging.getLogger("werkzeug").setLevel(logging.WARNING)
    try:
        # Left to open the socket itself, werkzeug would end the process when the port is taken.
        with socket.create_server((LOOPBACK, USUAL_PORT if port is None else port)) as listener:
            taken = listener.getsockname()[1]
            return make_server(LOOPBACK, taken, app, threaded=True, fd=listener.fileno())
    except OSError as error:
        if port is None:
            return listen(app, 0)
        raise TriplepointError(
            f"Port {port} is in use or not allowed. Choose another --port, or leave it out."
        ) from error
