"""A folder of images for each class, as Kather 2016 and NCT-CRC-HE come."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from slidescout_contracts import DataError, Mpp, Patches

from .grouping import groups_in
from .layout import MAX_PATCH_PX

IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".bmp", ".webp")

_PART_OF_A_SPLIT = re.compile(r"train(ing)?|val(id(ation)?)?|test(ing)?", re.IGNORECASE)


class FolderPatchSet:
    """Only names are held in memory. Opening checks every image's header; reading, its pixels."""

    def __init__(self, folder: Path, mpp: Mpp | None = None) -> None:
        by_class = {each.name: _images(each) for each in _class_folders(folder)}
        self.name = folder.resolve().name
        self.mpp = mpp
        self.classes = list(by_class)
        self.paths = [path for paths in by_class.values() for path in paths]
        counts = [len(paths) for paths in by_class.values()]
        self.labels = np.repeat(np.arange(len(counts), dtype=np.intp), counts)
        self.groups = groups_in([path.relative_to(folder).as_posix() for path in self.paths])
        if self.groups is None and (own := groups_in([self.name])) is not None:
            self.groups = own.repeat(len(self.paths))
        self.patch_px = _common_side(self.paths)

    def read(self, indices: NDArray[np.intp]) -> Patches:
        patches = np.empty((len(indices), self.patch_px, self.patch_px, 3), np.uint8)
        for patch, index in zip(patches, indices, strict=True):
            with _opened(self.paths[index]) as image:
                patch[:] = _on_white(image)
        return patches


def _hidden(path: Path) -> bool:
    return any(part.startswith((".", "__MACOSX")) for part in path.parts)


def _class_folders(folder: Path) -> list[Path]:
    found = [
        each for each in folder.iterdir() if each.is_dir() and not _hidden(each.relative_to(folder))
    ]
    if not found:
        raise DataError(
            f"{folder}: holds no class folders. Put each class's images in a folder of its name."
        )
    found.sort(key=lambda each: each.name)
    # Taken for classes, these would train without a murmur, and give a useless model.
    for each in found:
        if _PART_OF_A_SPLIT.fullmatch(each.name) or groups_in([each.name]) is not None:
            raise DataError(
                f"{each}: is named as a slide, a patient or a part of a split, and not as a class. "
                "Name the folders that hold the class folders; `train` takes several."
            )
    return found


def _images(class_folder: Path) -> list[Path]:
    images = [
        path
        for path in class_folder.rglob("*")
        if path.suffix.lower() in IMAGE_SUFFIXES and not _hidden(path.relative_to(class_folder))
    ]
    if not images:
        raise DataError(
            f"{class_folder}: the class '{class_folder.name}' has no images "
            f"({', '.join(IMAGE_SUFFIXES)}). Add some, or remove the folder."
        )
    return sorted(images, key=Path.as_posix)


def _common_side(paths: Sequence[Path]) -> int:
    sizes = [_checked_size(path) for path in paths]
    [(usual, _)] = Counter(sizes).most_common(1)
    for path, (width, height) in zip(paths, sizes, strict=True):
        if (width, height) != usual:
            raise DataError(
                f"{path}: is {width} x {height} px, but most images are {usual[0]} x {usual[1]}. "
                "Crop or remove it."
            )
    if usual[0] != usual[1] or usual[0] > MAX_PATCH_PX:
        raise DataError(
            f"{paths[0]}: is {usual[0]} x {usual[1]} px, as are all the images. "
            f"Cut them into squares of at most {MAX_PATCH_PX} px."
        )
    return usual[0]


def _checked_size(path: Path) -> tuple[int, int]:
    with _opened(path) as image:
        # Pillow would clip these to white.
        if image.mode.startswith(("I", "F")):
            raise DataError(f"{path}: is a 16- or 32-bit grey image. Save it as 8-bit RGB.")
        return image.size


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    try:
        with Image.open(path) as image:
            yield image
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise DataError(f"{path}: not a readable image ({error}). Replace or remove it.") from error


def _on_white(image: Image.Image) -> NDArray[np.uint8]:
    """Patches saved straight from OpenSlide are transparent where nothing was scanned."""
    if image.has_transparency_data:
        glass = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(glass, image.convert("RGBA"))
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))
