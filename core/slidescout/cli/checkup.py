"""What `doctor` checks."""

import platform
from collections.abc import Iterator
from importlib import import_module
from importlib.metadata import distributions, version
from importlib.util import find_spec
from typing import Literal, NamedTuple

import numpy as np

from slidescout_contracts import Classifier, Device, Precision, SlidescoutError
from slidescout_contracts.system import usable_cores

from ..cohorts.hardware import visible_gpus
from ..models import PluginHost
from ..registry import Registry

_COMPILED = ("openslide", "imagecodecs", "simplejpeg", "cv2", "shapely")
_EXTRAS = {"train": "timm", "cluster": "distributed", "dicom": "wsidicom"}
_MOST_APART = 0.01


class Finding(NamedTuple):
    state: Literal["ok", "absent", "FAULT"]
    subject: str
    text: str


def checkup(model: str, need_gpu: bool) -> Iterator[Finding]:
    machine = f"Python {platform.python_version()}, {usable_cores()} cores"
    yield Finding("ok", "slidescout", f"{version('slidescout')}, {machine}")
    yield from _libraries()
    yield _onnxruntime_builds()
    registry = Registry.installed()
    yield from (Finding("FAULT", "plugin", problem) for problem in registry.problems())
    yield from _devices(registry, model, need_gpu)


def _libraries() -> Iterator[Finding]:
    for name in _COMPILED:
        try:
            yield Finding("ok", name, import_module(name).__version__)
        except (ImportError, OSError) as error:
            yield Finding("FAULT", name, f"does not load ({error}). Install slidescout again.")
    for extra, module in _EXTRAS.items():
        if find_spec(module):
            yield Finding("ok", f"[{extra}]", f"{module} {version(module)}")
        else:
            yield Finding("absent", f"[{extra}]", f'optional: pip install ".[{extra}]"')


def _onnxruntime_builds() -> Finding:
    names = ("onnxruntime", "onnxruntime-gpu")
    builds = {name: each.version for name in names for each in distributions(name=name)}
    listed = " and ".join(map(" ".join, builds.items()))
    if len(builds) == 1:
        return Finding("ok", "onnxruntime", listed)
    cause = f"{listed} share their files. Uninstall both." if builds else "is missing."
    return Finding("FAULT", "onnxruntime", f"{cause} Install slidescout again.")


def _devices(registry: Registry, model: str, need_gpu: bool) -> Iterator[Finding]:
    def load(device: Device, precision: Precision = "auto") -> Classifier:
        return PluginHost(registry, device, precision).load_model(model)

    subject = "CPU"
    try:
        cpu = load("cpu").runtime
        yield Finding("ok", subject, " ".join([f"{model} runs in {cpu.precision}.", *cpu.notes]))
        subject = "GPU"
        gpu = load("cuda" if need_gpu else "auto").runtime
        if gpu.device != "cuda":
            reasons = " ".join(note for note in gpu.notes if note not in cpu.notes)
            yield Finding("FAULT" if reasons else "absent", subject, reasons or "none is visible")
        elif (apart := _apart(load("cpu", "fp32"), load("cuda", "fp32"))) > _MOST_APART:
            wrong = f"its probabilities are {apart:.2g} from the CPU's. Update the driver."
            yield Finding("FAULT", subject, wrong)
        else:
            runs = f"{model} runs in {gpu.precision}; in fp32 it is {apart:.0e} from the CPU."
            yield Finding(
                "ok", subject, " ".join([f"{len(visible_gpus())} visible.", runs, *gpu.notes])
            )
    except SlidescoutError as error:
        yield Finding("FAULT", subject, str(error))


def _apart(one: Classifier, other: Classifier) -> float:
    side = one.card.patch_px
    patches = np.random.default_rng(0).integers(100, 256, (4, side, side, 3), np.uint8)
    return float(np.abs(one.predict(patches) - other.predict(patches)).max())
