"""The ratio by each of the colorectal paper's five methods."""

from dataclasses import asdict
from pathlib import Path

import shapely
from pydantic import Field

from slidescout_contracts import (
    STROMA,
    TUMOUR,
    Aggregator,
    Evidence,
    Microns,
    Needs,
    Observations,
    Options,
    Outline,
    Plugin,
    Result,
)

from ..roi import ROI, roi_of
from .figures import call_figure, fraction_figure
from .layouts import annotated_sample, even_sample, hexagonal_sample
from .network import RatioNetwork
from .ratio import OUTLINE_EFFECT, Ratio, ratio_of
from .regions import densest_box, fair_sample
from .weighing import sliding_mean

MAX_POINTS = 100_000


class TsrOptions(Options):
    """The shares of tumour and stroma: at the hotspot, over the ROI, and in a sliding box."""

    box_um: Microns = Field(Microns(3000), ge=100, le=50_000)
    """The side of the hotspot, and of the sliding box."""
    patches: int = Field(300, ge=1)
    """After a sparse sampler, each region is sampled until it is worth this many patches."""
    min_count: int = Field(30, ge=1)
    """With fewer tumour and stroma patches than this, the call is indeterminate."""
    roi_points: int | None = Field(None, ge=1, le=MAX_POINTS)
    """Measure the ROI at this many points of its own. The paper takes 100."""
    hotspot_points: int | None = Field(None, ge=1, le=MAX_POINTS)
    """Measure the hotspot on a hexagonal grid of this many points. The paper takes 120."""
    points: bool = False
    """Also measure at the annotated points."""
    network: Path | None = None
    """Also estimate the ratio with this folder from `slidescout fit-tsr`."""


class TsrAggregator(Aggregator):
    def __init__(self, options: TsrOptions) -> None:
        self.needs = Needs(roles=(TUMOUR, STROMA), results=(ROI,), annotations=options.points)
        self._options = options
        self._network = RatioNetwork(options.network.expanduser()) if options.network else None
        self._methods = _methods_in_words(options)

    def aggregate(self, evidence: Evidence) -> Result:
        roi, samples, outlines = roi_of(evidence), {}, []
        if not shapely.is_empty(roi):
            box = densest_box(evidence, roi, self._options.box_um)
            slide = evidence.scene.geometry
            drawn = shapely.clip_by_rect(box, 0, 0, slide.width, slide.height)
            outlines.append(Outline(drawn, "Hotspot", colour="#000000", caption="Hotspot box"))
            samples = self._samples(evidence, roi, box & roi)
        if self._options.points:
            samples["points"] = annotated_sample(evidence)

        ratios = {
            key: ratio_of(samples[key], method, self._options.min_count, self._design_effect(key))
            if key in samples
            else Ratio(method)
            for key, method in self._methods.items()
        }
        values = {key: asdict(ratio) for key, ratio in ratios.items()}
        if self._network:
            values["network"]["digest"] = self._network.digest
        headline, *others = (fraction_figure(key, ratio) for key, ratio in ratios.items())
        figures = [headline, call_figure(ratios["hotspot"]), *others]
        return Result(values, figures, outlines={"hotspot": outlines})

    def _design_effect(self, method: str) -> float:
        drew_outline = method == "sliding" or (method == "roi" and not self._options.roi_points)
        return OUTLINE_EFFECT if drew_outline else 1

    def _samples(
        self, evidence: Evidence, roi: shapely.Geometry, hotspot: shapely.Geometry
    ) -> dict[str, Observations]:
        options, scene = self._options, evidence.scene
        whole = fair_sample(evidence, roi, options.patches, "roi")
        samples = {"roi": whole, "sliding": sliding_mean(scene, whole, roi, options.box_um)}
        if options.roi_points:
            samples["roi"] = even_sample(evidence, roi, options.roi_points)
        if options.hotspot_points:
            samples["hotspot"] = hexagonal_sample(evidence, hotspot, options.hotspot_points)
        else:
            samples["hotspot"] = fair_sample(
                evidence, hotspot, options.patches, "hotspot", afresh=True
            )
        if self._network:
            samples["network"] = self._network.weigh(scene.geometry, evidence.observations)
        return samples


def _methods_in_words(options: TsrOptions) -> dict[str, str]:
    """The methods that were asked for. The headline comes first."""
    box = f"{options.box_um / 1000:g} mm box"
    grid = ", on a hexagonal grid" if options.hotspot_points else ""
    spread = ", at evenly spread points" if options.roi_points else ""
    methods = {
        "hotspot": f"The {box} of densest tumour, within the ROI{grid}.",
        "roi": f"The whole ROI{spread}.",
        "sliding": f"The mean of a {box} that slides across the ROI.",
    }
    if options.points:
        methods["points"] = "The annotated points, as the model classifies them."
    if options.network:
        methods["network"] = "The whole slide, as a trained network weighs each part of it."
    return methods


PLUGIN = Plugin("tsr", TsrOptions, TsrAggregator)
