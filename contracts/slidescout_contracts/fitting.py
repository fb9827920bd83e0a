"""What a trainer of slide-level models is given."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ._units import Mask

FEATURES = "features"
"""The `learns_from` of such a trainer. Its job's data is a `FeatureSet`."""

SETTINGS_COLUMN = "settings"
"""The column of a feature table that says, in each row, how that row was measured."""

SCORES_FILE = "scores.json"
"""The trainer writes this. With test slides, it has their `auc`, `accuracy` and `recall`."""


@dataclass(frozen=True, eq=False)
class LabelledSlides:
    names: Sequence[str]
    values: NDArray[np.float32]
    """`[slides, features]`, all finite."""
    has_tumour: Mask
    groups: NDArray[np.str_]
    """Each slide's patient, or else the slide itself."""


@dataclass(frozen=True, eq=False)
class FeatureSet:
    features: Sequence[str]
    settings: str | None
    """How all the slides were measured, or None for tables made elsewhere."""
    training: LabelledSlides
    """At least two groups have tumour, and two have none."""
    test: LabelledSlides | None = None
    """Slides of other groups, to be scored and never learnt from."""
