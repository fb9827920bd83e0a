"""The found outline against the drawn one."""

import math
from collections.abc import Sequence
from dataclasses import astuple, dataclass, fields

import shapely

from slidescout_contracts import (
    TUMOUR,
    Annotations,
    Case,
    Metric,
    Needs,
    Options,
    Plugin,
    Scores,
    Table,
)

from ..aggregators.roi import ROI
from ..spatial.outlines import inside
from .counting import nearest_within
from .outlined import outlined

NOTE = (
    "dice is the mean over slides with tumour. tumour_inside is the share of patches called tumour "
    "that lie in the true outline; its weighted form does not depend on where the sampler looked."
)


class RoiMetricOptions(Options):
    """Dice of the ROI, and the share of tumour patches inside the true outline."""


@dataclass(frozen=True)
class Overlap:
    slide: str
    true_mm2: float
    found_mm2: float
    dice: float | None
    tumour_patches: int
    tumour_patches_inside: int
    tumour_weight: float
    tumour_weight_inside: float


@dataclass
class RoiMetric(Metric):
    options: RoiMetricOptions

    needs = Needs(results=(ROI,), annotations=True)

    def score(self, cases: Sequence[Case]) -> Scores:
        known, left_out = outlined(cases)
        rows = [_overlap(case, marked) for case, marked in known]
        if not rows:
            return Scores({}, left_out=left_out)

        tumours = [row for row in rows if row.true_mm2]
        numbers = {
            "dice": _over(sum(row.dice or 0 for row in tumours), len(tumours)),
            "tumour_inside": _over(
                sum(row.tumour_patches_inside for row in tumours),
                sum(row.tumour_patches for row in tumours),
            ),
            "tumour_inside_weighted": _over(
                sum(row.tumour_weight_inside for row in tumours),
                sum(row.tumour_weight for row in tumours),
            ),
            "tumour_slides": len(tumours),
            "normal_slides": len(rows) - len(tumours),
            "normal_slides_with_roi": sum(row.found_mm2 > 0 for row in rows if not row.true_mm2),
        }
        table = Table([each.name for each in fields(Overlap)], [*map(astuple, rows)])
        return Scores(numbers, tables={"slides": table}, left_out=left_out, note=NOTE)


def _overlap(case: Case, marked: Annotations) -> Overlap:
    truth, found = marked.tumour, shapely.union_all([each.geometry for each in case.outlines(ROI)])
    seen = case.observations
    # A patch that was put on a labelled point was placed with knowledge of the truth.
    unaided = (seen.weight > 0) | (nearest_within(seen.centres, marked.points, reach=1) < 0)
    tumour = seen[seen.called(TUMOUR) & unaided]
    within = inside(truth, tumour.centres)
    return Overlap(
        case.name,
        case.geometry.mm2(truth.area),
        case.geometry.mm2(found.area),
        2 * (truth & found).area / (truth.area + found.area) if truth.area else None,
        len(tumour),
        int(within.sum()),
        float(tumour.weight.sum()),
        float(tumour.weight[within].sum()),
    )


def _over(part: float, whole: float) -> float:
    return part / whole if whole else math.nan


PLUGIN = Plugin("roi", RoiMetricOptions, RoiMetric)
