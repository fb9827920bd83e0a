import numpy as np
import pytest

pytest.importorskip("torch")

import torch

from slidescout.patchsets.opening import open_patch_set
from slidescout_contracts import ModelCard
from slidescout_plugins.classifiers.export.from_torch import export_model
from slidescout_plugins.classifiers.training.architectures import build_network, normalisation
from slidescout_plugins.classifiers.training.learner import Learner
from slidescout_plugins.classifiers.training.networks import BUILDERS
from slidescout_plugins.classifiers.training.options import TrainingOptions
from slidescout_plugins.classifiers.training.plugin import ARCHITECTURES
from slidescout_plugins.classifiers.training.resizing import ResizedPatchSet
from tests.support.training import coloured_patches, host_with_tiny

CPU = torch.device("cpu")


def test_every_registered_architecture_has_a_builder():
    assert set(ARCHITECTURES) == set(BUILDERS)


@pytest.mark.parametrize(
    ("name", "megabytes"),
    # The colorectal paper's Table 1, which lists the ImageNet networks with their 1,000 classes.
    [("alexnet", 233), ("densenet", 111), ("inception_v3", 91.2), ("mobilenet", 13.6),
     ("resnet18", 44.7), ("resnet50", 97.8), ("vgg16", 528), ("vgg19", 548)],
)  # fmt: skip
def test_an_architecture_has_the_size_that_the_paper_gives(name, megabytes):
    with torch.device("meta"):
        network = build_network(host_with_tiny(), name, 1000, 224, pretrained=False)
    size = sum(each.nbytes for each in network.state_dict().values()) / 2**20
    assert size == pytest.approx(megabytes, rel=0.01)


def test_googlenets_auxiliary_heads_are_trained():
    network = build_network(host_with_tiny(), "googlenet", 3, 32, pretrained=False)
    heads = [network.aux1.fc2.weight, network.aux2.fc2.weight]
    before = [head.clone() for head in heads]
    options = TrainingOptions(arch="googlenet", weight_decay=0)
    Learner(network, coloured_patches(), np.arange(0, 12, 2), options, CPU).train_epoch(0, 0)
    assert not any(map(torch.equal, heads, before, strict=True))


def test_a_timm_network_gets_the_patch_size_and_keeps_its_own_normalisation():
    network = build_network(host_with_tiny(), "vit_tiny_patch16_224", 3, 32, pretrained=False)
    assert network(torch.zeros(1, 3, 32, 32)).shape == (1, 3)
    assert normalisation(network) == ([0.5] * 3, [0.5] * 3)


@pytest.mark.slow
@pytest.mark.parametrize("side", [224, 256])
@pytest.mark.parametrize("name", ARCHITECTURES)
def test_an_architecture_takes_steps_exports_and_matches_torch(name, side, data, tmp_path):
    host = host_with_tiny()
    patches = ResizedPatchSet(open_patch_set(data / "kather2016", 0.495), side)
    one_a_class = np.arange(0, 5000, 625)
    network = build_network(host, name, 8, side, pretrained=False)
    first_layer = next(network.parameters())
    before = first_layer.clone()
    options = TrainingOptions(arch=name, epochs=1, batch_size=4, optimiser="sgd", weight_decay=0)
    learner = Learner(network, patches, one_a_class, options, CPU)
    learner.train_epoch(0, 0)
    learner.settle_batch_norm()
    assert not torch.equal(first_layer, before)

    card = ModelCard(format=1, classes=patches.classes, patch_px=side, mpp=patches.mpp)
    mean, std = normalisation(network)
    samples = {"calibration": None, "validation": None}
    export_model(learner.average, card, tmp_path, mean=mean, std=std, weights=False, **samples)
    pixels = patches.read(one_a_class[::3] + 1)
    images = torch.tensor((pixels / 255 - mean) / std).float().permute(0, 3, 1, 2)
    expected = learner.average.eval()(images).softmax(dim=1).detach()
    np.testing.assert_allclose(host.load_model(str(tmp_path)).predict(pixels), expected, atol=1e-3)
    (tmp_path / "model.onnx").unlink()
