"""A ResNet-18 at 224 px as a model folder: an ImageNet trunk with a head fitted to Kather 2016.

It is for timing. It tells tumour from stroma well enough to give a sampler real work.
"""

from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from slidescout_contracts import CARD_FILE, ModelCard

from .slides import CACHE, DATA, HELD_OUT

SOURCES = {
    "other": ("mucosa", "lympho", "debris", "adipose"),
    "stroma": ("stroma", "complex"),
    "tumor": ("tumor",),
}
CLASSES = list(SOURCES)
ROLES = {"tumour": ["tumor"], "stroma": ["stroma"]}
PATCH_PX = 224

_PER_CLASS = 500
_KATHER_PX = 150


def resnet18(cache: Path = CACHE) -> Path:
    """The model's folder, built if it is not cached. Its int8 graph is checked like any other."""
    folder = cache / "resnet18"
    if not (folder / CARD_FILE).exists():
        from slidescout.patchsets.opening import open_patch_set
        from slidescout_plugins.classifiers.export.folders import finish, staged

        from .precisions import export_fitted

        with TemporaryDirectory() as scratch, staged(folder) as stage:
            _write_mosaics(Path(scratch))
            data = open_patch_set(Path(scratch))
            fitting, checking = ((data, np.arange(half, len(data.labels), 2)) for half in (0, 1))
            export_fitted("resnet18.a1_in1k", fitting, stage)
            card = ModelCard.read(stage).model_copy(update={"roles": ROLES})
            finish(stage, card, fitting, checking)
    return folder


def _write_mosaics(folder: Path) -> None:
    """Kather's tiles are smaller than a patch, so several of one class make one, at their scale."""
    rng = np.random.default_rng(0)
    for name, sources in SOURCES.items():
        (folder / name).mkdir()
        pools = [_tiles_not_held_out(source) for source in sources]
        for number in range(_PER_CLASS):
            pool = pools[rng.integers(len(pools))]
            patch = Image.new("RGB", (PATCH_PX, PATCH_PX))
            shifts = rng.integers(_KATHER_PX, size=2)
            starts = (range(-shift, PATCH_PX, _KATHER_PX) for shift in shifts)
            for corner in product(*starts):
                with Image.open(pool[rng.integers(len(pool))]) as tile:
                    patch.paste(tile, corner)
            patch.save(folder / name / f"{number:04}.jpg", quality=90)


def _tiles_not_held_out(source: str) -> list[Path]:
    files = sorted((DATA / "kather2016" / source).glob("*.jpg"))
    return [file for file in files if not file.name.startswith(HELD_OUT)]
