"""The CUDA branches, with the driver and onnxruntime's provider mocked. See also tests/gpu."""

from threading import Barrier
from types import SimpleNamespace

import numpy as np
import pytest

from slidescout import open_slide
from slidescout.engine.looking import Microscope
from slidescout_contracts import ModelError
from tests.support.mock_gpu import machine  # noqa: F401
from tests.support.models import COLOURS, ROLES, add_graph, colour_model

# ruff: noqa: F811

FAULTS = [
    ({"driver": False}, "--gpus all"),
    ({"status": 803}, "CUDA error 803"),
    ({"version": 12040}, "needs CUDA 13, but the NVIDIA driver stops at CUDA 12"),
    ({"built": False}, "has no CUDA support"),
    ({"libraries": False}, 'libcublas.so.13). In the checkout, run: pip install ".[cuda]"'),
    ({"loads": False}, "CUDAExecutionProvider did not load"),
    ({"fault": "cuDNN is unavailable"}, "cuDNN is unavailable). In the checkout"),
    ({"fault": "CUDA failure 2: out of memory"}, "Free the GPU"),
    ({"fault": "CUDA failure 209: no kernel image ; GPU=0"}, "no kernel image). Check nvidia-smi"),
    ({"fault": "f() CUDNN_FE failure 6: NO_PLAN ; " + "{} " * 99}, "(CUDNN_FE failure 6: NO_PLAN)"),
]


@pytest.mark.parametrize(("fault", "told"), FAULTS)
def test_cuda_never_ends_on_the_cpu(load, folder, machine, fault, told):
    vars(machine).update(fault)
    with pytest.raises(ModelError, match="--device cuda") as refusal:
        load(folder, "cuda")
    assert told in str(refusal.value)


@pytest.mark.parametrize(("fault", "told"), FAULTS)
def test_auto_says_why_it_left_a_visible_gpu(load, folder, machine, fault, told, capfd):
    vars(machine).update(fault)
    add_graph(folder, "fp16")
    add_graph(folder, "int8")
    runtime = load(folder, "auto").runtime
    assert (runtime.device, runtime.precision) == ("cpu", "int8")
    assert told in runtime.notes[0]
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("absence", [{"driver": False}, {"status": 100}])
def test_without_a_gpu_auto_is_silent_and_cuda_is_refused(load, folder, machine, tmp_path, absence):
    vars(machine).update(absence)
    (tmp_path / "nvidia0").unlink()
    runtime = load(folder, "auto").runtime
    assert (runtime.device, runtime.notes) == ("cpu", ())
    with pytest.raises(ModelError, match="no NVIDIA GPU is visible"):
        load(folder, "cuda")


def test_a_gpu_gets_fp16_one_batch_shape_and_no_fallback(load, folder, machine, patches):
    expected = load(folder, "cpu").predict(patches)
    add_graph(folder, "fp16")
    add_graph(folder, "int8")
    machine.shapes.clear()
    model = load(folder, "auto", batch_size=8)
    assert (model.runtime.device, model.runtime.precision) == ("cuda", "fp16")
    np.testing.assert_allclose(model.predict(patches), expected, atol=1e-3)
    assert machine.shapes == [(8, 3)] * 3  # The warm-up, a full batch and a padded one.
    assert machine.asked == {"enable_fallback": False}


def test_a_crowded_gpu_gets_a_smaller_batch_and_says_so(load, folder, machine):
    machine.room = 5
    runtime = load(folder, "cuda", batch_size=16).runtime
    assert runtime.batch_size == 4
    assert runtime.notes == ("Memory is short, so a batch holds 4 patches in place of 16.",)


def test_running_out_of_memory_mid_slide_loses_no_patch(load, folder, machine, patches):
    model = load(folder, "cuda", batch_size=8)
    machine.room, machine.shapes = 2, []
    np.testing.assert_allclose(model.predict(patches), load(folder).predict(patches), atol=1e-3)
    assert machine.shapes == [(2, 3)] * 6


def test_heavy_work_that_stays_on_the_cpu_is_named(load, folder, machine):
    machine.convolves = False
    assert "Gemm, so that part runs on the CPU" in load(folder, "cuda").runtime.notes[0]


def test_a_broken_graph_is_not_blamed_on_cuda(load, folder, machine):
    (folder / "model.onnx").write_bytes(b"version https://git-lfs")
    with pytest.raises(ModelError, match=r"model\.onnx: .*export the model again"):
        load(folder, "cuda")


def test_two_batches_are_in_flight_and_each_keeps_its_rows(load, painted, machine):
    model, both = load(painted.model, "cuda", batch_size=2), Barrier(2, timeout=20)

    def predict(patches):
        both.wait()
        return model.predict(patches)

    in_pairs = SimpleNamespace(card=model.card, runtime=model.runtime, predict=predict)
    with open_slide(painted.slide) as slide:
        size = np.array([slide.info.width, slide.info.height])
        xy = np.random.default_rng(0).integers(size - 64, size=(400, 2))
        found, _ = Microscope(slide, in_pairs)(xy)
        patches = slide.read_patches(xy, model.card.patch_px, model.card.mpp)
    assert len(set(found.argmax(axis=1))) > 2
    np.testing.assert_allclose(found, load(painted.model).predict(patches), atol=1e-3)


def test_a_tensorrt_engine_serves_one_model_precision_version_and_gpu(
    load, folder, machine, monkeypatch, tmp_path
):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    add_graph(folder, "fp16")
    retrained = colour_model(tmp_path / "retrained", COLOURS | {"fat": (1, 2, 3)}, ROLES)

    def cache(model=folder, precision="fp32", **options):
        load(model, "cuda", precision, tensorrt=True, **options)
        return machine.providers["TensorrtExecutionProvider"]["trt_engine_cache_path"]

    assert cache() == cache()
    caches = {cache(), cache(retrained), cache(precision="fp16"), cache(batch_size=3)}
    for change in ({"name": b"Another GPU"}, {"tensorrt": 101400}):
        vars(machine).update(change)
        caches.add(cache())
    assert len(caches) == 6


def test_tensorrt_is_never_left_out_silently(load, folder, machine):
    machine.tensorrt = None
    with pytest.raises(ModelError, match=r"libnvinfer\.so\.10 is missing"):
        load(folder, "auto", tensorrt=True)


@pytest.mark.parametrize(
    ("fault", "option", "status", "told"),
    [
        ({}, [], 0, "ok      GPU          1 visible"),
        ({"status": 100}, [], 0, "absent  GPU"),
        ({"status": 100}, ["--gpu"], 1, "FAULT   GPU          --device cuda: no NVIDIA GPU"),
        ({"libraries": False}, [], 1, "libcublas.so.13"),
    ],
)
def test_doctor_names_what_is_missing(cli, folder, machine, fault, option, status, told):
    vars(machine).update(fault)
    finished = cli("doctor", "--model", folder, *option)
    assert told in finished.out
    assert finished.status == status, finished.out
