"""Simple random samples of tiles."""

import numpy as np

from slidescout_contracts import Corners, Proposal, Scene


def tissue_tiles(scene: Scene) -> Corners:
    return scene.corners(scene.tiles.centres())


def draw(tiles: Corners, count: int, purpose: str, rng: np.random.Generator) -> Proposal:
    """Up to `count` different tiles, whose weights add up to all of `tiles`."""
    drawn = rng.choice(tiles, min(count, len(tiles)), replace=False)
    return Proposal(drawn, purpose, len(tiles) / len(drawn))
