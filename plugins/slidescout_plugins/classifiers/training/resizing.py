"""A patch set at another size in pixels. Each patch still covers the same tissue."""

import numpy as np
from PIL import Image

from slidescout_contracts import Mpp, Patches
from slidescout_contracts.training import PatchSet

from .batches import Indices


class ResizedPatchSet:
    def __init__(self, source: PatchSet, patch_px: int) -> None:
        self._source = source
        self.name, self.classes = source.name, source.classes
        self.labels, self.groups = source.labels, source.groups
        self.patch_px = patch_px
        self.mpp = Mpp(source.mpp * source.patch_px / patch_px) if source.mpp else None

    def read(self, indices: Indices) -> Patches:
        size = (self.patch_px, self.patch_px)
        images = map(Image.fromarray, self._source.read(indices))
        return np.stack(
            [np.asarray(each.resize(size, Image.Resampling.BICUBIC)) for each in images]
        )
