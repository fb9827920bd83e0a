"""Where the tumour lies, and how sure that is.

Tumour is wherever a smooth random field is above zero. The field has a Matérn prior, and is fitted
to the looks by expectation propagation, with variances that follow from the density of evidence.
Each look counts once, so it does not matter where or how densely a sampler has placed them.
"""

from dataclasses import dataclass

import numpy as np

from slidescout_contracts import Microns

from .cells import box_sums
from .mesh import Mesh, Values
from .tally import Tally
from .votes import first_votes, votes_given

PRIOR_LENGTH_UM = 2000
SMOOTHNESS = 1.5
"""The Matérn prior's order."""
ROUGHNESS = 0.15
"""The standard deviation of what is too fine for the field, whose own is 1 before any look."""
EVIDENCE_REACH = 0.35
"""In lengths of the prior."""
STAGES = 5
"""The votes and the variances are worked out anew for each."""
STEPS = 10
"""Of gradient ascent, in each stage."""
MOMENTUM = 0.7
CURVATURE = 0.15
"""About how sharply one look's log-likelihood bends. It bounds the stride."""
LOGITS_PER_SD = 1.702
"""At this slope the logistic curve is within 0.01 of the normal distribution function."""


@dataclass(frozen=True, eq=False)
class Belief:
    """The field's mean and standard deviation at each tile."""

    mean: Values
    sd: Values


def believe(tally: Tally, finest_um: Microns) -> Belief:
    """Fits the field to the votes and the votes to the field, in turn."""
    length = _length_for(tally, tally.tissue.sum() / 4)
    fit = _Fit(Mesh(tally.looked, min(finest_um / tally.tile_um, length / 5)))
    votes = first_votes(tally)
    for stage in range(STAGES):
        inside = fit.refine(votes, length)
        mean = fit.mesh.raster(fit.mean)
        if tiles := int((mean[tally.tissue] > 0).sum()):
            length = _length_for(tally, tiles)
        if stage < STAGES - 1:
            votes = votes_given(tally, inside, with_surroundings=stage > 0)
    return Belief(mean, fit.mesh.raster(np.sqrt(fit.variance)))


class _Fit:
    """Gradient ascent with momentum, in which the prior acts as a filter after each step.

    A look's pull is the gradient of its log-likelihood: how hard it draws the field up or down.
    """

    def __init__(self, mesh: Mesh) -> None:
        self.mesh = mesh
        self.mean: Values = np.zeros(mesh.shape, np.float32)
        self.variance: Values = np.full(mesh.shape, 0.5, np.float32)
        self._before, self._pulls = self.mean, mesh.read(self.mean)

    def refine(self, votes: Values, length: float) -> Values:
        """Returns each look's chance of lying in a tumour."""
        mesh, prior = self.mesh, _prior_spectrum(self.mesh, length)
        variance, votes = mesh.read(self.variance), votes.astype(np.float32)
        sharpness = 1 / (variance + ROUGHNESS**2)
        slope = LOGITS_PER_SD * np.sqrt(sharpness)
        # The stride is as long as the most crowded looks allow.
        crowding = (
            float(box_sums(mesh.spread(sharpness), 5).max()) / np.minimum(mesh.shape, 5).prod()
        )
        stride = float(1 / (CURVATURE * crowding))
        smoothing = prior / (prior + stride)
        for _ in range(STEPS):
            ahead = self.mean + MOMENTUM * (self.mean - self._before)
            # A look is judged against what the others say, or the outline would bend around it.
            odds = slope * (mesh.read(ahead) - variance * self._pulls)
            inside = _chance(odds + votes)
            self._pulls = (self._pulls + slope * (inside - _chance(odds))) / 2
            pulled = ahead + stride * mesh.spread(self._pulls)
            self._before, self.mean = self.mean, mesh.filtered(pulled, smoothing)
        self.variance = self._variance_left(prior, EVIDENCE_REACH * length)
        return inside

    def _variance_left(self, prior: Values, reach: float) -> Values:
        """What it would be if evidence lay everywhere as densely as it does nearby."""
        nodes_in_reach = 2 * np.pi * (reach / self.mesh.step) ** 2
        density = self.mesh.nearby(self._pulls**2, reach) / nodes_in_reach
        densities = np.append(0, np.geomspace(1e-3, 100, 16))
        left = np.array([(prior / (1 + each * prior)).mean() for each in densities.tolist()])
        return np.interp(density, densities, left / left[0]).astype(np.float32)


def _chance(log_odds: Values) -> Values:
    return 0.5 + 0.5 * np.tanh(log_odds / 2)


def _length_for(tally: Tally, tumour_tiles: float) -> float:
    """How far the field stays alike, in tiles. A small tumour has to bend more tightly."""
    return float(min(PRIOR_LENGTH_UM / tally.tile_um, 1 + np.sqrt(tumour_tiles) / 2))


def _prior_spectrum(mesh: Mesh, length: float) -> Values:
    falling = (1 + mesh.frequencies * length**2 / (2 * SMOOTHNESS)) ** -(SMOOTHNESS + 1)
    return 2 * np.pi * (length / mesh.step) ** 2 * falling
