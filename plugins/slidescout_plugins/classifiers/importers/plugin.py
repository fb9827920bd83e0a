"""Registers the built-in importers."""

from slidescout_contracts import Plugin, hookimpl
from slidescout_contracts.importing import Importer

from .options import FolderOptions, PlainOnnxOptions, WeightsOptions, WsinferOptions


def _folder(options: FolderOptions) -> Importer:
    from .model_folder import FolderImporter

    return FolderImporter(options)


def _onnx(options: PlainOnnxOptions) -> Importer:
    from .plain_onnx import PlainOnnxImporter

    return PlainOnnxImporter(options)


def _safetensors(options: WeightsOptions) -> Importer:
    from .weights import WeightsImporter

    return WeightsImporter(options)


def _wsinfer(options: WsinferOptions) -> Importer:
    from .wsinfer import WsinferImporter

    return WsinferImporter(options)


@hookimpl
def register_importers() -> list[Plugin[Importer]]:
    return [
        Plugin("folder", FolderOptions, _folder),
        Plugin("onnx", PlainOnnxOptions, _onnx),
        Plugin("safetensors", WeightsOptions, _safetensors),
        Plugin("wsinfer", WsinferOptions, _wsinfer),
    ]
