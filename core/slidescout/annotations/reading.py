"""Reads an annotation file of any known format."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import shapely
from defusedxml import DefusedXmlException, ElementTree
from pydantic_core import from_json
from shapely.geometry.base import BaseGeometry

from slidescout_contracts import Annotations, DataError, SlideGeometry, limited

from .asap import asap_marks
from .groups import EXCLUDE, IGNORE, Groups, group_names
from .imagescope import imagescope_marks
from .marks import Mark
from .point_table import point_marks
from .qupath import qupath_marks
from .xml_text import parse_xml

SUFFIXES = (".xml", ".geojson", ".json", ".csv", ".tsv")

MAX_MB = 100
MAX_LABEL = 100

OVERSHOOT = 0.05
"""How far a pen may stray over the edge of a slide, as a share of the slide's size."""

_ByLabel = dict[str, list[BaseGeometry]]

_XML_FORMATS = {"ASAP_Annotations": asap_marks, "Annotations": imagescope_marks}
_POINTS, _LINE, _AREA = range(3)
_MALFORMED = (
    *(ValueError, LookupError, TypeError, AttributeError, RecursionError, OverflowError),
    *(ElementTree.ParseError, shapely.errors.ShapelyError),
)


def read_annotations(
    path: Path | str, geometry: SlideGeometry | None = None, groups: Mapping[str, str] | None = None
) -> Annotations:
    """Read outlines and points. `groups` maps a group to a label, `exclude` or `ignore`.

    Give the slide's `geometry`: it places QuPath's origin, and shows up another slide's file.
    """
    path = Path(path)
    marks = _parsed(path, geometry.bounds_origin if geometry else (0, 0))
    areas, points = _by_meaning(path, marks, Groups(groups or {}))
    united = {label: shapely.disjoint_subset_union_all(each) for label, each in areas.items()}
    excluded = united.pop(EXCLUDE, shapely.Polygon())
    points.pop(EXCLUDE, None)
    regions = {label: area - excluded for label, area in united.items()}
    by_label = {label: shapely.get_coordinates(shapes) for label, shapes in points.items()}
    annotations = Annotations(
        {label: region for label, region in regions.items() if not region.is_empty},
        np.concatenate([np.empty((0, 2)), *by_label.values()]),
        np.repeat(np.array([*by_label], np.str_), [len(each) for each in by_label.values()]),
    )
    if geometry:
        _require_on_slide(path, annotations, geometry)
    return annotations


def _parsed(path: Path, qupath_origin: tuple[int, int]) -> list[Mark]:
    if not path.is_file():
        raise DataError(f"{path}: no such annotation file. Check the path.")
    try:
        return [mark for mark in _marks(path, qupath_origin) if not mark.shape.is_empty]
    except DefusedXmlException as error:
        raise DataError(f"{path}: has a DOCTYPE, whose entities are unsafe. Remove it.") from error
    except _MALFORMED as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise DataError(f"{path}: not valid annotations ({cause}). Export them again.") from error


def _marks(path: Path, qupath_origin: tuple[int, int]) -> Iterator[Mark]:
    match path.suffix.lower():
        case ".xml":
            root = parse_xml(limited.read_bytes(path, MAX_MB, DataError))
            if root.tag not in _XML_FORMATS:
                raise ValueError(f"<{root.tag}> is neither ASAP's XML nor ImageScope's")
            return _XML_FORMATS[root.tag](root)
        case ".geojson" | ".json":
            return qupath_marks(
                from_json(limited.read_text(path, MAX_MB, DataError)), qupath_origin
            )
        case ".csv" | ".tsv":
            return point_marks(path, qupath_origin)
    raise DataError(f"{path}: not an annotation file. Name one of: {', '.join(SUFFIXES)}.")


def _by_meaning(path: Path, marks: Iterable[Mark], groups: Groups) -> tuple[_ByLabel, _ByLabel]:
    """The areas and the points that count."""
    areas: _ByLabel = defaultdict(list)
    points: _ByLabel = defaultdict(list)
    unknown: dict[str, None] = {}
    for mark in marks:
        kind = shapely.get_dimensions(mark.shape)
        meaning = groups.of_points(mark) if kind == _POINTS else groups.of_outline(mark)
        if meaning == IGNORE or (meaning is None and kind == _LINE):
            continue
        if meaning is None:
            unknown[group_names(mark)[-1]] = None
        elif len(meaning) > MAX_LABEL:
            raise DataError(
                f"{path}: the label '{meaning[:20]}...' is over {MAX_LABEL} characters. Shorten it."
            )
        elif kind == _LINE:
            x, y = shapely.get_coordinates(mark.shape)[0]
            raise DataError(
                f"{path}: the '{group_names(mark)[0]}' line from ({x:.0f}, {y:.0f}) encloses no "
                "area. Draw it as a polygon, or remove it."
            )
        else:
            (areas if kind == _AREA else points)[meaning].append(mark.shape)
    if unknown:
        raise _unknown_groups(path, [*unknown])
    return areas, points


def _unknown_groups(path: Path, names: Sequence[str]) -> DataError:
    listed = ", ".join(f"'{name}'" for name in names[:10]) + (", ..." if names[10:] else "")
    return DataError(
        f"{path}: unknown group{'s' if names[1:] else ''} {listed}. In 'annotation_groups', map "
        f"each to a label such as tumour, to {EXCLUDE} or to {IGNORE}."
    )


def _require_on_slide(path: Path, annotations: Annotations, geometry: SlideGeometry) -> None:
    size = np.array([geometry.width, geometry.height])
    slide, surround = (
        shapely.box(0, 0, *size),
        shapely.box(*-OVERSHOOT * size, *(1 + OVERSHOOT) * size),
    )
    parts = shapely.get_parts([*annotations.regions.values()] or None)
    astray = parts[~(shapely.intersects(slide, parts) & shapely.covers(surround, parts))]
    places = np.concatenate([shapely.get_coordinates(astray), annotations.points])
    if len(outside := places[~geometry.contains(places)]):
        raise DataError(
            f"{path}: an annotation at ({outside[0, 0]:.0f}, {outside[0, 1]:.0f}) lies outside the "
            f"slide, which is {geometry.width} x {geometry.height} px. Check that the file is this "
            "slide's, and in level-0 pixels."
        )
