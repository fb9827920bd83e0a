import pytest

from slidescout.engine.looking import Microscope
from tests.support.packages import install


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def run(cli, painted, out):
    """In this process, which is quicker. Later options win."""
    return lambda *more: cli("run", "--model", painted.model, "--out", out, "--workers", 0, *more)


@pytest.fixture
def classified(monkeypatch):
    """The size of each round that reaches the model."""
    rounds, look = [], Microscope.__call__
    monkeypatch.setattr(
        Microscope, "__call__", lambda self, xy: rounds.append(len(xy)) or look(self, xy)
    )
    return rounds


@pytest.fixture
def trouble(tmp_path, monkeypatch):
    """Installs the `trouble` aggregator. A worker that hangs writes its pid to the path given."""
    install(tmp_path / "site", monkeypatch, "trouble", "tests.support.trouble")
    monkeypatch.setenv("TROUBLE_NOTE", str(tmp_path / "hanging"))
    return tmp_path / "hanging"
