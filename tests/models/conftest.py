import numpy as np
import pytest
from PIL import Image

from slidescout.models import PluginHost
from slidescout.registry import Registry
from tests.support.models import COLOURS, ROLES, colour_model


@pytest.fixture(scope="session")
def load():
    registry = Registry.installed()

    def load(name, device="cpu", precision="auto", classifier="onnx", **options):
        return PluginHost(registry, device, precision).load_model(str(name), classifier, options)

    return load


@pytest.fixture
def folder(tmp_path):
    return colour_model(tmp_path / "model", COLOURS, ROLES)


@pytest.fixture(scope="session")
def patches():
    """Synthetic: eleven noisy patches of different colours."""
    random = np.random.default_rng(1)
    noisy = random.uniform(40, 220, (11, 1, 1, 3)) + random.normal(0, 20, (11, 32, 32, 3))
    return noisy.clip(0, 255).astype(np.uint8)


@pytest.fixture(scope="session")
def class_folders(tmp_path_factory):
    """Synthetic: twenty noisy 32 px images of each class's colour."""
    root, random = tmp_path_factory.mktemp("classes"), np.random.default_rng(2)
    for name, colour in COLOURS.items():
        (root / name).mkdir()
        for index, pixels in enumerate(random.normal(colour, 15, (20, 32, 32, 3))):
            Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(root / name / f"{index}.png")
    return root
