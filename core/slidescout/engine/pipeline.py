"""A config made ready to run: plugins checked and the model loaded, once for all slides."""

import time
from pathlib import Path

from slidescout_contracts import Annotations, Setup
from slidescout_contracts.reading import TissueMethod

from ..annotations.reading import read_annotations
from ..config.run import RunConfig
from ..demo.mark import is_synthetic
from ..models import PluginHost
from ..registry import Registry
from ..slides.slide import Slide, open_slide
from ..tissue.given import GivenMask
from .analysis import Analysis
from .companions import with_companions
from .coverage import coverage
from .entry import Entry
from .examples import read_examples
from .looking import Microscope, require_mostly_readable
from .method import Method
from .portrait import portrait
from .progress import NoProgress, Progress
from .provenance import blank_record, run_provenance
from .quality import quality
from .record import Record
from .replay import Replay
from .sameness import predictions_key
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
        self._blocks = self.model.for_blocks() if config.share_overlap else None
        self.provenance = run_provenance(config, self._registry, self.model)
        self._method.prepare(Setup(self.model.card, self.model.runtime, self.provenance.config))

    def entry(self, slide: Path | Entry) -> Entry:
        """A bare path takes its scale, annotations and mask from the config."""
        if isinstance(slide, Entry):
            return slide
        return with_companions([Entry(path=slide)], self.config)[0]

    def analyse(
        self, source: Path | Entry, progress: Progress | None = None, stored: Path | None = None
    ) -> Analysis:
        """`stored` is an earlier run's predictions file. What it has is not classified again."""
        start = time.perf_counter()
        config, card, entry = self.config, self.model.card, self.entry(source)
        blank = blank_record(entry, self.provenance)
        facts, provenance = blank.slide, blank.provenance
        with open_slide(entry.path, entry.mpp, self._registry) as slide:
            require_fine_enough(slide, card.mpp, config.max_upsampling)
            overview, marks = slide.overview(), self._annotations(slide, entry)
            tissue = self._tissue_method(entry)
            scene = build_scene(
                slide, overview, tissue, card.patch_px, card.mpp, marks, config.min_tissue
            )
            prepared = time.perf_counter()
            microscope = Microscope(slide, self.model, progress or NoProgress(), self._blocks)
            replay = Replay(microscope, predictions_key(provenance), stored)
            findings = self._method.apply(facts.name, scene, card, replay)
            seen, unreadable = findings.observations, len(findings.survey.unreadable)
            require_mostly_readable(slide, len(seen), unreadable, config.max_unreadable)
            facts.geometry, facts.mpp_source = slide.geometry, slide.info.mpp_source
            provenance.reader = slide.reader_used(card.patch_px, card.mpp)
            facts.synthetic = is_synthetic(entry.path)
            examples, overview = read_examples(slide, seen, card), portrait(slide, overview)

        end = time.perf_counter()
        record = Record(
            status="ok" if len(seen) or scene.tiles.values.any() else "no_tissue",
            slide=facts,
            patches=len(seen),
            unreadable_patches=unreadable,
            quality=quality(scene, seen, unreadable, slide.overview_damage),
            coverage=coverage(scene, seen),
            results={name: dict(result.values) for name, result in findings.results.items()},
            figures=[figure for result in findings.results.values() for figure in result.figures],
            timings={
                "tissue": prepared - start,
                "classifying": microscope.seconds,
                "sampling_and_aggregating": end - prepared - microscope.seconds,
                "total": end - start,
            },
            provenance=provenance,
        )
        return Analysis(record, seen, findings.results, scene, overview, replay, examples)

    def _tissue_method(self, entry: Entry) -> TissueMethod:
        return GivenMask(entry.mask, self.config.annotation_groups) if entry.mask else self._tissue

    def _annotations(self, slide: Slide, entry: Entry) -> Annotations | None:
        if entry.annotation:
            return read_annotations(entry.annotation, slide.geometry, self.config.annotation_groups)
        return Annotations() if self.config.annotations else None
