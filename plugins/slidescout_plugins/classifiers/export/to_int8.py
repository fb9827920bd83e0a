"""Makes the int8 graph, which is for CPUs."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import onnx
from onnx import helper, numpy_helper

from slidescout_contracts import Patches

from ..runtimes.devices import default_batch_size
from ..runtimes.graph_files import messages_in
from ..runtimes.sessions import cpu_session, simplify
from .rounding import Rounder
from .samples import Sample, batches
from .wrapping import OURS, strip_metadata

_DENSE = ["Gemm", "MatMul"]
_QUANTISED = [*_DENSE, "Conv", "Add", "Concat", "Relu", "Clip", "MaxPool", "AveragePool"]


def write_int8(source: Path, target: Path, calibration: Sample) -> None:
    """Static quantisation: 8-bit activations, and 7-bit weights with a scale for each channel."""
    from onnxruntime.quantization import QuantType, quantize_static

    simplify(source, target)
    model = onnx.load(target)
    for index, node in enumerate(model.graph.node):
        node.name = node.name or f"{node.op_type}_{index}"
    _round_convolutions(model, target, calibration)
    onnx.save(model, target)
    feeds, stay_fp32 = _feeds(model, calibration), _stay_fp32(model.graph)
    del model
    quantize_static(
        target,
        target,
        SimpleNamespace(get_next=lambda: next(feeds, None)),
        op_types_to_quantize=_QUANTISED,
        nodes_to_exclude=stay_fp32,
        activation_type=QuantType.QUInt8,
        weight_type=QuantType.QInt8,
        per_channel=True,
        reduce_range=True,
    )
    model = onnx.load(target)
    strip_metadata(model)
    onnx.save(model, target)


def _stay_fp32(graph: onnx.GraphProto) -> list[str]:
    """The normalisation, and the last layer: it costs nothing, and rounded logits would tie."""
    last = [node.name for node in graph.node if node.op_type in (*_DENSE, "Conv")][-1:]
    return last + [node.name for node in graph.node if node.name.startswith(OURS)]


def _feeds(model: onnx.ModelProto, calibration: Sample) -> Iterator[dict[str, Patches]]:
    takes = model.graph.input[0]
    name, (fixed, side, *_) = takes.name, (d.dim_value for d in takes.type.tensor_type.shape.dim)
    return (
        {name: np.resize(batch, (fixed or len(batch), side, side, 3))}
        for batch in batches(calibration, fixed or default_batch_size("cpu", side))
    )


def _round_convolutions(model: onnx.ModelProto, scratch: Path, calibration: Sample) -> None:
    graph = model.graph
    tensors = {tensor.name: tensor for tensor in graph.initializer}
    uses = Counter(name for node in graph.node for name in node.input)
    stay_fp32 = _stay_fp32(graph)
    rounders = [
        (node, _rounder(node, tensors[node.input[1]]))
        for node in graph.node
        if node.op_type == "Conv"
        and node.name not in stay_fp32
        and set(node.input[1:]) <= tensors.keys()
        and uses[node.input[1]] == 1
        and len(tensors[node.input[1]].dims) == 4
    ]
    if not rounders:
        return
    watched = sorted({node.input[0] for node, _ in rounders})
    graph.output.extend(helper.make_empty_tensor_value_info(name) for name in watched)
    onnx.save(model, scratch)
    del graph.output[-len(watched) :]
    session = cpu_session(scratch)
    for feed in _feeds(model, calibration):
        seen = dict(zip(watched, session.run(watched, feed), strict=True))
        for node, rounder in rounders:
            rounder.observe(seen[node.input[0]])
    del session
    for node, rounder in rounders:
        weights, bias = rounder.round()
        if len(node.input) > 2:
            bias += numpy_helper.to_array(tensors[node.input.pop()])
        name = node.input[1]
        tensors[name].CopyFrom(numpy_helper.from_array(weights, name))
        graph.initializer.append(numpy_helper.from_array(bias, f"{name}/bias"))
        node.input.append(f"{name}/bias")
    used = {
        name
        for each in messages_in(graph)
        if isinstance(each, onnx.NodeProto)
        for name in each.input
    }
    for index in reversed(range(len(graph.initializer))):
        if graph.initializer[index].name not in used:
            del graph.initializer[index]


def _rounder(node: onnx.NodeProto, weights: onnx.TensorProto) -> Rounder:
    settings = {each.name: helper.get_attribute_value(each) for each in node.attribute}
    same = settings.get("auto_pad", b"").startswith(b"SAME")
    return Rounder(
        numpy_helper.to_array(weights),
        groups=settings.get("group", 1),
        dilations=settings.get("dilations", (1, 1)),
        pads=[size // 2 for size in weights.dims[2:]] * 2
        if same
        else settings.get("pads", [0] * 4),
    )
