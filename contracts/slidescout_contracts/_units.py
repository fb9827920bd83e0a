"""Units and array shapes, named so that they cannot be mixed up."""

from typing import NewType

import numpy as np
from numpy.typing import NDArray

Pixels = NewType("Pixels", int)
"""A length in level-0 pixels, as OpenSlide counts them."""

Microns = NewType("Microns", float)
"""A length on the glass, in micrometres."""

Mpp = NewType("Mpp", float)
"""A scale, in micrometres per pixel."""

type Corners = NDArray[np.int64]
"""`[N, 2]` top-left corners of patches: x and y in level-0 pixels."""

type Points = NDArray[np.float64]
"""`[N, 2]` positions: x and y in level-0 pixels."""

type Patches = NDArray[np.uint8]
"""`[N, H, W, 3]` RGB pixels."""

type Probabilities = NDArray[np.float32]
"""`[N, C]` class probabilities, in the order of the model card."""

type Mask = NDArray[np.bool_]
