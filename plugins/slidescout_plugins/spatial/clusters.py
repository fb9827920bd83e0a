"""Groups tumour patches with DBSCAN and outlines the groups, as the colorectal paper does.

scikit-learn's DBSCAN keeps every point's neighbours, which tile by tile are hundreds each.
Here they are only counted, and core points are linked on the raster of tiles.
"""

import numpy as np
import shapely
from numpy.typing import NDArray
from pydantic import Field

from slidescout_contracts import TUMOUR, Microns, Observations, Options, Points, Raster, Scene

from .cells import near, parts_of
from .outlines import inside


class ClusterOptions(Options):
    cluster_radius_um: Microns = Field(Microns(980), gt=0, le=5000)
    """DBSCAN's radius: the paper's 2,000 px."""
    cluster_min_points: int = Field(5, ge=1)
    """DBSCAN's core points have this many tumour patches in the radius, themselves included."""
    cluster_min_share: float = Field(0.1, ge=0, le=1)
    """They also have this share of tumour there, or dense sampling would cluster false calls."""


def tumour_clusters(scene: Scene, seen: Observations, options: ClusterOptions) -> list[Points]:
    """The centres of the tumour patches, by cluster. Those in none are dropped as noise."""
    from scipy.spatial import KDTree

    radius = scene.geometry.pixels(options.cluster_radius_um)
    points = seen.centres[seen.called(TUMOUR)]
    alike, of_any_class = (
        KDTree(among, balanced_tree=False).query_ball_point(points, radius, return_length=True)
        for among in (points, seen.centres)
    )
    needed = np.maximum(options.cluster_min_points, options.cluster_min_share * of_any_class)
    cores = points[alike >= needed]
    if not len(cores):
        return []

    tiles = scene.tiles
    linked = parts_of(near(tiles.holding(cores), radius / 2 / tiles.cell))
    distance, nearest = KDTree(cores, balanced_tree=False).query(points)
    members = distance <= radius
    return _grouped(points[members], linked[tiles.index(cores[nearest[members]])])


def hulls_of(scene: Scene, clusters: list[Points]) -> shapely.Geometry:
    """The convex hulls of the clusters' patches. Even one row of patches has an area."""
    return shapely.union_all(shapely.buffer([*map(convex_hull, clusters)], scene.patch_side / 2))


def convex_hull(points: Points) -> shapely.Geometry:
    # A closed line is far quicker to build than as many points, and may have only one.
    return shapely.LineString(np.concatenate([points, points[:1]])).convex_hull


def clustered_region(scene: Scene, seen: Observations, options: ClusterOptions) -> Raster[np.bool_]:
    """The tiles in the clusters' hulls, less every disc of DBSCAN's radius that holds no member."""
    tiles, clusters = scene.tiles, tumour_clusters(scene, seen, options)
    if not clusters:
        return tiles.with_values(np.zeros_like(tiles.values))
    radius = scene.geometry.pixels(options.cluster_radius_um) / tiles.cell
    region = near(tiles.holding(np.concatenate(clusters)), radius)
    # Discs on glass remove only glass: they would cut through a narrow biopsy.
    region &= ~np.where(tiles.values, near(~region & tiles.values, radius), near(~region, radius))
    region[region] = inside(hulls_of(scene, clusters), tiles.centres(region))
    return tiles.with_values(region)


def _grouped(points: Points, labels: NDArray[np.int32]) -> list[Points]:
    order = labels.argsort(kind="stable")
    return np.split(points[order], np.flatnonzero(np.diff(labels[order])) + 1)
