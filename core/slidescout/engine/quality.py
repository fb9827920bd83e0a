"""The quality figures of one slide."""

import numpy as np

from slidescout_contracts import Observations, Raster, Scene

from .record import Quality


def quality(scene: Scene, seen: Observations, unreadable: int, overview_damage: float) -> Quality:
    def mm2(mask: Raster[np.bool_] | None) -> float:
        return scene.geometry.mm2(np.count_nonzero(mask.values) * mask.cell**2) if mask else 0.0

    tissue, ink = mm2(scene.tissue), mm2(scene.ink)
    # Adaptive samplers crowd some places, so rows are weighed. A few samplers give no weights.
    weight = seen.weight if seen.weight.any() else np.ones(len(seen))
    return Quality(
        tissue_mm2=tissue,
        ink_mm2=ink,
        ink_share=_share(ink, tissue + ink),
        blurred_patches=int(seen.blurred.sum()),
        blurred_share=_share(weight[seen.blurred].sum(), weight.sum()),
        unreadable_share=_share(unreadable, unreadable + len(seen)),
        overview_damage=overview_damage,
    )


def _share(part: float, whole: float) -> float:
    return float(part / whole) if whole else 0.0
