"""TensorRT as a provider before CUDA, with a cache for the engines that it compiles."""

import ctypes
import hashlib
import os
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from slidescout_contracts import ModelError, Runtime

from .cuda import Provider
from .ort import onnxruntime

_LIBRARY = "nvinfer_10.dll" if sys.platform == "win32" else "libnvinfer.so.10"


def tensorrt_provider(runtime: Runtime, gpu_name: str) -> Provider:
    # onnxruntime's own key leaves out the weights, so a retrained model would get the old engine.
    model = runtime.digest, runtime.precision, runtime.batch_size
    machine = gpu_name, _version(), onnxruntime.__version__, onnxruntime.cuda_version
    key = hashlib.sha256(repr((model, machine)).encode()).hexdigest()[:32]
    caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    folder = caches / "slidescout" / "tensorrt" / key
    folder.mkdir(parents=True, exist_ok=True)
    return "TensorrtExecutionProvider", {
        "trt_fp16_enable": runtime.precision == "fp16",
        "trt_int8_enable": runtime.precision == "int8",
        "trt_engine_cache_enable": True,
        "trt_engine_cache_path": str(folder),
    }


def _version() -> int:
    with suppress(ImportError):
        import_module("tensorrt_libs")  # NVIDIA's wheel loads its libraries when imported.
    try:
        return ctypes.CDLL(_LIBRARY).getInferLibVersion()
    except OSError as error:
        raise ModelError(
            f"classifier.tensorrt: TensorRT's {_LIBRARY} is missing. Leave the option out, or run: "
            'pip install "tensorrt-cu13-libs<11"'
        ) from error
