"""Reads a stored run back."""

import csv
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from slidescout_contracts import Annotations, DataError, Observations, Outline, SlideGeometry

from ..cohorts.slide_folder import SlideFolder
from ..engine.record import RECORD_FILE, Record


@dataclass(frozen=True, eq=False)
class StoredCase:
    """The contracts' `Case`. Files are read when asked for, so a cohort takes little memory."""

    folder: Path
    record: Record
    annotations: Annotations | None = None
    has_tumour: bool | None = None
    stroma_fraction: float | None = None

    @property
    def name(self) -> str:
        return self.record.slide.name

    @property
    def geometry(self) -> SlideGeometry:
        if self.record.slide.geometry is None:
            raise DataError(f"{self.folder}: this slide failed, and has no results. Run it again.")
        return self.record.slide.geometry

    @property
    def results(self) -> Mapping[str, Mapping[str, Any]]:
        return self.record.results

    @property
    def observations(self) -> Observations:
        card = self.record.provenance.model_card
        side = self.geometry.patch_side(card.patch_px, card.mpp)
        columns = [
            ("xy", np.int64, (2,)),
            ("size", np.int64, (2,)),
            ("probabilities", np.float32, (len(card.classes),)),
            ("round", np.int32, ()),
            ("purpose", object, ()),
            ("weight", np.float64, ()),
            ("blurred", np.int8, ()),
        ]
        with _stored(self.folder / "patches.csv") as path, path.open(encoding="utf-8") as file:
            next(csv.reader(file))
            if not (lines := file.readlines()):
                return Observations.empty(side, card.classes, card.roles)
            rows = np.loadtxt(lines, columns, comments=None, delimiter=",", quotechar='"', ndmin=1)
        return Observations(
            side,
            card.classes,
            card.roles,
            xy=rows["xy"],
            probabilities=rows["probabilities"],
            round=rows["round"],
            purpose=rows["purpose"].astype(np.str_),
            weight=rows["weight"],
            blurred=rows["blurred"] > 0,
            rounds=int(rows["round"].max()) + 1,
        )

    def outlines(self, key: str) -> list[Outline]:
        with _stored(self.folder / f"{key}.geojson") as path:
            return [self._outline(each) for each in json.loads(path.read_bytes())["features"]]

    def _outline(self, feature: Mapping[str, Any]) -> Outline:
        shape, properties = shapely.geometry.shape(feature["geometry"]), feature["properties"]
        return Outline(
            shapely.transform(shape, lambda xy: xy + self.geometry.bounds_origin),
            properties["classification"]["name"],
            "#" + bytes(properties["classification"]["color"]).hex(),
            properties["measurements"],
        )


def read_run(folder: Path) -> list[StoredCase]:
    """Every slide of a run, or the one whose folder this is. Failed slides are among them."""
    found = sorted([*folder.glob(RECORD_FILE), *folder.glob(f"*/{RECORD_FILE}")])
    if not found:
        raise DataError(f"{folder}: holds no results. Name the --out folder of `slidescout run`.")
    cases: dict[str, StoredCase] = {}
    for place in (path.parent for path in found):
        case = StoredCase(place, SlideFolder(place).latest() or Record.read(place))
        if (first := cases.setdefault(case.name, case)) is not case:
            raise DataError(f"{first.folder} and {place} both hold {case.name}. Move one away.")
    return list(cases.values())


@contextmanager
def _stored(path: Path) -> Iterator[Path]:
    try:
        yield path
    except (FileNotFoundError, StopIteration, ValueError, LookupError, TypeError) as error:
        raise DataError(
            f"{path}: is missing, or not as slidescout wrote it. Run that slide again."
        ) from error
