"""The slide and the model that every tool is given."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from PIL import Image

from slidescout.slides.writing import TILE
from slidescout_contracts import ModelCard

from ..resnet import resnet18
from ..slides import MPP_40X, layout, synthetic_slide

WIDTH, HEIGHT, TISSUE = 122_880, 92_160, 0.56
"""31 x 23 mm, with about 33,000 patches of tissue."""


@dataclass(frozen=True)
class Bench:
    slide: Path
    model: Path
    folder: Path
    patches: int | None
    """How many of them the slow runs classify. None is all."""

    @classmethod
    def prepare(cls, cache: Path, patches: int | None) -> Self:
        slide = synthetic_slide(MPP_40X, WIDTH, HEIGHT, TISSUE, cache)
        return cls(slide, resnet18(cache), cache / "peers", patches)

    def results(self, part: str) -> Path:
        return self.folder / "results" / part

    def emptied(self, part: str) -> Path:
        """Every tool skips a slide whose results it finds."""
        folder = self.results(part)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        return folder

    def warm(self) -> None:
        """Reads the slide into the page cache, so that no tool waits for the disk."""
        with self.slide.open("rb") as file:
            while file.read(1 << 24):
                pass

    def write_band(self, path: Path, patches: int) -> Path:
        """A mask of the tissue in the middle rows of the slide, which hold about that many."""
        card = ModelCard.read(self.model)
        tiles = patches * (card.patch_px * card.mpp / MPP_40X / TILE) ** 2
        tissue = layout(HEIGHT // TILE, WIDTH // TILE, TISSUE) > 0
        above = np.cumsum(tissue.sum(axis=1))
        in_band = np.abs(above - above[-1] / 2) < tiles / 2
        Image.fromarray(tissue & in_band[:, None]).save(path)
        return path
