"""How much each look speaks for tumour, as a log-likelihood ratio."""

import numpy as np

from slidescout_contracts import Mask, Microns

from .mesh import Mesh, Values
from .tally import Tally

MAX_FALSE_RATE = 0.15
MIN_CONTRAST = 0.1
"""How far the rate of tumour calls in a tumour lies above that of false ones, at the least."""
FAINT_RATE = 0.2
"""The rate of tumour calls in the faint tumour that is sought at first."""
TUMOUR_REACH_UM = Microns(1000)
SURROUNDINGS_REACH_UM = Microns(700)
SURROUNDINGS_TRUST = 0.85
"""The weight of the votes that stroma and other tissue cast."""


def false_rate(tally: Tally, inside: Mask | Values) -> float:
    """The share of looks outside that see tumour. With none outside, it is taken to be 2%."""
    outside = 1 - inside.astype(np.float32)
    return min(float(((tally.hits * outside).sum() + 1) / (outside.sum() + 50)), MAX_FALSE_RATE)


def first_votes(tally: Tally) -> Values:
    """Before anything is known, look for a faint tumour. Some tumour calls will prove true."""
    false = 0.7 * false_rate(tally, np.zeros(len(tally.hits), bool))
    return _by_tumour_alone(tally, FAINT_RATE, false)


def votes_given(tally: Tally, inside: Values, with_surroundings: bool) -> Values:
    """Compare each call with those nearby, given each look's chance of lying in a tumour."""
    mesh = Mesh(tally.looked, SURROUNDINGS_REACH_UM / tally.tile_um)

    def local_share(part: Values, whole: Values, reach: Microns, prior_looks: int) -> Values:
        overall = (part.sum() + 1) / (whole.sum() + 2)
        parts, wholes = (mesh.read(mesh.nearby(x, reach / tally.tile_um)) for x in (part, whole))
        return (parts + prior_looks * overall) / (wholes + prior_looks)

    false = false_rate(tally, inside)
    true = local_share(tally.hits * inside, inside, TUMOUR_REACH_UM, 40)
    true = true.clip(false + MIN_CONTRAST, 0.95)
    votes = _by_tumour_alone(tally, true, false)
    if not with_surroundings:
        return votes

    # Fat or mucosa beside a tumour marks its edge better than the mere lack of tumour does.
    # Neither kind may come to speak for tumour, or a ring of stroma would be drawn in.
    _, stroma, other = tally.calls
    rest, most = stroma + other, np.log((1 - false) / (1 - true))
    within = ((stroma * inside).sum() + 1) / ((rest * inside).sum() + 2)
    without = local_share(stroma * (1 - inside), rest * (1 - inside), SURROUNDINGS_REACH_UM, 4)
    for calls, ratio in ((stroma, within / without), (other, (1 - within) / (1 - without))):
        votes += SURROUNDINGS_TRUST * calls * np.minimum(np.log(ratio), most)
    return votes


def _by_tumour_alone(tally: Tally, true: float | Values, false: float) -> Values:
    return tally.hits * np.log(true / false) + (1 - tally.hits) * np.log((1 - true) / (1 - false))
