"""The paper's heatmap: each patch shows the probability of its likelier class, normal negated."""

import numpy as np

from slidescout_contracts import (
    TUMOUR,
    Aggregator,
    Evidence,
    Layer,
    Needs,
    Options,
    Plugin,
    Raster,
    Result,
)

from ...spatial.maps import nearest_map
from ..heatmap import BLUE_TO_RED

SIGNED_HEATMAP = "signed_heatmap"
_LAYER = "heatmap"


class SignedHeatmapOptions(Options):
    """Map the slide from -1 (surely normal) through 0 (background) to +1 (surely tumour)."""


class SignedHeatmapAggregator(Aggregator):
    needs = Needs(roles=(TUMOUR,))

    def __init__(self, options: SignedHeatmapOptions) -> None:
        pass

    def aggregate(self, evidence: Evidence) -> Result:
        seen = evidence.observations
        tumour = seen.probability(TUMOUR)
        signed = np.where(tumour > 0.5, tumour, tumour - 1)
        raster = nearest_map(evidence.scene, seen, signed)
        values = {"cell_um": raster.cell * evidence.scene.geometry.mpp}
        layer = Layer("Normal (blue) to tumour (red)", raster, BLUE_TO_RED, limits=(-1, 1))
        return Result(values, layers={_LAYER: layer})


def signed_heatmap_of(evidence: Evidence) -> Raster[np.float32]:
    """The map that this aggregator made earlier, with 0 for background."""
    drawn = evidence.results[SIGNED_HEATMAP].layers[_LAYER].raster
    return drawn.with_values(np.nan_to_num(drawn.values))


PLUGIN = Plugin(SIGNED_HEATMAP, SignedHeatmapOptions, SignedHeatmapAggregator)
