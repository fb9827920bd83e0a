"""The commands and code of the README and the tutorials, run as they are written."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.annotations import write_asap
from tests.support.painted import paint, small_layout
from tests.support.runs import result, statuses

CHECKOUT = Path(__file__).parents[2]
PAGES = [*CHECKOUT.glob("*.md"), *CHECKOUT.glob("docs/**/*.md"), *CHECKOUT.glob("examples/*/*.md")]


def blocks(page, language):
    text = (CHECKOUT / page).read_text("utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    return [shlex.split(line, comments=True) for line in lines]


def slide(path):
    Path(path).parent.mkdir(exist_ok=True)
    return paint(Path(path), small_layout(), mpp=0.5)


def follow(page, cli):
    for program, *arguments in commands(page):
        assert program == "slidescout"
        finished = cli(*arguments)
        assert finished.status == 0, finished.err


def test_the_readmes_commands_run_the_demo_a_slide_and_the_tests(tmp_path):
    installed = [f"VENV={sys.prefix}", f"OUT={tmp_path}"]
    installed += [f"--assume-old={sys.prefix}/{stamp}" for stamp in (".run", ".dev")]

    def make(*command):
        return subprocess.check_output([*command, *installed], cwd=CHECKOUT, text=True)

    demo, own, tests = commands("README.md")
    # Other tests run the demo, and this is one of the tests.
    assert "slidescout demo" in make(*demo, "--dry-run")
    assert "pytest" in make(*tests, "--dry-run")
    make(*own, f"SLIDE={slide(tmp_path / 'a $(slide).svs')}")
    assert statuses(tmp_path) == {"a $(slide)": "ok"}


def test_getting_started(cli, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name in ("slide", "slides/a", "slides/b"):
        slide(f"{name}.svs")
    follow("docs/getting-started.md", cli)
    assert Path("results/slide/heatmap.ome.tif").exists()
    assert statuses(Path("cohort")) == {"a": "ok", "b": "ok"}

    exec(*blocks("docs/getting-started.md", "python"), {})
    hotspot = result(Path("results/slide"))["results"]["tsr"]["hotspot"]
    assert capsys.readouterr().out.startswith(str(hotspot["stroma_fraction"]))


def test_the_python_of_the_configuration_page(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    slide("slide.svs")
    exec(*blocks("docs/configuration.md", "python"), {})
    assert statuses(Path("results")) == {"slide": "ok"}
    assert "'tumor'" in capsys.readouterr().out


@pytest.mark.slow
def test_training(cli, tmp_path, monkeypatch):
    pytest.importorskip("torch")
    monkeypatch.chdir(tmp_path)
    for name in "ab":
        slide(f"slides/{name}.svs")
        write_asap(Path(f"outlines/{name}.xml"), ("_0", [(400, 300), (1000, 300), (700, 900)]))
    slide("new-slide.svs")
    follow("docs/training.md", cli)
    assert statuses(Path("results")) == {"new-slide": "ok"}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", it).replace(" ", "-").lower() for it in headings
            ]
