"""A config made ready to run: plugins checked and the model loaded, once for all slides."""

import platform
import sys
import time
from importlib.metadata import version
from pathlib import Path
from typing import Any

from slidescout_contracts import Annotations, Kind, Setup

from ..annotations.finding import annotation_file
from ..annotations.reading import read_annotations
from ..config.run import RunConfig
from ..models import PluginHost
from ..registry import Registry
from ..slides.names import slide_name
from ..slides.slide import Slide, open_slide
from .analysis import Analysis
from .coverage import coverage
from .looking import Microscope, NoProgress, Progress, require_mostly_readable
from .method import Method
from .record import Provenance, Record, SlideFacts
from .scenes import build_scene, require_fine_enough


class Pipeline:
    def __init__(self, config: RunConfig, registry: Registry | None = None) -> None:
        self.config = config
        self._registry = registry or Registry.installed()
        host = PluginHost(self._registry, config.device, config.precision)
        self._method = Method(config, host)
        self._tissue = host.create("tissue_method", config.tissue.name, config.tissue.options)
        self.model = host.load_model(
            config.model, config.classifier.name, config.classifier.options
        )
        self._method.require_roles(self.model.card)
        self.provenance = Provenance(
            config=_with_defaults(config, self._registry),
            model_digest=self.model.runtime.digest,
            model_card=self.model.card,
            seed=config.seed,
            versions=_versions(),
            device=self.model.runtime.device,
            precision=self.model.runtime.precision,
        )
        self._method.prepare(Setup(self.model.card, self.model.runtime, self.provenance.config))

    def analyse(self, path: Path, progress: Progress | None = None) -> Analysis:
        start = time.perf_counter()
        config, card, facts = self.config, self.model.card, slide_facts(path)
        with open_slide(path, config.mpp, self._registry) as slide:
            require_fine_enough(slide, card.mpp, config.max_upsampling)
            overview, marks = slide.overview(), self._annotations(slide, facts.name)
            scene = build_scene(
                slide, overview, self._tissue, card.patch_px, card.mpp, marks, config.min_tissue
            )
            prepared = time.perf_counter()
            microscope = Microscope(slide, self.model, progress or NoProgress())
            findings = self._method.apply(facts.name, scene, card, microscope)
            seen, unreadable = findings.observations, len(findings.survey.unreadable)
            require_mostly_readable(slide, len(seen), unreadable, config.max_unreadable)
            facts.geometry, facts.mpp_source = slide.geometry, slide.info.mpp_source
            reader = slide.reader_used(card.patch_px, card.mpp)

        end = time.perf_counter()
        record = Record(
            status="ok" if len(seen) or scene.tiles.values.any() else "no_tissue",
            slide=facts,
            patches=len(seen),
            unreadable_patches=unreadable,
            coverage=coverage(scene, seen),
            results={name: dict(result.values) for name, result in findings.results.items()},
            figures=[figure for result in findings.results.values() for figure in result.figures],
            timings={
                "tissue": prepared - start,
                "classifying": microscope.seconds,
                "sampling_and_aggregating": end - prepared - microscope.seconds,
                "total": end - start,
            },
            provenance=self.provenance.model_copy(update={"reader": reader}),
        )
        return Analysis(record, seen, findings.results, scene, overview)

    def _annotations(self, slide: Slide, name: str) -> Annotations | None:
        if self.config.annotations is None:
            return None
        path = annotation_file(self.config.annotations, name)
        if path is None:
            return Annotations()
        return read_annotations(path, slide.geometry, self.config.annotation_groups)


def slide_facts(path: Path) -> SlideFacts:
    size = path.stat().st_size if path.is_file() else None
    return SlideFacts(name=slide_name(path), path=path.absolute(), bytes=size)


def _with_defaults(config: RunConfig, registry: Registry) -> dict[str, Any]:
    def filled(kind: Kind, name: str, options: dict[str, Any]) -> dict[str, Any]:
        return registry.options(kind, name, options).model_dump(mode="json")

    settings = config.model_dump(mode="json")
    settings["sampler"] |= filled("sampler", config.sampler.name, config.sampler.options)
    settings["classifier"] |= filled(
        "classifier", config.classifier.name, config.classifier.options
    )
    settings["tissue"] |= filled("tissue_method", config.tissue.name, config.tissue.options)
    for name, options in config.aggregators.items():
        settings["aggregators"][name] = filled("aggregator", name, options)
    return settings


def _versions() -> dict[str, str]:
    libraries = ("numpy", "onnxruntime", "openslide", "scipy", "shapely", "torch")
    loaded = {name: sys.modules[name].__version__ for name in libraries if name in sys.modules}
    return {"slidescout": version("slidescout"), "python": platform.python_version(), **loaded}
