"""A slidescout sampler for the invasive front, where tumour meets the tissue around it."""

import numpy as np
from scipy.ndimage import binary_fill_holes
from scipy.ndimage import distance_transform_edt as depth

import slidescout_contracts as sc


class FrontOptions(sc.Options):
    """Survey the slide, then classify every tile near the tumour's edge."""

    spacing_um: sc.Microns = sc.Field(sc.Microns(400), ge=50, le=5000)
    """The survey takes one patch in each box of this side."""
    band_um: sc.Microns = sc.Field(sc.Microns(300), gt=0)
    """How far the front reaches to either side of the edge."""


class FrontSampler(sc.ScriptedSampler):
    needs = sc.Needs(roles=(sc.TUMOUR,))

    def __init__(self, options: FrontOptions) -> None:
        self.options = options

    def script(self, scene: sc.Scene, rng: np.random.Generator) -> sc.Script:
        tiles, box = scene.tiles, scene.geometry.pixels(self.options.spacing_um)

        # One tile of each box, drawn at random, stands for all the tissue in that box.
        centres = rng.permutation(tiles.centres())
        _, drawn, sizes = np.unique(centres // box, axis=0, return_index=True, return_counts=True)
        seen = yield sc.Proposal(scene.corners(centres[drawn]), "survey", sizes.astype(float))

        hits = np.zeros_like(tiles.values)
        hits[tiles.index(seen.centres[seen.called(sc.TUMOUR)])] = True
        if hits.any():
            band = scene.geometry.pixels(self.options.band_um) / tiles.cell
            front = tiles.values & (distance_to_edge(hits, box / tiles.cell) <= band)
            # These tiles are chosen for what the survey saw, so they must not count in a ratio.
            yield sc.Proposal(scene.corners(tiles.centres(front)), "front", weight=0)


def distance_to_edge(hits: sc.Mask, spacing: float) -> np.ndarray:
    """Grows the hits until they join, shrinks them back, and measures in tiles from the edge."""
    margin = int(3 * spacing) + 1
    joined = binary_fill_holes(depth(~np.pad(hits, margin)) <= 3 * spacing)
    tumour = depth(joined) > 2.5 * spacing
    return (depth(tumour) + depth(~tumour) - 0.5)[margin:-margin, margin:-margin]


PLUGIN = sc.Plugin("front", FrontOptions, FrontSampler, contract=1)


@sc.hookimpl
def register_samplers() -> list[sc.Plugin[sc.Sampler]]:
    return [PLUGIN]
