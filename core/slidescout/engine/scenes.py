"""Gathers what samplers and aggregators may know of a slide."""

import numpy as np

from slidescout_contracts import Annotations, Mpp, Raster, Scene, SlideError
from slidescout_contracts.quality import TissueAndInk
from slidescout_contracts.reading import TissueMethod

from ..slides.slide import Slide


def require_fine_enough(slide: Slide, mpp: Mpp, max_upsampling: float) -> None:
    if slide.geometry.mpp > mpp * max_upsampling:
        raise SlideError(
            f"{slide.path}: at {slide.geometry.mpp:.3g} µm/px it is too coarse for the model, "
            f"which needs {mpp:.3g}. Use a finer scan, or --mpp if the slide's scale is wrong."
        )


def build_scene(
    slide: Slide,
    overview: Raster[np.uint8],
    tissue: TissueMethod,
    size_px: int,
    mpp: Mpp,
    annotations: Annotations | None = None,
    min_tissue: float = Scene.min_tissue,
) -> Scene:
    geometry = slide.geometry
    mask = tissue.detect(overview, geometry)
    ink = mask.with_values(mask.ink) if isinstance(mask, TissueAndInk) else None
    return Scene(geometry, mask, geometry.patch_side(size_px, mpp), annotations, min_tissue, ink)
