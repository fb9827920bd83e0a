"""Rewrites a graph of one patch into one that classifies every window of a larger block."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

from slidescout_contracts import ModelError

from ..export.wrapping import real_inputs

# Operators under which a feature depends only on the pixels near it. Where one of them is
# applied across the image instead, the feature map fails to grow with the block.
_LOCAL = frozenset(
    """Add AveragePool BatchNormalization Cast CastLike Clip Concat Conv DequantizeLinear Div Elu
    Erf Gather Gelu HardSigmoid HardSwish Identity LRN LayerNormalization LeakyRelu MatMul Max
    MaxPool Min Mish Mul Pad Pow PRelu QuantizeLinear Relu Selu Sigmoid Slice Softplus Split Sqrt
    Sub Swish Tanh Transpose Unsqueeze""".split()  # noqa: SIM905
)
_MEANS = ("GlobalAveragePool", "ReduceMean")


@dataclass(frozen=True)
class SlidingGraph:
    model: onnx.ModelProto
    """From one block to the probabilities of its windows, row by row."""
    across: int
    """How many windows a row has. They are spread evenly from edge to edge."""


def sliding_graph(graph: Path, patch_px: int, block_px: int) -> SlidingGraph:
    model = onnx.load(graph)
    place = _end_of_trunk(model.graph, graph)
    mean = model.graph.node[place]
    shapes = _shapes_at(model, patch_px)
    features, pooled = shapes[mean.input[0]], shapes[mean.output[0]]
    if len(features) != 4 or pooled not in (features[:2], [*features[:2], 1, 1]):
        raise cannot_share(graph, "it does not average each channel over the whole patch")
    _, channels, height, width = features
    larger = _shapes_at(model, block_px)[mean.input[0]]
    steps = larger[-1] - width if larger else 0
    grown = [1, channels, height + steps, width + steps]
    if steps < 1 or larger != grown or (block_px - patch_px) % steps:
        raise cannot_share(graph, "its feature map does not grow in step with the image")

    for node in model.graph.node[place:]:
        # A Reshape's target may hold the size of the batch, which is no longer the input's.
        if node.op_type == "Reshape":
            takes, gives = shapes[node.input[0]], shapes[node.output[0]]
            if takes[:1] == gives[:-1] == [1]:
                node.CopyFrom(helper.make_node("Flatten", node.input[:1], node.output))

    # Each window becomes a 1 x 1 image of a batch, which the mean and the head take as they are.
    shape = numpy_helper.from_array(np.array([-1, channels, 1, 1], np.int64), "sliding/shape")
    model.graph.initializer.append(shape)
    nodes = [
        helper.make_node("AveragePool", mean.input[:1], ["sliding/y"], kernel_shape=[height, 1]),
        helper.make_node("AveragePool", ["sliding/y"], ["sliding/xy"], kernel_shape=[1, width]),
        helper.make_node("Transpose", ["sliding/xy"], ["sliding/rows"], perm=[0, 2, 3, 1]),
        helper.make_node("Reshape", ["sliding/rows", shape.name], ["sliding/windows"]),
    ]
    mean.input[0] = "sliding/windows"
    for node in reversed(nodes):
        model.graph.node.insert(place, node)
    return SlidingGraph(model, steps + 1)


def cannot_share(graph: Path, cause: str) -> ModelError:
    return ModelError(
        f"{graph}: cannot share work between patches: {cause}. Leave share_overlap off, or use a "
        "model of convolutions, global average pooling and a head, such as a ResNet."
    )


def _end_of_trunk(graph: onnx.GraphProto, path: Path) -> int:
    """Which node is the first mean of pixels. Nothing may reach the output but through it."""
    trunk, place = {real_inputs(graph)[0].name}, None
    for index, node in enumerate(graph.node):
        if trunk.isdisjoint(node.input) or node.op_type == "Shape":
            continue
        if place is not None:
            raise cannot_share(path, f"its {node.op_type} goes round a mean over the whole patch")
        if node.op_type in _MEANS:
            place = index
        elif node.op_type in _LOCAL:
            trunk.update(node.output)
        else:
            raise cannot_share(path, f"it has a {node.op_type} before any global average pooling")
    if place is None:
        raise cannot_share(path, "it has no global average pooling")
    return place


def _shapes_at(model: onnx.ModelProto, side: int) -> dict[str, list[int]]:
    """Makes the graph take one image of that side. A shape that cannot be told is empty."""
    takes = real_inputs(model.graph)[0]
    takes.CopyFrom(
        helper.make_tensor_value_info(takes.name, onnx.TensorProto.UINT8, [1, side, side, 3])
    )
    del model.graph.value_info[:]
    model.graph.output[0].type.tensor_type.ClearField("shape")
    inferred = onnx.shape_inference.infer_shapes(model, data_prop=True).graph.value_info
    dims = {each.name: each.type.tensor_type.shape.dim for each in inferred}
    return defaultdict(list, {name: [it.dim_value for it in dims[name]] for name in dims})
