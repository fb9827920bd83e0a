"""Opens onnxruntime sessions that stay on the device they were asked for."""

import io
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from slidescout_contracts import ModelError
from slidescout_contracts.system import usable_cores

from . import gpu
from .ort import onnxruntime

type Session = Any

_CPU = "CPUExecutionProvider"
_CUDA = "CUDAExecutionProvider"
_FATAL_ONLY = 4
_INSTALL_CUDA = "Install the CUDA libraries with: pip install 'slidescout[cuda]'."


def cpu_session(graph: Path, threads: int | None = None) -> Session:
    try:
        return _session(graph, [_CPU], threads or usable_cores())
    except Exception as error:
        raise ModelError(
            f"{graph}: onnxruntime cannot load it ({gist(error)}). Copy or export the model again."
        ) from error


def cuda_session(graph: Path, prefer_nhwc: bool) -> Session:
    _require_cuda_build()
    with redirect_stdout(io.StringIO()) as printed:
        onnxruntime.preload_dlls()
    try:
        session = _session(graph, [(_CUDA, {"prefer_nhwc": int(prefer_nhwc)})], threads=1)
    except Exception as error:
        raise cuda_failure(error) from error
    # Even with fallback off, a provider that fails to load is dropped without an exception.
    if _CUDA not in session.get_providers():
        raise cuda_failure(printed.getvalue().partition("\n")[0] or "its provider did not load")
    return session


def cuda_failure(cause: object) -> gpu.UnusableGpuError:
    out_of_memory = any(sign in str(cause).lower() for sign in ("out of memory", "allocate memory"))
    remedy = "Free the GPU, or lower the classifier's batch_size."
    return gpu.UnusableGpuError(
        f"onnxruntime cannot use CUDA ({gist(cause)}). {remedy if out_of_memory else _INSTALL_CUDA}"
    )


def run(session: Session, batch: NDArray[Any]) -> NDArray[Any]:
    """The first output for one batch."""
    binding = session.io_binding()
    binding.bind_cpu_input(session.get_inputs()[0].name, batch)
    binding.bind_output(session.get_outputs()[0].name)
    session.run_with_iobinding(binding)
    return binding.copy_outputs_to_cpu()[0]


def simplify(graph: Path, target: Path) -> None:
    """Save a copy with constants and batch normalisation folded, still in standard operators."""
    options = onnxruntime.SessionOptions()
    options.log_severity_level = _FATAL_ONLY
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = str(target)
    onnxruntime.InferenceSession(graph, options, [_CPU])


def gist(error: object) -> str:
    """A library's long message as one short line. onnxruntime puts the cause last."""
    line = " ".join(str(error).split()).rstrip(".")
    return line if len(line) <= 240 else f"...{line[-240:]}"


def _require_cuda_build() -> None:
    if _CUDA not in onnxruntime.get_available_providers():
        raise gpu.UnusableGpuError(
            "this onnxruntime has no CUDA support. Uninstall onnxruntime and onnxruntime-gpu, "
            "then run: pip install 'slidescout[cuda]'; or use the gpu image."
        )
    needed = int((getattr(onnxruntime, "cuda_version", "") or "0").split(".")[0])
    offered = gpu.driver_cuda_version() or 0
    if offered < needed:
        raise gpu.UnusableGpuError(
            f"onnxruntime needs CUDA {needed}, but the NVIDIA driver stops at CUDA {offered}. "
            f"Update the driver, or install an onnxruntime-gpu built for CUDA {offered}."
        )


def _session(graph: Path, providers: list[Any], threads: int) -> Session:
    options = onnxruntime.SessionOptions()
    options.log_severity_level = _FATAL_ONLY
    options.intra_op_num_threads = threads
    # Threads that spin while they wait would take the cores from the slide's readers.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(graph, options, providers, enable_fallback=False)
