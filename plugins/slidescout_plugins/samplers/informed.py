"""The lymph-node paper's informed sampling."""

from dataclasses import dataclass

import numpy as np
import shapely
from numpy.typing import NDArray
from pydantic import Field
from shapely.geometry.base import BaseGeometry

from slidescout_contracts import (
    Corners,
    Needs,
    Options,
    Plugin,
    Proposal,
    Scene,
    Script,
    ScriptedSampler,
)

from .drawing import draw, tissue_tiles


class InformedOptions(Options):
    """Equal quotas of tiles from inside and outside the tumour outlines, without replacement."""

    patches: int = Field(150, ge=2)
    """The quota of a normal slide. A tumour slide has half for tumour, and half for the rest."""
    lesion_share: float = Field(0.5, ge=0, lt=1)
    """How much of the tumour quota may be kept for lesions that the draw misses, one patch each."""


@dataclass
class InformedSampler(ScriptedSampler):
    options: InformedOptions

    needs = Needs(annotations=True)

    def script(self, scene: Scene, rng: np.random.Generator) -> Script:
        tiles = tissue_tiles(scene)
        quota = self.options.patches
        if scene.annotations is not None and not scene.annotations.tumour.is_empty:
            quota //= 2
            tumour = scene.annotations.tumour
            inside = shapely.contains_xy(tumour, scene.centres(tiles))
            yield from self._tumour(scene, tumour, tiles[inside], quota, rng)
            tiles = tiles[~inside]
        if len(tiles):
            yield draw(tiles, quota, "normal", rng)

    def _tumour(
        self,
        scene: Scene,
        tumour: BaseGeometry,
        tiles: Corners,
        quota: int,
        rng: np.random.Generator,
    ) -> Script:
        lesions = shapely.get_parts(tumour)
        kept_for_lesions = min(len(lesions), int(self.options.lesion_share * quota))
        drawn, spare = np.split(rng.permutation(tiles), [quota - kept_for_lesions])
        rescued = rng.permutation(_one_in_each_missed(scene, lesions, drawn))[: quota - len(drawn)]
        taken = set(map(tuple, rescued.tolist()))
        spare = spare[:quota][[tuple(xy) not in taken for xy in spare[:quota].tolist()]]
        drawn = np.concatenate([drawn, spare[: quota - len(drawn) - len(rescued)]])
        if len(drawn):
            yield Proposal(drawn, "tumour", len(tiles) / len(drawn))
        if len(rescued):
            yield Proposal(rescued, "lesion", weight=0.0)


def _one_in_each_missed(scene: Scene, lesions: NDArray[np.object_], drawn: Corners) -> Corners:
    """A small lesion may hold no tile's centre, so these patches keep to no lattice."""
    centres = shapely.STRtree(np.asarray(shapely.points(scene.centres(drawn))))
    hit, _ = centres.query(lesions, predicate="contains")
    missed = np.delete(lesions, hit)
    xy = scene.corners(shapely.get_coordinates(shapely.point_on_surface(missed)))
    rounded = scene.centres(xy)
    return xy[shapely.contains_xy(missed, rounded) & scene.geometry.contains(rounded)]


PLUGIN = Plugin("informed", InformedOptions, InformedSampler)
