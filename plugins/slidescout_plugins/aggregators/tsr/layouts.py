"""The paper's layouts of points, each classified afresh whatever the sampler has seen."""

import math
from dataclasses import replace

import numpy as np
import shapely

from slidescout_contracts import Corners, Evidence, Observations, Points, Proposal, Scene

from ...spatial.even import spread_evenly
from ...spatial.outlines import inside

STARTS = 32
ROW_HEIGHT = math.sqrt(3) / 2


def even_sample(evidence: Evidence, region: shapely.Geometry, count: int) -> Observations:
    """`count` of the region's tiles, spread evenly."""
    scene, tiles = evidence.scene, _tiles_in(evidence.scene, region)
    chosen = tiles[spread_evenly(tiles, scene.patch_side, count, evidence.rng)]
    return _classified(evidence, scene.corners(chosen), "roi", len(tiles))


def hexagonal_sample(evidence: Evidence, region: shapely.Geometry, count: int) -> Observations:
    """A hexagonal grid from a random start, as RandomSpot lays it, with `count` points on tissue.

    The start decides how many points fall inside, so the nearest of several is taken.
    A region of no more than `count` tiles is simply tiled.
    """
    scene, tiles = evidence.scene, _tiles_in(evidence.scene, region)
    if len(tiles) <= count:
        return _classified(evidence, scene.corners(tiles), "hotspot", len(tiles))
    spacing = scene.patch_side * math.sqrt(len(tiles) / count / ROW_HEIGHT)

    def draw() -> Corners:
        xy = scene.corners(_hexagonal_grid(region, spacing, evidence.rng))
        return xy[inside(region, scene.centres(xy)) & scene.on_tissue(xy)]

    nearest = min((draw() for _ in range(STARTS)), key=lambda xy: abs(len(xy) - count))
    return _classified(evidence, nearest, "hotspot", len(tiles))


def annotated_sample(evidence: Evidence) -> Observations:
    """A patch centred on each annotated point, whatever its label, and inside the ROI or not."""
    scene = evidence.scene
    xy = scene.corners(scene.annotations.points if scene.annotations else np.empty((0, 2)))
    xy = np.unique(xy[scene.geometry.contains(scene.centres(xy))], axis=0)
    return _classified(evidence, xy, "point", len(xy))


def _hexagonal_grid(region: shapely.Geometry, spacing: float, rng: np.random.Generator) -> Points:
    """Points `spacing` from each of their six neighbours, which cover the region."""
    corner, far_corner = shapely.bounds(region).reshape(2, 2)
    steps = spacing * np.array([1, ROW_HEIGHT])
    columns, rows = np.indices(((far_corner - corner) / steps).astype(int) + 3).reshape(2, -1)
    return corner + steps * (np.column_stack([columns + rows % 2 / 2, rows]) - rng.random(2) - 1)


def _tiles_in(scene: Scene, region: shapely.Geometry) -> Points:
    tiles = scene.tiles.centres()
    return tiles[inside(region, tiles)]


def _classified(evidence: Evidence, xy: Corners, purpose: str, tiles: int) -> Observations:
    """The patches share the weight of `tiles` in the sample, and add none to the slide's record."""
    sample = evidence.classify(Proposal(xy, purpose, weight=0))
    return replace(sample, weight=np.full(len(sample), tiles / max(len(sample), 1)))
