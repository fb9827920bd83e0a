"""The contracts' `Case`, made by hand, with one pixel to a micrometre."""

from dataclasses import dataclass, field

import numpy as np

from slidescout_contracts import Annotations, Observations, Outline, SlideGeometry

CLASSES = ["fat", "STR", "TUM"]
ROLES = {"tumour": ["TUM"], "stroma": ["STR"]}
SIDE = 100


def seen_at(*patches):
    """Each patch is the x and y of its centre, its class and its weight."""
    x, y, calls, weights = zip(*patches, strict=True)
    return Observations(
        SIDE,
        CLASSES,
        ROLES,
        xy=np.column_stack([x, y]) - SIDE // 2,
        probabilities=np.eye(3, dtype=np.float32)[[CLASSES.index(call) for call in calls]],
        round=np.zeros(len(x), np.int32),
        purpose=np.full(len(x), "grid"),
        weight=np.array(weights, float),
    )


def marked(tumour=None, points=()):
    """Each point is its x, y and label."""
    return Annotations(
        {} if tumour is None else {"tumour": tumour},
        np.array([point[:2] for point in points], float).reshape(-1, 2),
        np.array([point[2] for point in points], str),
    )


@dataclass
class HandCase:
    name: str
    results: dict = field(default_factory=dict)
    annotations: Annotations | None = None
    has_tumour: bool | None = None
    stroma_fraction: float | None = None
    observations: Observations = field(
        default_factory=lambda: Observations.empty(SIDE, CLASSES, ROLES)
    )
    roi: tuple = ()
    geometry: SlideGeometry = field(default_factory=lambda: SlideGeometry(50_000, 50_000, 1.0))

    def outlines(self, key):
        return [Outline(shape, "Tumor") for shape in getattr(self, key)]
