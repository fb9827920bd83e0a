"""Makes the fp16 graph, which is for GPUs."""

from pathlib import Path

import onnx

from ..runtimes import ort  # noqa: F401 (turns telemetry off before onnxruntime's tools load)
from .wrapping import OURS


def write_fp16(source: Path, target: Path) -> None:
    from onnxruntime.transformers.float16 import convert_float_to_float16
    from onnxruntime.transformers.onnx_model import OnnxModel

    model = onnx.load(source)
    stay_fp32 = [node.name for node in model.graph.node if node.name.startswith(OURS)]
    model = convert_float_to_float16(model, keep_io_types=True, node_block_list=stay_fp32)
    # The converter appends its casts, wherever they belong.
    OnnxModel.graph_topological_sort(model.graph, is_deterministic=True)
    onnx.save(model, target)
