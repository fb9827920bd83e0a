"""Registers the built-in classifiers."""

from slidescout_contracts import ClassifierLoader, Plugin, hookimpl

from .runtimes.extras import require_torch
from .runtimes.options import OnnxOptions, TorchOptions


def _onnx(options: OnnxOptions) -> ClassifierLoader:
    from .runtimes.with_onnx import OnnxLoader

    return OnnxLoader(options)


def _torch(options: TorchOptions) -> ClassifierLoader:
    require_torch("The torch classifier")
    from .runtimes.with_torch import TorchLoader

    return TorchLoader(options)


@hookimpl
def register_classifiers() -> list[Plugin[ClassifierLoader]]:
    return [Plugin("onnx", OnnxOptions, _onnx), Plugin("torch", TorchOptions, _torch)]
