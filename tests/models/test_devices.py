"""The CUDA branches, with the driver and onnxruntime's provider mocked; and on a real GPU."""

import ctypes
from types import SimpleNamespace

import numpy as np
import pytest

from slidescout_contracts import ModelError
from slidescout_plugins.classifiers.runtimes import gpu
from slidescout_plugins.classifiers.runtimes.ort import onnxruntime
from tests.support.models import add_graph

CUDA, CPU = "CUDAExecutionProvider", "CPUExecutionProvider"


@pytest.fixture
def machine(monkeypatch, tmp_path):
    """A healthy GPU host. Its sessions really run on the CPU."""
    state = SimpleNamespace(
        driver=True,
        status=0,
        version=13000,
        built=True,
        loads=True,
        fault=None,
        shapes=[],
        asked={},
    )
    (tmp_path / "nvidia0").touch()

    def open_driver(name):
        if not state.driver:
            raise OSError(name)
        return SimpleNamespace(
            cuInit=lambda flags: state.status,
            cuDriverGetVersion=lambda version: setattr(version, "value", state.version),
        )

    class Session(onnxruntime.InferenceSession):
        def __init__(self, graph, options, providers, **settings):
            super().__init__(graph, options, [CPU])
            self.on_gpu = providers != [CPU]
            state.asked = settings

        def get_providers(self):
            return [CUDA, CPU] if self.on_gpu and state.loads else [CPU]

        def run_with_iobinding(self, binding):
            if self.on_gpu and state.fault:
                raise RuntimeError(state.fault)
            super().run_with_iobinding(binding)
            state.shapes.append(binding.copy_outputs_to_cpu()[0].shape)

    def preload_dlls():
        if not state.loads:
            print("Failed to load libcublas.so.13")

    library = SimpleNamespace(CDLL=open_driver, c_int=ctypes.c_int, byref=lambda value: value)
    monkeypatch.setattr(gpu, "ctypes", library)
    monkeypatch.setattr(gpu, "_DEVICE_FILES", tmp_path)
    monkeypatch.setattr(onnxruntime, "InferenceSession", Session)
    monkeypatch.setattr(onnxruntime, "preload_dlls", preload_dlls)
    monkeypatch.setattr(onnxruntime, "cuda_version", "13.0", raising=False)
    monkeypatch.setattr(
        onnxruntime, "get_available_providers", lambda: [CUDA, CPU] if state.built else [CPU]
    )
    return state


FAULTS = [
    ({"driver": False}, "--gpus all"),
    ({"status": 803}, "CUDA error 803"),
    ({"version": 12040}, "needs CUDA 13, but the NVIDIA driver stops at CUDA 12"),
    ({"built": False}, "has no CUDA support"),
    ({"loads": False}, "libcublas.so.13). Install the CUDA libraries"),
    ({"fault": "cuDNN is unavailable"}, "cuDNN is unavailable). Install the CUDA libraries"),
    ({"fault": "CUDA failure 2: out of memory"}, "lower the classifier's batch_size"),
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


def test_a_real_gpu_agrees_with_the_cpu(load, folder, patches):
    model = load(folder, "auto")
    if model.runtime.device != "cuda":
        pytest.skip(" ".join(model.runtime.notes) or "there is no NVIDIA GPU")
    # TF32 rounds this model's large logits, so only the classes are compared.
    assert (model.predict(patches).argmax(1) == load(folder).predict(patches).argmax(1)).all()
