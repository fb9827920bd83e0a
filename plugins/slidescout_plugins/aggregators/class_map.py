"""The map of tissue classes, and each one's share."""

from itertools import cycle

import numpy as np

from slidescout_contracts import (
    STROMA,
    TUMOUR,
    Aggregator,
    Evidence,
    Layer,
    ModelCard,
    Options,
    Plugin,
    Result,
)

from ..spatial.maps import nearest_map

# From the colour-blind-safe palettes of Okabe and Ito, and of Tol.
ROLE_COLOURS = {TUMOUR: ("#d55e00", "#882255"), STROMA: ("#0072b2", "#56b4e9")}
OTHER_COLOURS = (
    "#f0e442",
    "#009e73",
    "#cc79a7",
    "#332288",
    "#e69f00",
    "#999933",
    "#44aa99",
    "#555555",
)


class ClassMapOptions(Options):
    """Map the most probable class, and give each class's share of the tissue."""


class ClassMapAggregator(Aggregator):
    def __init__(self, options: ClassMapOptions) -> None:
        pass

    def aggregate(self, evidence: Evidence) -> Result:
        seen, classes = evidence.observations, evidence.card.classes
        tiles = np.bincount(seen.calls, seen.weight, minlength=len(classes))
        shares = (tiles / tiles.sum()).tolist() if tiles.any() else [None] * len(classes)
        raster = nearest_map(evidence.scene, seen, seen.calls)
        layer = Layer(
            "Tissue class", raster, _colours(evidence.card), categories=classes, opacity=0.8
        )
        return Result(
            {"shares": dict(zip(classes, shares, strict=True))}, layers={"class_map": layer}
        )


def _colours(card: ModelCard) -> list[str]:
    """Tumour and stroma look the same whatever the model."""
    by_role = {
        name: colour
        for role, colours in ROLE_COLOURS.items()
        for name, colour in zip(card.roles.get(role, ()), cycle(colours))
    }
    others = cycle(OTHER_COLOURS)
    return [by_role.get(name) or next(others) for name in card.classes]


PLUGIN = Plugin("class_map", ClassMapOptions, ClassMapAggregator)
