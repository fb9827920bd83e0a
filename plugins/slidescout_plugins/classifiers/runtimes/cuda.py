"""Opens an onnxruntime session on CUDA, or says what keeps it from there."""

import io
import re
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from . import gpu
from .failures import gist, is_out_of_memory
from .ort import FATAL_ONLY, onnxruntime
from .sessions import CPU, Session, cpu_session, open_session

type Provider = tuple[str, dict[str, Any]]

CUDA = "CUDAExecutionProvider"

_INSTALL = 'In the checkout, run: pip install ".[cuda]"; or use the gpu image.'

_HEAVY_OPERATORS = ("Conv", "Gemm", "MatMul", "Attention")
# Such as "CUDA failure 209: no kernel image is available". C++ comes before it, and a dump after.
_LIBRARY_FAILURE = re.compile(r"CU\w+ failure \d+: [^;]+")


def load_libraries() -> None:
    if CUDA not in onnxruntime.get_available_providers():
        raise gpu.UnusableGpuError(
            "this onnxruntime has no CUDA support. Uninstall onnxruntime and onnxruntime-gpu. "
            + _INSTALL
        )
    needed = int(onnxruntime.cuda_version.split(".")[0])
    if (offered := gpu.driver_cuda_version() or 0) < needed:
        raise gpu.UnusableGpuError(
            f"onnxruntime needs CUDA {needed}, but the NVIDIA driver stops at CUDA {offered}. "
            f"Update the driver, or install an onnxruntime-gpu built for CUDA {offered}."
        )
    # Providers log to the global logger, and would repeat each failure over many lines.
    onnxruntime.set_default_logger_severity(FATAL_ONLY)
    with redirect_stdout(io.StringIO()) as printed:
        onnxruntime.preload_dlls()
    if missing := [it for it in printed.getvalue().splitlines() if it.startswith("Failed")]:
        raise cuda_failure(missing[0])


def cuda_provider(prefer_nhwc: bool) -> Provider:
    # TF32 rounds as coarsely as fp16 does, and the card has checked only fp16.
    return CUDA, {"prefer_nhwc": int(prefer_nhwc), "use_tf32": 0}


def cuda_session(graph: Path, providers: list[Provider]) -> Session:
    try:
        session = open_session(graph, providers, threads=1)
    except Exception as error:
        cpu_session(graph)  # A broken graph is not the GPU's fault.
        raise cuda_failure(error) from error
    # Even with fallback off, a provider that fails to load is dropped without an exception.
    for name, _ in providers:
        if name not in session.get_providers():
            raise cuda_failure(f"{name} did not load")
    return session


def notes_on_cpu_work(session: Session) -> tuple[str, ...]:
    """onnxruntime gives the CPU any operator that CUDA lacks. For shapes that costs nothing."""
    parts = [it for it in session.get_provider_graph_assignment_info() if it.ep_name == CPU]
    operators = {node.op_type for part in parts for node in part.get_nodes()}
    heavy = sorted(it for it in operators if any(name in it for name in _HEAVY_OPERATORS))
    if not heavy:
        return ()
    return (f"CUDA lacks this graph's {', '.join(heavy)}, so that part runs on the CPU.",)


def cuda_failure(cause: object) -> gpu.UnusableGpuError:
    said = gist(found[0] if (found := _LIBRARY_FAILURE.search(str(cause))) else cause)
    if is_out_of_memory(cause):
        remedy = "Free the GPU: nvidia-smi lists its jobs."
    elif said.startswith("CUDA failure"):
        remedy = "Check nvidia-smi, the driver's version, and that onnxruntime supports this GPU."
    else:
        remedy = _INSTALL
    return gpu.UnusableGpuError(f"onnxruntime cannot use CUDA ({said}). {remedy}")
