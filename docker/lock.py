"""Pins every package of every image, from pyproject.toml: `python docker/lock.py`, with uv.

Existing pins are kept where they still fit. Arguments go to uv, as in `--upgrade-package numpy`.
"""

import subprocess
import sys
import tomllib
from pathlib import Path

from packaging.requirements import Requirement

LOCKS = Path(__file__).with_name("locks")
PYPROJECT = Path(__file__).parents[1] / "pyproject.toml"
PYTHON = PYPROJECT.with_name(".python-version").read_text().strip()
IMAGE = {"sys_platform": "linux", "platform_machine": "x86_64", "python_version": PYTHON}
# The largest is first, and binds the others, so that a package has one version in all images.
EXTRAS = {
    "train": ["cuda", "cluster", "dicom", "train"],
    "gpu": ["cuda", "cluster", "dicom"],
    "cpu": [],
}


def requirements(target: str) -> list[Requirement]:
    """What pyproject.toml asks of an image, or of the stage that builds the wheel."""
    settings = tomllib.loads(PYPROJECT.read_text())
    if target == "build":
        return [*map(Requirement, settings["build-system"]["requires"])]
    project = settings["project"]
    extras = [line for extra in EXTRAS[target] for line in project["optional-dependencies"][extra]]
    wanted = [*map(Requirement, project["dependencies"] + extras)]
    wanted = [each for each in wanted if not each.marker or each.marker.evaluate(IMAGE)]
    for each in wanted:
        each.marker = None
        if (target, each.name) == ("cpu", "onnxruntime-gpu"):
            each.name = "onnxruntime"
    return wanted


def lock(target: str, *options: str) -> None:
    command = [sys.executable, "-m", "uv", "pip", "compile", "-", "--quiet", "--no-annotate"]
    command += ["--python-version", PYTHON, "--only-binary", ":all:"]
    command += ["--python-platform", "x86_64-manylinux_2_40"]
    command += ["--custom-compile-command", "python docker/lock.py"]
    command += ["--output-file", str(LOCKS / f"{target}.txt"), *options]
    subprocess.run(command, input="\n".join(map(str, requirements(target))), text=True, check=True)


if __name__ == "__main__":
    largest, *others = [*EXTRAS, "build"]
    lock(largest, *sys.argv[1:])
    for other in others:
        lock(other, "--constraint", str(LOCKS / f"{largest}.txt"), *sys.argv[1:])
