"""Synthetic slides whose truth is known: a map of classes, with no pixels and no model."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import shapely
from numpy.typing import NDArray

from .._annotations import STROMA, TUMOUR, Annotations
from .._card import ModelCard
from .._geometry import Raster, SlideGeometry
from .._observations import Observations
from .._plugin import Needs
from .._sampling import Proposal
from .._scene import Scene
from .._units import Corners, Mask, Mpp, Pixels, Probabilities
from ..hosting.survey import Survey

CLASSES = ("healthy", "fibrous", "malignant")
"""Not the roles' names, so that a plugin that asks for a class by name is found out."""
_GLASS, _OTHER, _STROMA, _TUMOUR = -1, 0, 1, 2
_PATCH_PX, _PATCH_MPP = 224, Mpp(0.5)


def card_with(roles: Iterable[str]) -> ModelCard:
    """Only the declared roles, so that the use of another one fails."""
    players = {TUMOUR: _TUMOUR, STROMA: _STROMA}
    played = {role: [CLASSES[players.get(role, _OTHER)]] for role in roles}
    return ModelCard(format=1, classes=[*CLASSES], patch_px=_PATCH_PX, mpp=_PATCH_MPP, roles=played)


class _ReadOnlySurvey(Survey):
    """A plugin that writes to the observations would corrupt every later result."""

    max_rounds = 1000

    def classify(self, proposal: Proposal) -> Observations:
        answer, seen = super().classify(proposal), self.observations
        _protect(seen.xy, seen.probabilities, seen.round, seen.purpose, seen.weight, seen.blurred)
        return answer


@dataclass(frozen=True, eq=False)
class SyntheticSlide:
    name: str
    classes: NDArray[np.int_]
    """One for each tile."""
    mpp: Mpp = _PATCH_MPP
    damaged: bool = False
    """Whether one column of tiles in ten cannot be read."""

    @property
    def side(self) -> Pixels:
        return Pixels(round(_PATCH_PX * _PATCH_MPP / self.mpp))

    @property
    def tiles_by_class(self) -> NDArray[np.intp]:
        return np.bincount(self.classes[self.classes != _GLASS], minlength=len(CLASSES))

    @property
    def stroma_fraction(self) -> float | None:
        _, stroma, tumour = self.tiles_by_class.tolist()
        return stroma / (stroma + tumour) if tumour else None

    @property
    def annotations(self) -> Annotations:
        truth = Raster(self.classes, self.side)
        tumour = truth.centres(self.classes == _TUMOUR)
        if not len(tumour):
            return Annotations()
        outline = shapely.MultiPoint(tumour).convex_hull.buffer(self.side / 2)
        points = truth.centres(self.classes >= _STROMA)[::7]
        labels = np.where(truth.at(points) == _TUMOUR, TUMOUR, STROMA)
        return Annotations({TUMOUR: outline}, points, labels)

    def survey(self, needs: Needs) -> Survey:
        """A survey that has seen nothing yet, and offers no more than `needs` asks for."""
        height, width = (Pixels(tiles * self.side) for tiles in self.classes.shape)
        tissue = Raster(self.classes != _GLASS, self.side)
        marks = self.annotations if needs.annotations else None
        scene = Scene(SlideGeometry(width, height, self.mpp), tissue, self.side, marks)
        _protect(tissue.values, scene.tiles.values)
        return _ReadOnlySurvey(scene, CLASSES, card_with(needs.roles).roles, self._look)

    def _look(self, xy: Corners) -> tuple[Probabilities, Mask]:
        calls = Raster(self.classes, self.side).at(xy + self.side / 2).clip(_OTHER)
        probabilities = (0.85 * np.eye(len(CLASSES)) + 0.05).astype(np.float32)[calls]
        lost = self.damaged & (xy[:, 0] // self.side % 10 == 5)
        return probabilities, ~lost


def _protect(*arrays: NDArray[np.generic]) -> None:
    for array in arrays:
        array.setflags(write=False)


def _tissue(rows: int, columns: int, radius: float, stroma_fraction: float = 0) -> NDArray[np.int_]:
    """A round tumour, mixed with stroma, in other tissue with glass around."""
    y, x = np.indices((rows, columns)) + 0.5
    is_stroma = np.random.default_rng(0).random((rows, columns)) < stroma_fraction
    inside = np.hypot(y - rows / 2, x - columns / 2) < radius
    classes = np.where(inside, np.where(is_stroma, _STROMA, _TUMOUR), _OTHER)
    return np.pad(classes, 2, constant_values=_GLASS)


LARGE = SyntheticSlide("a large slide with a tumour", _tissue(64, 72, 20, 0.4))
WITH_TUMOUR = (
    SyntheticSlide("a slide with a tumour", _tissue(30, 36, 11, 0.3)),
    SyntheticSlide("a 40x slide with a stroma-rich tumour", _tissue(36, 30, 12, 0.6), Mpp(0.25)),
    SyntheticSlide("a slide that is tumour from edge to edge", np.full((13, 17), _TUMOUR)),
    SyntheticSlide("a slide with unreadable patches", _tissue(24, 24, 9, 0.3), damaged=True),
    SyntheticSlide("a slide with one tile of tissue", _tissue(1, 1, 1)),
)
WITHOUT_TUMOUR = (
    SyntheticSlide("a slide with no tumour", _tissue(20, 24, 0)),
    SyntheticSlide("a slide with no tissue", np.full((8, 8), _GLASS)),
)
SMALL_SLIDES = (*WITH_TUMOUR, *WITHOUT_TUMOUR)
