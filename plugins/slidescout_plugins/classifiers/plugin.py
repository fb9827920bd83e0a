"""Registers the built-in classifiers."""

from slidescout_contracts import ClassifierLoader, Plugin, hookimpl

from .runtimes.options import OnnxOptions


def _onnx(options: OnnxOptions) -> ClassifierLoader:
    from .runtimes.with_onnx import OnnxLoader

    return OnnxLoader(options)


@hookimpl
def register_classifiers() -> list[Plugin[ClassifierLoader]]:
    return [Plugin("onnx", OnnxOptions, _onnx)]
