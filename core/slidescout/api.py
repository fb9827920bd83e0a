"""The Python entry points."""

from pathlib import Path
from typing import Any

from slidescout_contracts import Classifier, Device, Precision

from .cohorts.folder import ResultsFolder
from .config.device import default_device
from .config.run import load_config
from .engine.analysis import Analysis
from .engine.pipeline import Pipeline
from .engine.provenance import blank_record
from .models import PluginHost
from .registry import Registry


def analyse(
    path: str | Path,
    config: str | Path | None = None,
    *,
    out: str | Path | None = None,
    overwrite: bool = False,
    **settings: Any,
) -> Analysis:
    """Analyse one slide, and write its results under `out` if that is given.

    `config` is a recipe or a YAML file. `settings` are config keys that win over it, such as
    `model="my-model"`, `mpp=0.25` or `sampler={"name": "grid", "stride": 0.5}`.
    """
    pipeline = Pipeline(load_config(config, settings))
    if out is None:
        return pipeline.analyse(Path(path))
    entry, results = pipeline.entry(Path(path)), ResultsFolder(Path(out))
    results.reserve()
    folder, wanted = results.slide(entry.name), blank_record(entry, pipeline.provenance)
    finished = folder.finished(wanted, overwrite)
    analysis = pipeline.analyse(entry, stored=folder.predictions)
    if not finished:
        folder.add(analysis, overwrite)
    results.summarise()
    return analysis


def load_model(
    name: str | Path, *, device: Device | None = None, precision: Precision = "auto"
) -> Classifier:
    """Load a model folder, `hf:owner/repo` or `crc-starter`."""
    host = PluginHost(Registry.installed(), device or default_device(), precision)
    return host.load_model(str(name))
