from pathlib import Path

import numpy as np
import pytest

from slidescout.patchsets.opening import open_patch_set
from slidescout_contracts import ModelCard, ModelError
from tests.support.models import COLOURS, ROLES, normalised

torch = pytest.importorskip("torch")
nn = torch.nn

from slidescout_plugins.classifiers.export.from_torch import export_model  # noqa: E402
from slidescout_plugins.classifiers.export.pooling import replace_adaptive_pooling  # noqa: E402

SCALING = {"mean": (0.7, 0.5, 0.6), "std": (0.2, 0.25, 0.3)}
CARD = ModelCard(format=1, classes=list(COLOURS), patch_px=32, mpp=0.5, roles=ROLES)


def small_network():
    torch.manual_seed(0)
    return nn.Sequential(
        nn.Conv2d(3, 8, 3, stride=3),
        nn.BatchNorm2d(8),
        nn.ReLU(),
        nn.AdaptiveAvgPool2d(7),
        nn.Flatten(),
        nn.Dropout(),
        nn.Linear(8 * 49, 3),
    )


def test_an_export_is_quiet_private_and_matches_torch(
    load, tmp_path, class_folders, patches, capfd
):
    network, data = small_network(), open_patch_set(class_folders)
    samples = {
        "calibration": (data, np.arange(0, 60, 2)),
        "validation": (data, np.arange(1, 60, 2)),
    }
    card = export_model(network, CARD, tmp_path, **SCALING, **samples)
    assert capfd.readouterr() == ("", "")
    assert network.training
    assert card == ModelCard.read(tmp_path)
    assert {name: check.patches for name, check in card.checks.items()} == {"fp16": 30, "int8": 30}
    files = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    graphs = {"model.onnx", "model.fp16.onnx", "model.int8.onnx"}
    assert set(files) == {"card.json", "model.safetensors", *graphs}
    for private in (str(Path(torch.__file__).parent), str(tmp_path), "stack_trace"):
        assert not any(private.encode() in content for content in files.values())

    expected = network.eval()(torch.tensor(normalised(patches, **SCALING))).softmax(1).detach()
    for precision, tolerance in (("fp32", 1e-5), ("fp16", 2e-3)):
        found = load(tmp_path, precision=precision).predict(patches)
        np.testing.assert_allclose(found, expected, atol=tolerance)
    calibrated_on = data.read(np.arange(60))
    np.testing.assert_allclose(
        load(tmp_path, precision="int8").predict(calibrated_on),
        load(tmp_path, precision="fp32").predict(calibrated_on),
        atol=0.02,
    )


@pytest.mark.parametrize("side", [4, 7, 8, 14], ids=["150 px", "224 px", "256 px", "448 px"])
def test_exportable_pooling_equals_torchs(side):
    features, network = torch.rand(2, 3, side, side), nn.Sequential(nn.AdaptiveAvgPool2d((7, 7)))
    expected = network(features)
    replace_adaptive_pooling(network)
    assert not isinstance(network[0], nn.AdaptiveAvgPool2d)
    torch.testing.assert_close(network(features), expected)


def test_a_graph_that_differs_from_torch_leaves_the_folder_as_it_was(folder):
    class Fickle(nn.Module):
        def forward(self, images):
            return images.mean(dim=(2, 3)) * (-1 if torch.onnx.is_in_onnx_export() else 1)

    before = {path: path.read_bytes() for path in folder.iterdir()}
    with pytest.raises(ModelError, match="differ from the network's"):
        export_model(Fickle(), CARD, folder, **SCALING, calibration=None, validation=None)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before
