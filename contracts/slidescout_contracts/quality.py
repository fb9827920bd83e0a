"""What can spoil a patch: ink, blur and damage."""

from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from ._geometry import Raster
from ._units import Mask


class Condition(IntEnum):
    """How a patch turned out when it was read."""

    UNREADABLE = 0
    CLEAR = 1
    BLURRED = 2


type Conditions = NDArray[np.uint8 | np.bool_]
"""A `Condition` for each patch. A mask of the readable ones will do."""


@dataclass(frozen=True, eq=False)
class TissueAndInk(Raster[np.bool_]):
    """A tissue mask from a method that also finds ink. Patches keep clear of the ink."""

    ink: Mask = field(kw_only=True)
