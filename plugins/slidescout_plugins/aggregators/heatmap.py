"""The map of tumour probability."""

from slidescout_contracts import TUMOUR, Aggregator, Evidence, Layer, Needs, Options, Plugin, Result

from ..spatial.maps import nearest_map

BLUE_TO_RED = ("#2166ac", "#92c5de", "#f7f7f7", "#f4a582", "#b2182b")


class HeatmapOptions(Options):
    """Map the probability of tumour. Unsampled tissue takes that of the nearest patch."""


class HeatmapAggregator(Aggregator):
    needs = Needs(roles=(TUMOUR,))

    def __init__(self, options: HeatmapOptions) -> None:
        pass

    def aggregate(self, evidence: Evidence) -> Result:
        seen = evidence.observations
        probability = seen.probability(TUMOUR)
        raster = nearest_map(evidence.scene, seen, probability)
        values = {
            "tumour_patches": int(seen.called(TUMOUR).sum()),
            "max_probability": float(probability.max()) if len(seen) else None,
        }
        return Result(values, layers={"heatmap": Layer("Tumour probability", raster, BLUE_TO_RED)})


PLUGIN = Plugin("heatmap", HeatmapOptions, HeatmapAggregator)
