"""The aggregators' layers and outlines, as they are stored for the viewer and the exports."""

import io
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self
from zipfile import BadZipFile

import numpy as np
import shapely

from slidescout_contracts import DataError, Layer, Outline, Raster, Result

from .colours import hex_colour

OVERLAYS_FILE = "overlays.npz"
FILE_KEY = re.compile(r"[a-z0-9_-]+")
MOST_CAPTIONS = 12


@dataclass(frozen=True)
class Overlays:
    """By the keys that name their files. Positions are OpenSlide's level-0 pixels."""

    layers: Mapping[str, Layer]
    outlines: Mapping[str, Sequence[Outline]]

    @classmethod
    def of(cls, results: Iterable[Result]) -> Self:
        layers: dict[str, Layer] = {}
        outlines: dict[str, Sequence[Outline]] = {}
        for result in results:
            layers |= result.layers
            outlines |= result.outlines
        return cls(layers, outlines)

    @property
    def drawn(self) -> list[Outline]:
        """Every outline, in the order to draw them."""
        return [outline for outlines in self.outlines.values() for outline in outlines]

    def by_caption(self) -> dict[str, list[Outline]]:
        """The outlines, under what legends call them. Past a dozen names, they share one."""
        groups: dict[str, list[Outline]] = {}
        for outline in self.drawn:
            caption = outline.caption or outline.label
            fits = caption in groups or len(groups) < MOST_CAPTIONS
            groups.setdefault(caption if fits else "Other outlines", []).append(outline)
        return groups

    def class_colours(self, classes: Sequence[str]) -> dict[str, str]:
        """As the first layer that maps these classes has them, if any does."""
        for layer in self.layers.values():
            if [*layer.categories] == [*classes]:
                return dict(zip(classes, map(hex_colour, layer.colours), strict=True))
        return {}

    def saved(self) -> bytes:
        index = {
            "layers": {key: _plain_layer(layer) for key, layer in self.layers.items()},
            "outlines": {key: _plain_outlines(group) for key, group in self.outlines.items()},
        }
        cells: dict[str, Any] = {
            f"layer_{key}": layer.raster.values.astype(np.float32)
            for key, layer in self.layers.items()
        }
        buffer = io.BytesIO()
        np.savez_compressed(buffer, index=json.dumps(index, default=float).encode(), **cells)
        return buffer.getvalue()

    @classmethod
    def read(cls, folder: Path) -> Self:
        path = folder / OVERLAYS_FILE
        try:
            with path.open("rb") as file, np.load(file, allow_pickle=False) as stored:
                index = json.loads(stored["index"].item())
                layers = {
                    key: Layer(raster=Raster(stored[f"layer_{key}"], **each.pop("grid")), **each)
                    for key, each in index["layers"].items()
                }
            if not all(map(FILE_KEY.fullmatch, [*layers, *index["outlines"]])):
                raise ValueError("a key could not name a file")
            outlines = {
                key: [Outline(shapely.from_wkb(each.pop("wkb")), **each) for each in group]
                for key, group in index["outlines"].items()
            }
        except (OSError, BadZipFile, EOFError, KeyError, ValueError) as error:
            raise DataError(
                f"{path}: is missing or damaged. Remove it, and run that slide again."
            ) from error
        return cls(layers, outlines)


def _plain_layer(layer: Layer) -> dict[str, Any]:
    return {
        "title": layer.title,
        "grid": {"cell": layer.raster.cell, "origin": [*layer.raster.origin]},
        "colours": [*layer.colours],
        "limits": [*layer.limits],
        "categories": [*layer.categories],
        "opacity": layer.opacity,
    }


def _plain_outlines(outlines: Sequence[Outline]) -> list[dict[str, Any]]:
    shapes = shapely.to_wkb([each.geometry for each in outlines], hex=True)
    return [
        {
            "wkb": shape,
            "label": each.label,
            "colour": each.colour,
            "measurements": dict(each.measurements),
            "caption": each.caption,
        }
        for each, shape in zip(outlines, shapes, strict=True)
    ]
