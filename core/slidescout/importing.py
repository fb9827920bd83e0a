"""Finds the importer for someone else's model, and runs it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from slidescout_contracts import ConfigError, ModelCard, ModelError
from slidescout_contracts.importing import Importer, ImportJob
from slidescout_contracts.system import written_whole
from slidescout_contracts.training import PatchSet

from .folders import require_unused
from .models import PluginHost, locate
from .registry import Registry


def import_model(
    name: str,
    out: Path,
    settings: Mapping[str, Any],
    importer: str | None = None,
    calibration: PatchSet | None = None,
) -> ModelCard:
    """`name` is a file, a folder, `hf:owner/repo` or a shipped model."""
    require_unused(out)
    source = locate(name)
    if not source.exists():
        raise ModelError(f"{name}: no such file or folder. Name the model to import.")
    host = PluginHost(Registry.installed(), device="cpu")
    plugin: Importer = host.create("importer", importer or _recognise(host, source), settings)
    with written_whole(out.resolve()) as folder:
        folder.mkdir()
        plugin.convert(ImportJob(source, folder, calibration, host))
        return ModelCard.read(folder)


def _recognise(host: PluginHost, source: Path) -> str:
    names = host.names("importer")
    willing = [name for name in names if _recognises(host, name, source)]
    if len(willing) > 1:
        raise ConfigError(f"{source}: suits {' and '.join(willing)}. Choose one with --importer.")
    if not willing:
        raise ModelError(
            f"{source}: no importer ({', '.join(names)}) recognises it. Pickles, such as .pt and "
            ".pth files, are never opened: save the model as safetensors or ONNX."
        )
    return willing[0]


def _recognises(host: PluginHost, name: str, source: Path) -> bool:
    try:
        importer: Importer = host.create("importer", name)
    except ConfigError:
        return False  # It has required options, so the user has to name it.
    return importer.recognises(source)
