"""The settings of the built-in classifiers."""

from pydantic import Field

from slidescout_contracts import Options


class RuntimeOptions(Options):
    batch_size: int | None = Field(None, ge=1, le=4096)
    """Patches in one call of the model. By default it follows the device and the patch size."""
    threads: int | None = Field(None, ge=1, le=1024)
    """CPU threads for the model. By default, one for each core that the process may use."""


class OnnxOptions(RuntimeOptions):
    """Runs a model folder's ONNX graph, on CUDA where there is a usable GPU."""

    prefer_nhwc: bool = False
    """On CUDA, convolve with channels last. It can be faster on tensor cores."""
    tensorrt: bool = False
    """On CUDA, compile the graph with TensorRT, which has to be installed. Engines are cached."""


class TorchOptions(RuntimeOptions):
    """Runs a model folder's safetensors weights with torch, without any ONNX graph."""
