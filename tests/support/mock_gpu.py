"""A healthy GPU host, mocked. Its sessions really run on the CPU, from its own memory."""

import ctypes
from types import SimpleNamespace

import pytest

from slidescout_plugins.classifiers.runtimes import gpu
from slidescout_plugins.classifiers.runtimes.ort import onnxruntime

CUDA, CPU = "CUDAExecutionProvider", "CPUExecutionProvider"


@pytest.fixture
def machine(monkeypatch, tmp_path):
    """Set its fields to break it. `shapes`, `providers` and `asked` record what it was given."""
    state = SimpleNamespace(driver=True, status=0, version=13000, name=b"Mock GPU", tensorrt=101300)
    vars(state).update(built=True, libraries=True, loads=True, fault=None, room=10**6, shapes=[])
    state.convolves = True
    (tmp_path / "nvidia0").touch()

    def open_library(name, real=ctypes.CDLL):
        if "nvinfer" in str(name) and state.tensorrt:
            return SimpleNamespace(getInferLibVersion=lambda: state.tensorrt)
        if "libcuda" in str(name) and state.driver:
            return Driver(state)
        if "nvinfer" in str(name) or "libcuda" in str(name):
            raise OSError(name)
        return real(name)

    def preload_dlls():
        if not state.libraries:
            print("Failed to load libcublas.so.13")

    def allocate(shape, dtype, device, real=onnxruntime.OrtValue.ortvalue_from_shape_and_type):
        return real(shape, dtype, "cpu")

    monkeypatch.setattr(ctypes, "CDLL", open_library)
    monkeypatch.setattr(gpu, "_DEVICE_FILES", tmp_path)
    monkeypatch.setattr(onnxruntime, "InferenceSession", session_class(state))
    monkeypatch.setattr(onnxruntime.OrtValue, "ortvalue_from_shape_and_type", allocate)
    monkeypatch.setattr(onnxruntime, "preload_dlls", preload_dlls)
    monkeypatch.setattr(onnxruntime, "cuda_version", "13.0", raising=False)
    monkeypatch.setattr(
        onnxruntime, "get_available_providers", lambda: [CUDA, CPU] if state.built else [CPU]
    )
    return state


class Driver:
    def __init__(self, state):
        self.state = state

    def __getattr__(self, name):
        return lambda *arguments: 0

    def cuInit(self, flags):
        return self.state.status

    def cuDriverGetVersion(self, version):
        version._obj.value = self.state.version

    def cuDeviceGetCount(self, count):
        count._obj.value = 1

    def cuDeviceGetName(self, name, size, device):
        name.value = self.state.name

    def cuMemcpyHtoD_v2(self, target, source, size):
        ctypes.memmove(target, source, size.value)


def session_class(state):
    class Session(onnxruntime.InferenceSession):
        def __init__(self, graph, options, providers, **settings):
            super().__init__(graph, options, [CPU])
            if providers != [CPU]:
                state.providers, state.asked = dict(providers), settings

        def get_providers(self):
            return [*state.providers, CPU] if state.loads else [CPU]

        def get_provider_graph_assignment_info(self):
            return [] if state.convolves else super().get_provider_graph_assignment_info()

        def run_with_iobinding(self, binding):
            super().run_with_iobinding(binding)
            shape = binding.copy_outputs_to_cpu()[0].shape
            if state.fault or shape[0] > state.room:
                raise RuntimeError(state.fault or "Failed to allocate memory for requested buffer")
            state.shapes.append(shape)

    return Session
