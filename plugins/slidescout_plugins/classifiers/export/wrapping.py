"""Puts a network's normalisation and softmax into its graph."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from ..runtimes.graph_files import messages_in

OPSET = 18
OURS = "slidescout/"
"""Starts the name of every node that is added here."""

_FIRST_WITH_PER_CHANNEL_SCALES = 13
_EPSILON = 1e-5
"""What BatchNormalization adds to the variance."""


def wrap(
    network: onnx.ModelProto,
    *,
    patch_px: int,
    classes: int,
    mean: Sequence[float],
    std: Sequence[float],
    layout: Literal["nchw", "nhwc"] = "nchw",
    output: Literal["logits", "probabilities"] = "logits",
    binary: bool = False,
) -> onnx.ModelProto:
    """A graph from uint8 `[N, H, W, 3]` to probabilities. It may take over `network`.

    The network is given `(pixel / 255 - mean) / std`. If `binary`, it has one output,
    which is for the second of two classes.
    """
    model = _recent(network)
    graph = model.graph
    (takes,), gives = real_inputs(graph), graph.output[0]
    constants = {
        "gain": 1 / (255 * np.asarray(std)),
        "zeros": np.zeros(3),
        "mean": 255 * np.asarray(mean),
        "variance": np.full(3, 1 - _EPSILON),
    } | ({"one": np.ones(1)} if binary else {})
    graph.initializer.extend(
        numpy_helper.from_array(value.astype(np.float32), OURS + name)
        for name, value in constants.items()
    )
    for node in reversed(_prologue(takes.name, layout)):
        graph.node.insert(0, node)
    graph.node.extend(_epilogue(gives.name, output, binary))
    for declared in (graph.input, graph.output, graph.value_info):
        del declared[:]
    graph.input.append(_declare("patches", TensorProto.UINT8, ["N", patch_px, patch_px, 3]))
    graph.output.append(_declare("probabilities", TensorProto.FLOAT, ["N", classes]))
    strip_metadata(model)
    return model


def real_inputs(graph: onnx.GraphProto) -> list[onnx.ValueInfoProto]:
    """Old exporters list the weights among the inputs."""
    weights = {tensor.name for tensor in graph.initializer}
    return [each for each in graph.input if each.name not in weights]


def strip_metadata(model: onnx.ModelProto) -> None:
    """Exporters record stack traces, with the paths of the machine that they ran on."""
    for message in messages_in(model):
        for field in ("doc_string", "metadata_props"):
            if field in message.DESCRIPTOR.fields_by_name:
                message.ClearField(field)


def _recent(model: onnx.ModelProto) -> onnx.ModelProto:
    opset = max(each.version for each in model.opset_import if each.domain in ("", "ai.onnx"))
    if opset < _FIRST_WITH_PER_CHANNEL_SCALES:
        model = onnx.version_converter.convert_version(model, _FIRST_WITH_PER_CHANNEL_SCALES)
    # Before IR 4 every weight had to be an input too.
    model.ir_version = max(model.ir_version, 7)
    return model


def _prologue(result: str, layout: str) -> list[onnx.NodeProto]:
    """Not Sub and Mul: in int8 onnxruntime runs those three values at a time, which is slow."""
    takes = [OURS + name for name in ("pixels", "gain", "zeros", "mean", "variance")]
    nodes = [
        # Transposing before the cast moves a quarter of the bytes.
        _node("Transpose", [OURS + "patches"], "ordered", perm=(0, 3, 1, 2)),
        _node("Cast", [OURS + "ordered"], "pixels", to=TensorProto.FLOAT),
        _node("BatchNormalization", takes, "normalised"),
    ]
    if layout == "nhwc":
        nodes.append(_node("Transpose", [OURS + "normalised"], "channels_last", perm=(0, 2, 3, 1)))
    nodes[-1].output[0] = result
    return nodes


def _epilogue(source: str, output: str, binary: bool) -> list[onnx.NodeProto]:
    squash = "Sigmoid" if binary else "Softmax"
    last = squash if output == "logits" else "Identity"
    flat = _node("Flatten", [source], "scores")
    if not binary:
        return [flat, _node(last, [OURS + "scores"], "probabilities")]
    return [
        flat,
        _node(last, [OURS + "scores"], "second"),
        _node("Sub", [OURS + "one", OURS + "second"], "first"),
        _node("Concat", [OURS + "first", OURS + "second"], "probabilities", axis=1),
    ]


def _node(op: str, inputs: list[str], name: str, **attributes: object) -> onnx.NodeProto:
    return helper.make_node(op, inputs, [OURS + name], OURS + name, None, None, None, **attributes)


def _declare(name: str, kind: int, shape: list[int | str]) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(OURS + name, kind, shape)
