"""Labels patches by what lies at their centres."""

import numpy as np
import shapely
from numpy.typing import NDArray

from slidescout_contracts import Annotations, Corners, DataError, Points, Scene

from .cohort import Member

UNLABELLED = ""


def label_patches(
    member: Member, scene: Scene, annotations: Annotations, xy: Corners, outside: str | None
) -> NDArray[np.str_]:
    """The label of the point at each centre, or else of the outline round it, or else `outside`."""
    labels = _point_labels(member, scene, annotations, xy)
    labels = np.where(labels == UNLABELLED, outline_labels(annotations, scene.centres(xy)), labels)
    if outside is None or UNLABELLED not in labels:
        return labels
    if len(annotations.points) and annotations.tumour.is_empty and member.has_tumour is not False:
        raise DataError(
            f"{member.annotation_file}: has points but no tumour outline, so patches away from the "
            "points have no label. Use --sampler points, or --set outside=null."
        )
    return np.where(labels == UNLABELLED, outside, labels)


def outline_labels(annotations: Annotations, centres: Points) -> NDArray[np.str_]:
    """Where outlines of several labels overlap, the smallest wins."""
    regions = np.array([*annotations.regions.values()], object)
    areas, owners = shapely.get_parts(regions, return_index=True)
    tree = shapely.STRtree(np.asarray(shapely.points(centres)))
    holding, held = tree.query(areas, predicate="contains")
    smallest_first = np.argsort(shapely.area(areas)[holding], kind="stable")
    rows, first = np.unique(held[smallest_first], return_index=True)
    chosen = np.full(len(centres), len(regions))
    chosen[rows] = owners[holding[smallest_first][first]]
    return np.array([*annotations.regions, UNLABELLED])[chosen]


def _point_labels(
    member: Member, scene: Scene, annotations: Annotations, xy: Corners
) -> NDArray[np.str_]:
    by_corner: dict[tuple[int, int], str] = {}
    corners = scene.corners(annotations.points).tolist()
    for (x, y), point, label in zip(
        corners, annotations.points, annotations.point_labels, strict=True
    ):
        if by_corner.setdefault((x, y), label) != label:
            raise DataError(
                f"{member.annotation_file}: the point ({point[0]:.0f}, {point[1]:.0f}) is both "
                f"'{by_corner[x, y]}' and '{label}'. Remove one."
            )
    return np.array([by_corner.get((x, y), UNLABELLED) for x, y in xy.tolist()], np.str_)
