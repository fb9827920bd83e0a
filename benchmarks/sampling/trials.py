"""One run of the engine on a layout, and its scores."""

import time
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from slidescout.registry import Registry
from slidescout_contracts import Raster
from slidescout_contracts.hosting.findings import Findings
from slidescout_plugins.aggregators.roi import roi_of
from slidescout_plugins.spatial.outlines import inside
from tests.support.scenes import SIDE, STROMA, TUMOUR, dice, examine, roi_mask

from .classifiers import ACCURACIES, noisy_calls
from .layouts import TILES, Layout, layout

REGIONS = ("roi", "hotspot")
_registry = cache(Registry.installed)


@dataclass(frozen=True)
class Case:
    layout: Layout
    accuracy: float
    clustered: bool
    calls: NDArray[np.int64]


def case(seed: int, shape: str | None = None, tiles: int = TILES) -> Case:
    """Any 24 seeds in a row hold each pairing of shape, accuracy and kind of error."""
    return classified(layout(seed, shape, tiles), seed)


def classified(truth: Layout, seed: int) -> Case:
    accuracy, clustered = ACCURACIES[seed % 3], bool(seed // 12 % 2)
    return Case(truth, accuracy, clustered, noisy_calls(truth, accuracy, clustered, seed))


@dataclass(frozen=True)
class Trial:
    case: Case
    findings: Findings
    seconds: float
    """CPU time. Classifying is a table look-up, so this is sampling and aggregation."""

    @property
    def patches(self) -> int:
        return len(self.findings.observations)

    @property
    def dice(self) -> float:
        return float(dice(roi_mask(self.findings), self.case.layout.roi))

    def ratio(self, region: str) -> dict[str, Any]:
        return self.findings.results["tsr"].values[region]

    def stroma(self, region: str) -> float:
        """NaN where no tumour was found."""
        fraction = self.ratio(region)["stroma_fraction"]
        return np.nan if fraction is None else fraction

    def tiled_stroma(self, region: str) -> float:
        """What classifying every tile of this run's own region would have given."""
        outline = roi_of(self.findings)
        if region == "hotspot":
            boxes = self.findings.results["tsr"].outlines["hotspot"]
            outline &= shapely.union_all([box.geometry for box in boxes])
        centres = self.findings.scene.tiles.centres()
        calls = Raster(self.case.calls, SIDE).at(centres[inside(outline, centres)])
        counted = calls[np.isin(calls, (STROMA, TUMOUR))]
        return float(np.mean(counted == STROMA)) if len(counted) else np.nan


def trial(case: Case, sampler: str | dict[str, Any], **settings: Any) -> Trial:
    """The default recipe, less its two pictures unless `settings` switch them on."""
    pictures = {"heatmap": False, "class_map": False}
    settings["aggregators"] = pictures | settings.get("aggregators", {})
    mpp, registry, start = case.layout.tile_um / SIDE, _registry(), time.process_time()
    findings = examine(case.calls, mpp=mpp, registry=registry, sampler=sampler, **settings)
    return Trial(case, findings, time.process_time() - start)


def rms(errors: NDArray[np.float64]) -> float:
    return float(np.sqrt(np.nanmean(np.square(errors))))
