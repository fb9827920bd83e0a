import sys

import pytest

from tests.support import packages
from tests.support.runs import strip


@pytest.fixture
def run(cli, painted, tmp_path):
    """A tiny slide, in this process, with little besides the plugin on trial."""
    call = ["run", strip(tmp_path / "a.tiff"), "--model", painted.model, "--out", tmp_path / "out"]
    quick = [
        "--workers",
        0,
        "--sampler",
        "grid",
        "--set",
        "aggregators=[]",
        "--set",
        "tissue=brightness",
    ]
    return lambda *more: cli(*call, *quick, *more)


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Makes a package of one module's source."""
    modules = []

    def install(package, source):
        packages.install(tmp_path / "site", monkeypatch, package, package)
        (tmp_path / "site" / f"{package}.py").write_text(source, "utf-8")
        modules.append(package)

    yield install
    for module in modules:
        sys.modules.pop(module, None)
