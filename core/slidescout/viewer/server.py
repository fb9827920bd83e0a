"""Serves a run to whoever has its address, and to nobody else."""

import secrets
import sys
from socketserver import ThreadingMixIn
from typing import Any
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer

import bottle

from slidescout_contracts import ConfigError

from .routes import routes
from .run_view import RunView

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'"
    ),
    "X-Content-Type-Options": "nosniff",
    # No patient's tissue stays behind in the browser's disk cache.
    "Cache-Control": "no-store",
}


class Viewer(ThreadingMixIn, WSGIServer):
    daemon_threads = True
    request_queue_size = 64

    def __init__(self, run: RunView, host: str = "127.0.0.1", port: int = 0) -> None:
        try:
            super().__init__((host, port), _QuietHandler)
        except OSError as error:
            raise ConfigError(
                f"{host}:{port}: cannot listen there ({error.strerror}). "
                "Choose another --port or --host."
            ) from error
        shown = "127.0.0.1" if host == "0.0.0.0" else host
        # Every user of a shared machine can reach its ports, so the address holds a secret.
        secret = secrets.token_urlsafe(12)
        self.url = f"http://{shown}:{self.server_port}/{secret}/"
        self._hosts = {"127.0.0.1", "localhost", "[::1]", shown.lower()}
        self._secret = secret.encode()
        app = routes(run)
        app.default_error_handler = _as_text
        app.add_hook("before_request", self._admit)
        self.set_app(app)

    def handle_error(self, *request: Any) -> None:
        """A browser drops the requests for tiles that have left its view."""
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(*request)

    def _admit(self) -> None:
        # Any port will do, since Docker and SSH may map it to another.
        host = bottle.request.environ.get("HTTP_HOST", "").lower()
        if not {host, host.rpartition(":")[0]} & self._hosts:
            bottle.abort(403, "The viewer does not answer to this host name. Use 127.0.0.1.")
        secret, slash, _ = bottle.request.environ["PATH_INFO"][1:].partition("/")
        if not (slash and secrets.compare_digest(secret.encode(), self._secret)):
            bottle.abort(403, "Open the whole address that `slidescout view` printed.")
        bottle.request.path_shift()
        bottle.response.headers.update(_HEADERS)


def _as_text(error: bottle.HTTPError) -> str:
    bottle.response.content_type = "text/plain; charset=utf-8"
    bottle.response.headers.update(_HEADERS)
    return str(error.body)


class _QuietHandler(WSGIRequestHandler):
    def log_message(self, *_: Any, **__: Any) -> None:
        pass
