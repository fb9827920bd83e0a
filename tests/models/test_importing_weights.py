"""Expected values come from running the source network, with torchvision's own transforms."""

import json

import numpy as np
import pytest
from PIL import Image

from slidescout_contracts import ModelError
from slidescout_plugins.classifiers.runtimes import gpu
from tests.support.models import edit_card, normalised

torch = pytest.importorskip("torch")
timm = pytest.importorskip("timm")
torchvision = pytest.importorskip("torchvision")
save_file = pytest.importorskip("safetensors.torch").save_file

MEAN, STD = [0.7238, 0.5716, 0.6779], [0.112, 0.1459, 0.1089]
SCALING = ["--mean", ",".join(map(str, MEAN)), "--std", ",".join(map(str, STD))]
DESCRIBED = ["--classes", "other,tumor", "--mpp", 0.5, "--patch-px", 32, *SCALING]
WSINFER = {
    "spec_version": "1.0",
    "architecture": "test_resnet",
    "num_classes": 2,
    "class_names": ["Other", "Tumor"],
    "patch_size_pixels": 50,
    "spacing_um_px": 0.25,
    "transform": [
        {"name": "Resize", "arguments": {"size": 32}},
        {"name": "ToTensor"},
        {"name": "Normalize", "arguments": {"mean": MEAN, "std": STD}},
    ],
}


def save(network, folder, config=None, prefix=""):
    folder.mkdir(exist_ok=True)
    weights = {prefix + key: value for key, value in network.state_dict().items()}
    save_file(weights, folder / "model.safetensors")
    if config:
        (folder / "config.json").write_text(json.dumps(config))
    return folder


def tiny(outputs=2):
    torch.manual_seed(0)
    return timm.create_model("test_resnet", num_classes=outputs).eval()


def run(network, images):
    with torch.no_grad():
        return network(torch.as_tensor(images))


@pytest.fixture
def weights_folder(folder):
    edit_card(folder, architecture={"name": "test_resnet", "mean": MEAN, "std": STD})
    return save(tiny(3), folder)


def test_a_wsinfer_model_sees_the_same_tissue_and_gives_the_same(cli, load, tmp_path, patches):
    network = tiny()
    done = cli("import-model", save(network, tmp_path / "zoo", WSINFER), "--out", tmp_path / "out")
    assert (done.status, done.err) == (0, "")
    steps = [
        getattr(torchvision.transforms, each["name"])(**each.get("arguments", {}))
        for each in WSINFER["transform"]
    ]
    images = [Image.fromarray(each).resize((50, 50)) for each in patches]
    inputs = torch.stack([torchvision.transforms.Compose(steps)(image) for image in images])
    resized = np.stack([np.asarray(steps[0](image)) for image in images])
    for classifier in ("onnx", "torch"):
        model = load(tmp_path / "out", classifier=classifier)
        np.testing.assert_allclose(
            model.predict(resized), run(network, inputs).softmax(1), atol=1e-5
        )
    assert model.card.patch_px * model.card.mpp == pytest.approx(50 * 0.25)
    assert model.card.roles == {"tumour": ["Tumor"]}


@pytest.mark.parametrize(
    ("change", "told"),
    [
        ({"architecture": "preactresnet34"}, "'preactresnet34' is unknown"),
        ({"architecture": "hf-hub:lab/net"}, "no usable 'name'"),
        ({"num_classes": 3}, "num_classes"),
        ({"num_classes": 3, "class_names": ["a", "b", "c"]}, "'fc.weight' is [2, "),
        ({"transform": [{"name": "CenterCrop"}]}, "transform.0.name"),
        ({"transform": [{"name": "Resize", "arguments": {"size": [8, 9]}}]}, "no square size"),
        ({"architecture": "googlenet"}, "--set transform_input=true"),
    ],
)
def test_a_wsinfer_config_that_cannot_be_followed_is_named(cli, tmp_path, change, told):
    source = save(tiny(), tmp_path / "zoo", WSINFER | change)
    done = cli("import-model", source / "config.json", "--out", tmp_path / "out")
    assert done.status == 2
    assert told in done.err


