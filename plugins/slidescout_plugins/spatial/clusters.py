"""Groups tumour patches with DBSCAN, as the colorectal paper does."""

import shapely
from pydantic import Field

from slidescout_contracts import TUMOUR, Microns, Observations, Options, Scene


class ClusterOptions(Options):
    cluster_radius_um: Microns = Field(Microns(980), gt=0)
    """DBSCAN's radius: the paper's 2,000 px."""
    cluster_min_points: int = Field(5, ge=1)
    """A tumour patch with fewer than this many in that radius, itself included, seeds no cluster."""


def tumour_clusters(
    scene: Scene, seen: Observations, options: ClusterOptions
) -> list[shapely.MultiPoint]:
    """The centres of the tumour patches, by cluster. Those in none are dropped as noise."""
    points = seen.centres[seen.called(TUMOUR)]
    if len(points) < options.cluster_min_points:
        return []
    from sklearn.cluster import DBSCAN  # Slow to import, and most runs do without it.

    radius = scene.geometry.pixels(options.cluster_radius_um)
    labels = DBSCAN(eps=radius, min_samples=options.cluster_min_points).fit_predict(points)
    return [shapely.multipoints(points[labels == label]) for label in range(labels.max() + 1)]
