"""These tests need an NVIDIA GPU. Where there is one, a missing library is a failure."""

import pytest

from slidescout.cohorts.hardware import visible_gpus
from slidescout.models import PluginHost
from slidescout.registry import Registry


@pytest.fixture(scope="session", autouse=True)
def _gpu():
    if not visible_gpus():
        pytest.skip("there is no NVIDIA GPU")


@pytest.fixture(scope="session")
def load():
    registry = Registry.installed()

    def load(name, device="cuda", precision="auto", classifier="onnx", **options):
        return PluginHost(registry, device, precision).load_model(str(name), classifier, options)

    return load