def test_a_timm_folder_brings_its_own_settings(cli, load, tmp_path, patches):
    network = tiny(outputs=1)
    published = {"input_size": [3, 32, 32], "mean": MEAN, "std": STD}
    config = {"architecture": "test_resnet", "pretrained_cfg": published}
    source, out = save(network, tmp_path / "timm", config, prefix="module."), tmp_path / "out"
    assert cli("import-model", source, "--out", out, "--classes", "a,b", "--mpp", 1).status == 0
    expected = run(network, normalised(patches, MEAN, STD)).sigmoid()[:, 0]
    np.testing.assert_allclose(load(out).predict(patches)[:, 1], expected, atol=1e-5)


@pytest.mark.parametrize(
    ("arch", "settings"),
    [
        ("squeezenet1_1", {}),
        pytest.param("resnet18", {}, marks=pytest.mark.slow),
        pytest.param("vgg11", {}, marks=pytest.mark.slow),
        pytest.param("googlenet", {"transform_input": False}, marks=pytest.mark.slow),
        pytest.param("googlenet", {"transform_input": True}, marks=pytest.mark.slow),
    ],
)
@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_torchvision_weights_give_their_probabilities(cli, load, tmp_path, patches, arch, settings):
    torch.manual_seed(0)
    network = torchvision.models.get_model(arch, num_classes=2, **settings).eval()
    source = save(network, tmp_path / "weights") / "model.safetensors"
    told = [f"--set={key}={value}" for key, value in settings.items()]
    done = cli("import-model", source, "--out", tmp_path / "out", "--arch", arch, *DESCRIBED, *told)
    assert (done.status, done.err) == (0, "")
    expected = run(network, normalised(patches, MEAN, STD)).softmax(1)
    np.testing.assert_allclose(load(tmp_path / "out").predict(patches), expected, atol=1e-4)


def test_the_torch_classifier_needs_no_graph(load, weights_folder, patches):
    (weights_folder / "model.onnx").unlink()
    model = load(weights_folder, classifier="torch", batch_size=4)
    expected = run(tiny(3), normalised(patches, MEAN, STD)).softmax(1)
    np.testing.assert_allclose(model.predict(patches), expected, atol=1e-5)
    assert model.predict(patches[:0]).shape == (0, 3)
    with pytest.raises(ModelError, match="has no int8 on cpu"):
        load(weights_folder, precision="int8", classifier="torch")


def test_the_torch_classifier_names_missing_and_broken_weights(load, folder):
    with pytest.raises(ModelError, match="no such weights"):
        load(folder, classifier="torch")
    edit_card(folder, architecture={"name": "test_resnet", "mean": MEAN, "std": STD})
    (folder / "model.safetensors").write_bytes(b"not weights")
    with pytest.raises(ModelError, match="have to be a safetensors file"):
        load(folder, classifier="torch")


def test_the_torch_classifier_leaves_a_gpu_only_under_auto(load, weights_folder, monkeypatch):
    monkeypatch.setattr(gpu, "driver_cuda_version", lambda: 13)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert "CUDA build" in load(weights_folder, "auto", classifier="torch").runtime.notes[0]
    with pytest.raises(ModelError, match="--device cuda: this torch cannot use CUDA"):
        load(weights_folder, "cuda", classifier="torch")


@pytest.mark.skipif(not torch.cuda.is_available(), reason="torch finds no CUDA GPU")
@pytest.mark.parametrize("precision", ["fp32", "fp16"])
def test_the_torch_classifier_agrees_on_a_real_gpu(load, weights_folder, patches, precision):
    found = load(weights_folder, "cuda", precision, "torch").predict(patches)
    np.testing.assert_allclose(
        found, run(tiny(3), normalised(patches, MEAN, STD)).softmax(1), atol=0.01
    )
