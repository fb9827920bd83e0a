"""Drives the Chromium on PATH. A test module takes the fixtures by importing them:

from tests.support.browser import browser, tab  # noqa: F401
"""

import io
import shutil
from urllib.parse import urlsplit

import numpy as np
import pytest
from PIL import Image

LAPTOP = {"width": 1440, "height": 900}


class Tab:
    """A page that notes every error, and stops every request that leaves its own server."""

    def __init__(self, page):
        self.page = page
        self.errors = []
        self.outside = []
        self._home = None
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("console", lambda line: line.type == "error" and self.errors.append(line.text))
        page.route(self._is_outside, self._stop)

    def open(self, address):
        """`address` is a URL, or the path of a file."""
        url = address if isinstance(address, str) else address.as_uri()
        self._home = urlsplit(url)[:2]
        self.page.goto(url)
        return self.page

    def pixels(self, selector=None):
        """What the page, or one element of it, looks like: RGB, [height, width, 3]."""
        png = (self.page.locator(selector) if selector else self.page).screenshot()
        return np.asarray(Image.open(io.BytesIO(png)).convert("RGB"))

    def _is_outside(self, url):
        return not url.startswith(("data:", "blob:")) and urlsplit(url)[:2] != self._home

    def _stop(self, route):
        self.outside.append(route.request.url)
        route.abort()


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("Chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture
def tab(browser):
    """Fails the test after a console error or an outside request."""
    with browser.new_context(viewport=LAPTOP) as context:
        tab = Tab(context.new_page())
        yield tab
    assert tab.errors == []
    assert tab.outside == []
