"""The example package, and the tutorial that walks through it."""

import ast
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.support.painted import PATCH_PX
from tests.support.runs import result, rows
from tests.support.scenes import STROMA, TUMOUR

CHECKOUT = Path(__file__).parents[2]
EXAMPLE = CHECKOUT / "examples" / "sampler-plugin"
SOURCE = (EXAMPLE / "slidescout_front.py").read_text("utf-8")


def blocks(language):
    tutorial = (CHECKOUT / "docs" / "plugins.md").read_text("utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", tutorial, re.DOTALL | re.MULTILINE)


@pytest.fixture
def front(install):
    install("slidescout_front", SOURCE)


@pytest.fixture
def call(painted, tmp_path):
    (config,) = blocks("yaml")
    (tmp_path / "front.yaml").write_text(config, "utf-8")
    settings = [
        "--config",
        tmp_path / "front.yaml",
        "--model",
        painted.model,
        "--set",
        "tissue=brightness",
    ]
    return ["run", painted.slide, *settings, "--out", tmp_path / "out"]


def test_it_imports_only_the_contracts_of_slidescout():
    imports = [it for it in ast.parse(SOURCE).body if isinstance(it, ast.Import | ast.ImportFrom)]
    modules = {getattr(it, "module", it.names[0].name).partition(".")[0] for it in imports}
    assert modules == {"numpy", "scipy", "slidescout_contracts"}


def test_it_finds_the_painted_edge_and_leaves_the_ratio_right(cli, front, call, painted, tmp_path):
    assert cli(*call, "--workers", 0, "--set", "sampler.spacing_um=192").status == 0
    folder, layout = tmp_path / "out" / "case 1.v2", painted.layout
    seen = np.zeros(layout.shape, bool)
    for row in rows(folder / "patches.csv"):
        if row["purpose"] in ("survey", "front"):
            seen[int(row["miny"]) // PATCH_PX, int(row["minx"]) // PATCH_PX] = True
    y, x = np.indices(layout.shape) + 0.5
    from_edge = np.abs(np.hypot(y - 17, x - 22) - 10)
    assert seen[from_edge < 1].mean() > 0.9
    assert seen[from_edge > 6].mean() < 0.2
    truth = (layout == STROMA).sum() / np.isin(layout, [STROMA, TUMOUR]).sum()
    ratio = result(folder)["results"]["tsr"]["roi"]
    assert ratio["stroma_fraction"] == pytest.approx(truth, abs=0.06)


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ("band=1", "Did you mean 'band_um'?"),
        ("band_um=0", "'band_um' is 0: Input should be greater"),
    ],
)
def test_its_options_are_validated(cli, front, call, setting, words):
    finished = cli(*call, "--workers", 0, "--set", f"sampler.{setting}")
    assert finished.status == 2
    assert words in finished.err


def test_it_is_listed_with_its_help(cli, front):
    listed = cli("plugins", "front").out
    assert all(words in listed for words in ("slidescout_front", "band_um=300", "either side"))


def test_the_tutorials_code_is_the_examples_or_else_passes_its_own_test(front):
    files = [it.read_text("utf-8") for it in EXAMPLE.iterdir() if it.suffix in (".py", ".toml")]
    code = [*blocks("python"), *blocks("toml")]
    (own,) = [block for block in code if not any(block in file for file in files)]
    for source in (own, (EXAMPLE / "test_front.py").read_text("utf-8")):
        exec(source, names := {"__name__": "tutorial"})
        (test,) = [value for name, value in names.items() if name.startswith("test_")]
        test()


@pytest.mark.slow
def test_it_works_after_pip_install(call, tmp_path):
    def python(*arguments):
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
        command = [sys.executable, "-m", *arguments]
        return subprocess.check_output(command, env=environment, cwd=tmp_path, text=True)

    python("pip", "install", "--no-deps", "--target", "site", EXAMPLE)
    assert "From slidescout-front" in python("slidescout", "plugins")
    python("slidescout", *call)
    assert "front" in {row["purpose"] for row in rows(tmp_path / "out/case 1.v2/patches.csv")}
