"""Opens onnxruntime sessions that stay on the device they were asked for."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from slidescout_contracts import ModelError, Patches
from slidescout_contracts.system import usable_cores

from .failures import gist
from .ort import FATAL_ONLY, onnxruntime

type Session = Any
type Run = Callable[[Patches], NDArray[Any]]

CPU = "CPUExecutionProvider"


def cpu_session(graph: Path, threads: int | None = None) -> Session:
    try:
        return open_session(graph, [CPU], threads or usable_cores())
    except Exception as error:
        raise ModelError(
            f"{graph}: onnxruntime cannot load it ({gist(error)}). Copy or export the model again."
        ) from error


def open_session(graph: Path, providers: list[Any], threads: int) -> Session:
    options = onnxruntime.SessionOptions()
    options.log_severity_level = FATAL_ONLY
    options.intra_op_num_threads = threads
    # Threads that spin while they wait would take the cores from the slide's readers.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.add_session_config_entry("session.record_ep_graph_assignment_info", "1")
    return onnxruntime.InferenceSession(graph, options, providers, enable_fallback=False)


def run(session: Session, batch: NDArray[Any]) -> NDArray[Any]:
    """The first output for one batch."""
    return session.run(None, {session.get_inputs()[0].name: batch})[0]


def simplify(graph: Path, target: Path) -> None:
    """Save a copy with constants and batch normalisation folded, still in standard operators."""
    options = onnxruntime.SessionOptions()
    options.log_severity_level = FATAL_ONLY
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = str(target)
    onnxruntime.InferenceSession(graph, options, [CPU])
