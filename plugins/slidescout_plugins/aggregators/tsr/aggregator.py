"""The ratio over the whole ROI and at its hotspot."""

from dataclasses import asdict

from pydantic import Field

from slidescout_contracts import (
    STROMA,
    TUMOUR,
    Aggregator,
    Evidence,
    Figure,
    Microns,
    Needs,
    Options,
    Outline,
    Plugin,
    Result,
)

from ..roi import ROI, roi_of
from .ratio import Ratio, ratio_of
from .regions import densest_box, fair_sample

INTERVAL_NOTE = "The 95% interval covers sampling error only, not the model's mistakes."
MESKER_NOTE = "Clinical scoring after Mesker takes the most stroma-rich field, and reads higher."


class TsrOptions(Options):
    """The shares of tumour and stroma, over the ROI and where its tumour is densest."""

    box_um: Microns = Field(Microns(3000), ge=100, le=50_000)
    """The side of the hotspot."""
    patches: int = Field(300, ge=1)
    """After a sparse sampler, a region with fewer patches than this is sampled afresh."""
    min_count: int = Field(30, ge=1)
    """With fewer tumour and stroma patches than this, the call is indeterminate."""


class TsrAggregator(Aggregator):
    needs = Needs(roles=(TUMOUR, STROMA), results=(ROI,))

    def __init__(self, options: TsrOptions) -> None:
        self._options = options

    def aggregate(self, evidence: Evidence) -> Result:
        options, roi = self._options, roi_of(evidence)
        box_method = f"The {options.box_um / 1000:g} mm box of densest tumour, within the ROI."
        hotspot, whole = Ratio(box_method), Ratio("The whole ROI.")
        outlines = []
        if not roi.is_empty:
            box = densest_box(evidence, roi, options.box_um)
            outlines.append(Outline(box, "Hotspot", colour="#000000"))
            sample = fair_sample(evidence, roi, options.patches, "roi")
            whole = ratio_of(sample, whole.method, options.min_count)
            sample = fair_sample(evidence, box & roi, options.patches, "hotspot")
            hotspot = ratio_of(sample, hotspot.method, options.min_count)

        call = hotspot.call
        figures = [
            _figure("hotspot", "Stroma fraction, hotspot", hotspot, MESKER_NOTE),
            Figure("hotspot_call", "Call", call, call or "no tumour", "Stroma-high is above 50%."),
            _figure("roi", "Stroma fraction, ROI", whole),
        ]
        values = {"hotspot": asdict(hotspot), "roi": asdict(whole)}
        return Result(values, figures, outlines={"hotspot": outlines})


def _figure(region: str, label: str, ratio: Ratio, note: str = "") -> Figure:
    column = f"{region}_stroma_fraction"
    if ratio.ci95 is None:
        return Figure(column, label, None, "no tumour", ratio.method)
    low, high = ratio.ci95
    text = f"{ratio.stroma_fraction:.0%} ({low:.0%} to {high:.0%})"
    counts = (
        f"S/(T+S), from {ratio.tumour_count:,} tumour and {ratio.stroma_count:,} stroma patches."
    )
    method = " ".join([ratio.method, counts, INTERVAL_NOTE, note]).strip()
    return Figure(column, label, ratio.stroma_fraction, text, method, interval=(low, high))


PLUGIN = Plugin("tsr", TsrOptions, TsrAggregator)
