"""An extraction: check every slide, choose the patches of all, and only then write."""

from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path

import numpy as np

from slidescout_contracts import Annotations, ConfigError, DataError, SlideError

from ..engine.progress import Watcher, unwatched
from ..engine.scenes import require_fine_enough
from ..folders import require_unused
from ..models import PluginHost
from ..patchsets.layout import Header
from ..patchsets.writing import new_patch_set
from ..registry import Registry
from ..slides.finding import find_slides
from ..slides.slide import Slide, open_slide
from .choosing import Chooser
from .cohort import Member, gather_cohort
from .picks import Picks, balanced
from .report import Report
from .settings import ExtractSettings
from .storing import store_picks

_NOT_FULLY_ANNOTATED = (
    "Nothing was taken from outside the outlines of slides not declared fully annotated "
    "(--set fully_annotated=true, or that column in --labels)"
)


def extract(
    paths: Sequence[Path],
    out: Path,
    settings: ExtractSettings,
    registry: Registry | None = None,
    watch: Watcher = unwatched,
) -> Report:
    """Write the patch set `out` from slides, or folders of slides."""
    require_unused(out)
    registry = registry or Registry.installed()
    slides = find_slides(paths, registry)
    if not slides:
        raise ConfigError(f"{paths[0]}: holds no slides. Name a slide, or a folder of slides.")
    job = _Extraction(settings, registry, watch)
    job.write(out, job.choose(job.check(gather_cohort(slides, settings))))
    return job.report


class _Extraction:
    def __init__(self, settings: ExtractSettings, registry: Registry, watch: Watcher) -> None:
        self._settings, self._registry, self._watch = settings, registry, watch
        self._chooser = Chooser(settings, PluginHost(registry, settings.device, settings.precision))
        self.report = Report(self._chooser.model.runtime if self._chooser.model else None)

    def check(self, cohort: Sequence[Member]) -> dict[Member, Annotations]:
        """Read all annotations first: a wrong file must not show only after hours of work."""
        usable, notes = {}, self.report.notes
        for member in cohort:
            if member.lacks_annotations:
                notes["Skipped, with no annotation file"].append(member.name)
                continue
            with self.report.surviving(member.path), self._open(member) as slide:
                require_fine_enough(slide, self._chooser.patch_mpp, self._settings.max_upsampling)
                annotations = member.annotations(slide.geometry, self._settings.annotation_groups)
                if not self._chooser.trusts_outside(member, annotations):
                    notes[_NOT_FULLY_ANNOTATED].append(member.name)
                    if self._settings.keep == "false-positives":
                        continue
                usable[member] = annotations
        return usable

    def choose(self, cohort: Mapping[Member, Annotations]) -> dict[Member, Picks]:
        chosen = {}
        for number, (member, annotations) in enumerate(cohort.items(), 1):
            with (
                self.report.surviving(member.path),
                self._open(member) as slide,
                self._watch(f"Choosing {number}/{len(cohort)} {member.name}") as progress,
            ):
                picks = self._chooser.choose(member, slide, annotations, progress)
                if len(picks.xy):
                    chosen[member] = picks
                else:
                    self.report.notes["No patches to keep"].append(member.name)
        if not (chosen and self._settings.balance):
            return chosen
        try:
            thinned = balanced([*chosen.values()], np.random.default_rng(self._settings.seed))
        except DataError as error:
            raise DataError(" ".join([str(error), *self.report.note_lines()])) from error
        return {member: each for member, each in zip(chosen, thinned, strict=True) if len(each.xy)}

    def write(self, out: Path, chosen: Mapping[Member, Picks]) -> None:
        header = self._header(chosen)
        with new_patch_set(out, header) as writer, self._watch("Writing") as progress:
            progress.expect(sum(len(picks.xy) for picks in chosen.values()))
            for member, picks in chosen.items():
                with self.report.surviving(member.path), self._open(member) as slide:
                    limit = self._settings.max_unreadable
                    stored = store_picks(member, slide, picks, writer, limit, progress)
                    self.report.count(picks.labels, stored)
            if not self.report.patches:
                reasons = " ".join([*self.report.failures[:1], *self.report.note_lines()])
                kind = SlideError if self.report.failures else DataError
                raise kind(f"{out}: not written, as no slide gave a patch. {reasons}")

    def _header(self, chosen: Mapping[Member, Picks]) -> Header:
        runtime = self.report.runtime
        return Header(
            format=1,
            classes=sorted({str(each) for its in chosen.values() for each in its.labels}),
            patch_px=self._chooser.patch_px,
            mpp=self._chooser.patch_mpp,
            encoding=self._settings.encoding,
            provenance={
                "slidescout": version("slidescout"),
                "settings": self._settings.model_dump(mode="json"),
                "model_digest": runtime.digest if runtime else None,
            },
        )

    def _open(self, member: Member) -> Slide:
        return open_slide(member.path, self._settings.mpp, self._registry)
