"""Makes the fp16 graph, which is for GPUs."""

from pathlib import Path

import onnx
from onnx import TensorProto

from ..runtimes import ort  # noqa: F401 (turns telemetry off before onnxruntime's tools load)
from .wrapping import OURS


def write_fp16(source: Path, target: Path) -> None:
    from onnxruntime.transformers.float16 import convert_float_to_float16
    from onnxruntime.transformers.onnx_model import OnnxModel

    model = onnx.load(source)
    stay_fp32 = [node.name for node in model.graph.node if node.name.startswith(OURS)]
    model = convert_float_to_float16(model, keep_io_types=True, node_block_list=stay_fp32)
    _drop_round_trips(model.graph)
    # The converter appends its casts, wherever they belong.
    OnnxModel.graph_topological_sort(model.graph, is_deterministic=True)
    onnx.save(model, target)


def _drop_round_trips(graph: onnx.GraphProto) -> None:
    """The converter casts to fp16 and back between two fp32 nodes, and after the last.

    That costs passes over the batch, and rounds every probability above 0.9998 to 1.
    """
    ours = {name for node in graph.node if node.name.startswith(OURS) for name in node.output}
    halving = [it for it in graph.node if _casts(it, TensorProto.FLOAT16) and it.input[0] in ours]
    for down in halving:
        users = [node for node in graph.node if down.output[0] in node.input]
        if users and all(_casts(node, TensorProto.FLOAT) for node in users):
            for node in (down, *users):
                node.op_type = "Identity"
                node.ClearField("attribute")
            for declared in [it for it in graph.value_info if it.name == down.output[0]]:
                graph.value_info.remove(declared)


def _casts(node: onnx.NodeProto, to: int) -> bool:
    return node.op_type == "Cast" and onnx.helper.get_node_attr_value(node, "to") == to
