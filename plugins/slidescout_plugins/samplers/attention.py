"""The attention-guided sampler of Broad et al."""

import numpy as np
import shapely
from pydantic import Field

from slidescout_contracts import (
    TUMOUR,
    Mask,
    Microns,
    Needs,
    Observations,
    Plugin,
    Points,
    Proposal,
    Scene,
    Script,
    ScriptedSampler,
)

from ..spatial.clusters import ClusterOptions, convex_hull, hulls_of, tumour_clusters
from ..spatial.outlines import inside
from .boxes import Boxes

PER_BOX = 5


class AttentionOptions(ClusterOptions):
    """One patch a box, more where there is tumour, then an even fill of the tumour's hull."""

    grid_um: Microns = Field(Microns(313), ge=50)
    """The side of a box. The paper tries 313, 376 and 502."""
    resampling_rounds: int = Field(1, ge=1, le=2)
    """How often each new tumour patch brings four more patches to its box."""


class AttentionSampler(ScriptedSampler):
    needs = Needs(roles=(TUMOUR,))

    def __init__(self, options: AttentionOptions) -> None:
        self._options = options

    def script(self, scene: Scene, rng: np.random.Generator) -> Script:
        boxes = Boxes(scene, scene.geometry.pixels(self._options.grid_um), rng)
        xy = boxes.place((boxes.tiles > 0).astype(np.intp))
        seen = yield Proposal(xy, "survey", weight=boxes.tiles[boxes.holding(scene.centres(xy))])

        for _ in range(self._options.resampling_rounds):
            found = seen.centres[seen.called(TUMOUR) & (seen.round == seen.rounds - 1)]
            wanted = (PER_BOX - 1) * np.bincount(boxes.holding(found), minlength=len(boxes.tiles))
            seen = yield Proposal(boxes.place(wanted), "resample", weight=0)

        yield self._fill(scene, boxes, seen)

    def _fill(self, scene: Scene, boxes: Boxes, seen: Observations) -> Proposal:
        """Bring each box in the hull to five patches, which then share its weight.

        Those five are there whatever was seen in the box, so they are a fair sample of it.
        Other resampled patches are there because of tumour, and keep no weight.
        """
        in_hull = _enclosed(scene, boxes, tumour_clusters(scene, seen, self._options))
        xy = boxes.place(in_hull * (PER_BOX - boxes.counts).clip(0))

        box = boxes.holding(np.concatenate([seen.centres, scene.centres(xy)]))
        fair = np.concatenate([seen.round <= 1, np.ones(len(xy), bool)])
        sharing = np.bincount(box[fair], minlength=len(in_hull)).clip(1)
        shares = fair * (boxes.tiles / sharing)[box]
        earlier, fresh = np.split(shares, [len(seen)])
        earlier = np.where(in_hull[box[: len(seen)]], earlier, seen.weight)
        return Proposal(xy, "fill", weight=fresh, earlier_weights=earlier)


def _enclosed(scene: Scene, boxes: Boxes, clusters: list[Points]) -> Mask:
    """The boxes that would lie in a hull without their own patches.

    One that is there only for its own tumour has five already. If they shared its weight, tumour
    would be diluted where stroma is not.
    """
    enclosed = inside(hulls_of(scene, clusters), boxes.tissue_centres) & (boxes.tiles > 0)
    for points in clusters:
        holders = boxes.holding(points)
        for box in np.unique(boxes.holding(shapely.get_coordinates(convex_hull(points)))):
            of_others = hulls_of(scene, [points[holders != box]])
            enclosed[[box]] &= inside(of_others, boxes.tissue_centres[[box]])
    return enclosed


PLUGIN = Plugin("attention", AttentionOptions, AttentionSampler)
