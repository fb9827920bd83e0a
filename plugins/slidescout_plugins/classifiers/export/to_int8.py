"""Makes the int8 graph, which is for CPUs."""

from pathlib import Path

import onnx

from ..runtimes import ort  # noqa: F401 (turns telemetry off before onnxruntime's tools load)
from .samples import Sample, batches
from .wrapping import OURS, strip_metadata


def write_int8(source: Path, target: Path, calibration: Sample) -> None:
    from onnxruntime.quantization import CalibrationDataReader, QuantType, quantize_static

    feeds = ({OURS + "patches": batch} for batch in batches(calibration, 1))

    class Reader(CalibrationDataReader):  # type: ignore[misc]
        def get_next(self) -> object:
            return next(feeds, None)

    model = onnx.load(source)
    quantize_static(
        source,
        target,
        Reader(),
        per_channel=True,
        reduce_range=True,
        activation_type=QuantType.QUInt8,
        weight_type=QuantType.QInt8,
        nodes_to_exclude=[node.name for node in model.graph.node if node.name.startswith(OURS)],
    )
    model = onnx.load(target)
    strip_metadata(model)
    onnx.save(model, target)
