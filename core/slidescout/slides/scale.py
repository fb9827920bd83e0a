"""Decides which µm/px to believe."""

import math
from collections.abc import Sequence

from slidescout_contracts import ConfigError, Mpp
from slidescout_contracts.reading import StatedScale

# From beyond a 100x objective to a coarse overview. Print defaults, up to 600 dpi, lie outside.
FINEST, COARSEST = 0.05, 40.0
_SQUARE_WITHIN = 0.02


def choose_mpp(given: float | None, stated: Sequence[StatedScale]) -> tuple[Mpp | None, str]:
    """The scale and where it came from, or None and why there is none."""
    if given is not None:
        if not FINEST <= given <= COARSEST:
            raise ConfigError(
                f"--mpp {given:g} is not believable. Give micrometres per pixel, from {FINEST:g} "
                f"to {COARSEST:g}: about 0.5 for a 20x scan and 0.25 for 40x."
            )
        return Mpp(given), "given by the user"
    for scale in stated:
        if _doubt(scale) is None:
            return Mpp(round((scale.x + scale.y) / 2, 6)), scale.source
    if stated:
        return None, f"the scale in its {stated[0].source} {_doubt(stated[0])}"
    return None, "the file does not state its scale"


def _doubt(scale: StatedScale) -> str | None:
    if not FINEST <= scale.x <= COARSEST:
        return f"is {scale.x:.4g} µm/px, which is not believable"
    if not math.isclose(scale.x, scale.y, rel_tol=_SQUARE_WITHIN):
        return f"is {scale.x:.4g} by {scale.y:.4g} µm/px, which is not square"
    return None
