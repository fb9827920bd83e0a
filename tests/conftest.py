import os
import signal
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

from slidescout.cli.app import main
from tests.support.painted import paint, painted_model, small_layout

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
# A shell's background job ignores Ctrl-C, and so would the commands that tests start.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real, public data."""
    folder = Path(os.environ.get("SLIDESCOUT_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the real data is absent: set SLIDESCOUT_DATA")
    return folder


@dataclass
class Finished:
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    """Run the command line in this process."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(each) for each in arguments])
        return Finished(stop.value.code, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def painted(tmp_path_factory):
    """A small synthetic slide with a known layout, and a model for it. Both are shared."""
    folder, layout = tmp_path_factory.mktemp("painted"), small_layout()
    slide = paint(folder / "case 1.v2.tiff", layout)
    return SimpleNamespace(slide=slide, layout=layout, model=painted_model(folder / "model"))
