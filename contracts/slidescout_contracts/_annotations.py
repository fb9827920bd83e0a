"""What a person marked on a slide."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely.geometry.base import BaseGeometry

from ._units import Points

TUMOUR = "tumour"
"""The role of tumour classes in a model card, and the label of tumour outlines."""

STROMA = "stroma"
"""The role of stroma classes in a model card."""


@dataclass(frozen=True, eq=False)
class Annotations:
    """Outlines and labelled points, in level-0 pixels."""

    regions: Mapping[str, BaseGeometry] = field(default_factory=dict)
    """One valid area for each label, with holes and exclusions already cut out."""
    points: Points = field(default_factory=lambda: np.empty((0, 2)))
    point_labels: NDArray[np.str_] = field(default_factory=lambda: np.empty(0, np.str_))

    @property
    def tumour(self) -> BaseGeometry:
        return self.regions.get(TUMOUR, shapely.MultiPolygon())
