"""A viewer on a free port, and requests to it."""

from contextlib import contextmanager
from threading import Thread
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

from slidescout.viewer.run_view import RunView
from slidescout.viewer.server import Viewer

_DIRECT = build_opener(ProxyHandler({}))


@contextmanager
def viewing(folder, slides=()):
    """The address of a viewer that ends with the block."""
    with Viewer(RunView(folder, slides)) as viewer:
        Thread(target=viewer.serve_forever, args=(0.01,)).start()
        try:
            yield viewer.url
        finally:
            viewer.shutdown()


def get(url, **headers):
    """The status and the body."""
    try:
        with _DIRECT.open(Request(url, headers=headers)) as response:
            return response.status, response.read()
    except HTTPError as error:
        with error:
            return error.status, error.read()
