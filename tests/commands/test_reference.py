from pathlib import Path

from slidescout.cli.reference import pages

FOLDER = Path(__file__).parents[2] / "docs" / "reference"


def test_the_reference_is_current():
    stale = [name for name, text in pages().items() if (FOLDER / name).read_text("utf-8") != text]
    assert not stale, "Run: python -m slidescout.cli.reference docs/reference"


def test_plugins_prints_the_reference_of_an_option(cli):
    assert (
        "| `stride` | `1` | at least 0.0625 | The step" in cli("plugins", "grid", "--markdown").out
    )
