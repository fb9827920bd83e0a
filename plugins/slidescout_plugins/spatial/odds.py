"""The log-odds that each tile lies in a tumour.

They are a smooth field with a Matérn prior, fitted to the looks. Each look counts as one piece of
evidence, so it does not matter where or how densely a sampler has placed them.
"""

import numpy as np

from slidescout_contracts import Microns

from .cells import box_sums
from .mesh import Mesh, Values
from .tally import Tally
from .votes import first_votes, votes_given

PRIOR_SD = 5.0
PRIOR_LENGTH_UM = 2000
SMOOTHNESS = 1.5
TRUST = (1, 0.8, 0.65, 0.5)
"""The votes are recounted before each stage. Lower trust in a single one gives a sharper edge."""
STEPS = 8
MOMENTUM = 0.7
CURVATURE = 0.08


def tumour_odds(tally: Tally, finest_um: Microns) -> Values:
    """Gradient ascent with momentum, in which the prior acts as a filter after each step."""
    length = _length_for(tally, tally.tissue.sum() / 4)
    mesh = Mesh(tally.looked, min(finest_um / tally.tile_um, length / 5))
    # The stride is as long as the most crowded looks allow.
    crowding = (
        box_sums(mesh.spread(np.ones_like(tally.hits)), 5).max()
        / min(5, mesh.shape[0])
        / min(5, mesh.shape[1])
    )
    stride = 1 / (CURVATURE * float(crowding))

    odds = before = np.zeros(mesh.shape, np.float32)
    for stage, trust in enumerate(TRUST):
        votes = votes_given(tally, mesh.read(odds) > 0, stage > 1) if stage else first_votes(tally)
        votes = (trust * votes).astype(np.float32)
        prior = _prior_spectrum(mesh, length)
        smoothing = prior / (prior + stride)
        for _ in range(STEPS):
            ahead = odds + MOMENTUM * (odds - before)
            expected = mesh.read(ahead)
            surprise = mesh.spread(_chance(expected + votes) - _chance(expected)) / trust
            before, odds = odds, mesh.filtered(ahead + stride * surprise, smoothing)
        raster = mesh.raster(odds)
        if tiles := (raster[tally.tissue] > 0).sum():
            length = _length_for(tally, tiles)
    return raster


def _chance(odds: Values) -> Values:
    return 0.5 + 0.5 * np.tanh(odds / 2)


def _length_for(tally: Tally, tumour_tiles: float) -> float:
    """How far the odds stay alike, in tiles. A small tumour has to bend more tightly."""
    return float(min(PRIOR_LENGTH_UM / tally.tile_um, 1 + np.sqrt(tumour_tiles) / 2))


def _prior_spectrum(mesh: Mesh, length: float) -> Values:
    falling = (1 + mesh.frequencies * length**2 / (2 * SMOOTHNESS)) ** -(SMOOTHNESS + 1)
    return PRIOR_SD**2 * 2 * np.pi * (length / mesh.step) ** 2 * falling
