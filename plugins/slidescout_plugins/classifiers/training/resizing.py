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
        return resized(self._source.read(indices), self.patch_px)


def resized(patches: Patches, side: int) -> Patches:
    images = (Image.fromarray(it).resize((side, side), Image.Resampling.BICUBIC) for it in patches)
    return np.stack([np.asarray(each) for each in images])
