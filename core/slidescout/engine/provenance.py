"""Describes how a result is made."""

import platform
import sys
from collections.abc import Iterator
from importlib.metadata import version
from os.path import expanduser, isfile
from pathlib import Path
from typing import Any

from slidescout_contracts import CARD_FILE, Classifier, Options

from ..config.run import RunConfig
from ..registry import Registry
from .entry import Entry
from .fingerprints import fingerprint, slide_fingerprint
from .record import Provenance, Record, slide_facts


def run_provenance(config: RunConfig, registry: Registry, model: Classifier) -> Provenance:
    settings, inputs = config.model_dump(mode="json"), {}
    for place, options in _plugin_options(config, registry):
        section, _, name = place.partition(".")
        filled = settings[section][name] if name else settings[section]
        filled |= options.model_dump(mode="json")
        for option, value in options.model_dump().items():
            if files := [fingerprint(path) or "" for path in _files_named(value)]:
                inputs[f"{place}.{option}"] = " ".join(files)
    return Provenance(
        config=settings,
        inputs=inputs,
        model_digest=model.runtime.digest,
        model_card=model.card,
        seed=config.seed,
        versions=_versions(),
        device=model.runtime.device,
        precision=model.runtime.precision,
    )


def blank_record(entry: Entry, run: Provenance) -> Record:
    """All that is known of a slide's result before it is opened. It stands as failed till then."""
    files = {"annotations": entry.annotation, "mask": entry.mask}
    own = {key: path and str(path) for key, path in files.items()} | {"mpp": entry.mpp}
    inputs = {key: fingerprint(path) for key, path in files.items() if path}
    inputs["slide"] = slide_fingerprint(entry.path)
    said = {"name": entry.name, "patient": entry.patient, "label": entry.label}
    return Record(
        status="failed",
        slide=slide_facts(entry.path).model_copy(update=said),
        provenance=run.model_copy(
            update={"config": run.config | own, "inputs": run.inputs | inputs}
        ),
    )


def _plugin_options(config: RunConfig, registry: Registry) -> Iterator[tuple[str, Options]]:
    classifier, sampler, tissue = config.classifier, config.sampler, config.tissue
    yield "classifier", registry.options("classifier", classifier.name, classifier.options)
    yield "sampler", registry.options("sampler", sampler.name, sampler.options)
    yield "tissue", registry.options("tissue_method", tissue.name, tissue.options)
    for name, options in config.aggregators.items():
        yield f"aggregators.{name}", registry.options("aggregator", name, options)


def _files_named(value: Any) -> Iterator[Path]:
    """Paths, and text that names a model folder."""
    if isinstance(value, Path):
        yield value.expanduser()
    elif isinstance(value, str):
        # Unlike pathlib, these take any text.
        folder = expanduser(value)  # noqa: PTH111
        if isfile(f"{folder}/{CARD_FILE}"):  # noqa: PTH113
            yield Path(folder)
    elif isinstance(value, dict | list | tuple):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _files_named(each)


def _versions() -> dict[str, str]:
    libraries = ("numpy", "onnxruntime", "openslide", "scipy", "shapely", "torch")
    loaded = {name: sys.modules[name].__version__ for name in libraries if name in sys.modules}
    return {"slidescout": version("slidescout"), "python": platform.python_version(), **loaded}
