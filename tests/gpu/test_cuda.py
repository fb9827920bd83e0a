import gc
import json
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec

import numpy as np
import pytest

from slidescout_contracts import ModelCard
from tests.support.training import coloured_patches

MEAN, STD = (0.7, 0.5, 0.7), (0.2, 0.2, 0.2)
SIDE = 224


@pytest.fixture(scope="module")
def torch():
    return pytest.importorskip("torch")


@pytest.fixture(scope="module")
def patches():
    """Synthetic: noise around a different colour in each, so that no two get the same output."""
    random = np.random.default_rng(0)
    noise = random.integers(0, 60, (75, SIDE, SIDE, 3), np.uint8)
    return noise + random.integers(0, 196, (75, 1, 1, 3), np.uint8)


@pytest.fixture(scope="module")
def resnet(torch, patches, tmp_path_factory):
    """A ResNet-18 with random weights: its folder, and what torch on the CPU makes of `patches`."""
    import torchvision

    from slidescout_plugins.classifiers.export.from_torch import export_model
    from slidescout_plugins.classifiers.export.to_fp16 import write_fp16

    torch.manual_seed(0)
    network, folder = (
        torchvision.models.resnet18(num_classes=3),
        tmp_path_factory.mktemp("gpu") / "m",
    )
    images = torch.tensor((patches / 255 - MEAN) / STD, dtype=torch.float32).permute(0, 3, 1, 2)
    torch.optim.swa_utils.update_bn([images], network)
    architecture = {"name": "resnet18", "library": "torchvision"}
    card = ModelCard(
        format=1, classes=[*"abc"], patch_px=SIDE, mpp=0.5, roles={}, architecture=architecture
    )
    export_model(network, card, folder, mean=MEAN, std=STD, calibration=None, validation=None)
    write_fp16(folder / "model.onnx", folder / "model.fp16.onnx")
    with torch.no_grad():
        expected = network.eval()(images).softmax(1).numpy()
    assert np.ptp(expected, axis=0).min() > 0.05
    return folder, expected


@pytest.mark.parametrize(("precision", "apart"), [("fp32", 2e-5), ("fp16", 5e-3)])
@pytest.mark.parametrize(
    "options", [{"prefer_nhwc": False}, {"prefer_nhwc": True}, {"classifier": "torch"}], ids=str
)
def test_the_gpu_agrees_with_torch_on_the_cpu(load, resnet, patches, precision, apart, options):
    folder, expected = resnet
    model = load(folder, precision=precision, batch_size=32, **options)
    assert (model.runtime.device, model.runtime.precision) == ("cuda", precision)
    assert not any("CPU" in note for note in model.runtime.notes)
    np.testing.assert_allclose(model.predict(patches), expected, atol=apart)


def test_batches_in_flight_together_do_not_mix(load, resnet, patches):
    folder, expected = resnet
    model = load(folder, precision="fp16", batch_size=32)
    orders = [np.random.default_rng(seed).permutation(75)[:32] for seed in range(200)]
    with ThreadPoolExecutor(model.runtime.concurrency) as threads:
        found = [*threads.map(lambda rows: model.predict(patches[rows]), orders)]
    np.testing.assert_allclose(found, expected[orders], atol=5e-3)


@pytest.mark.parametrize("classifier", ["onnx", "torch"])
def test_a_batch_that_does_not_fit_shrinks(load, resnet, patches, torch, classifier):
    """It leaves 3 GB free; the first convolution's output for 2,048 patches is 6.6 GB."""
    folder, expected = resnet
    gc.collect()
    torch.cuda.empty_cache()
    taken = torch.empty(torch.cuda.mem_get_info()[0] - 3 * 10**9, dtype=torch.uint8, device="cuda")
    try:
        model = load(folder, precision="fp32", classifier=classifier, batch_size=2048)
        np.testing.assert_allclose(model.predict(patches), expected, atol=1e-4)
        assert "Memory is short" in model.runtime.notes[0]
    finally:
        del taken
        torch.cuda.empty_cache()


@pytest.mark.skipif(not find_spec("tensorrt_libs"), reason="TensorRT is not installed")
def test_tensorrt_agrees_and_keeps_its_engine(load, resnet, patches, tmp_path, monkeypatch):
    folder, expected = resnet
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    found = load(folder, precision="fp16", tensorrt=True).predict(patches)
    np.testing.assert_allclose(found, expected, atol=5e-3)
    assert any(tmp_path.rglob("*.engine"))


def test_doctor_finds_the_gpu_sound(cli, resnet):
    assert "ok      GPU" in cli("doctor", "--gpu", "--model", resnet[0]).out


def test_a_run_gives_the_cpus_results(cli, painted, tmp_path):
    records = {}
    for device in ("cpu", "cuda"):
        options = "--model", painted.model, "--sampler", "grid", "--device", device
        finished = cli("run", painted.slide, *options, "--out", tmp_path / device)
        assert finished.status == 0, finished.err
        records[device] = json.loads(next((tmp_path / device).glob("*/result.json")).read_bytes())
        assert records[device]["provenance"]["device"] == device
    cpu, gpu = (records[device]["results"]["tsr"]["roi"] for device in records)
    assert gpu["stroma_fraction"] == pytest.approx(cpu["stroma_fraction"], abs=1e-3)


def test_training_on_the_gpu_learns_and_exports(cli, load, torch, tmp_path):
    colours, out = coloured_patches(side=64), tmp_path / "model"
    data = colours.save_as_class_folders(tmp_path / "data")
    options = "--arch resnet18 --epochs 12 --mpp 0.5 --device cuda"
    finished = cli("train", data, "--out", out, *options.split(), "--set", "batch_size=8")
    assert finished.status == 0, finished.err
    called = load(out).predict(colours.pixels).argmax(axis=1)
    assert (called == colours.labels).mean() > 0.9
