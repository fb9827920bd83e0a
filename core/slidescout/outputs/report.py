"""One slide's report: a single file, which asks for nothing else."""

import json
from dataclasses import dataclass

import numpy as np

from ..engine.analysis import Analysis
from .encoding import data_url, jpeg
from .overlays import Overlays
from .pictures import Canvas
from .slide_map import SlideMap
from .summary import in_order, reasons_to_review
from .templating import TEMPLATES

EXAMPLE_BYTES = 900_000
"""For all example patches. With the map's share, and as base64, a report stays under 3 MB."""


@dataclass(frozen=True)
class ShownPatch:
    url: str
    probability: float
    xy: list[int]


@dataclass(frozen=True)
class ShownClass:
    name: str
    colour: str | None
    """As on the map, if a layer shows the model's classes."""
    count: int
    share: float | None
    patches: list[ShownPatch]


def report_html(analysis: Analysis, canvas: Canvas, overlays: Overlays) -> str:
    record = analysis.record
    return TEMPLATES.get_template("report.html").render(
        record=record,
        figures=in_order(record.figures),
        reasons=reasons_to_review(record),
        map=SlideMap(canvas, overlays, analysis.scene, analysis.observations),
        classes=_classes(analysis, overlays),
        settings=json.dumps(record.provenance.config, indent=2, ensure_ascii=False, default=str),
    )


def _classes(analysis: Analysis, overlays: Overlays) -> list[ShownClass]:
    """Those that play a role come first, and then the commonest."""
    seen, examples = analysis.observations, analysis.examples
    names, calls = [*seen.classes], seen.calls
    counts, tiles = (np.bincount(calls, weight, len(names)) for weight in (None, seen.weight))
    colours = overlays.class_colours(names)
    most_bytes = EXAMPLE_BYTES / max(1, sum(map(len, examples.values())))
    shown = [
        ShownClass(
            name,
            colours.get(name),
            int(counts[index]),
            float(tiles[index] / tiles.sum()) if tiles.any() else None,
            [
                ShownPatch(
                    data_url(jpeg(each.pixels, most_bytes), "jpeg"),
                    each.probability,
                    seen.xy[each.row].tolist(),
                )
                for each in examples[name]
            ],
        )
        for index, name in enumerate(names)
        if name in examples
    ]
    with_role = {name for classes in seen.roles.values() for name in classes}
    return sorted(shown, key=lambda each: (each.name not in with_role, -each.count))
