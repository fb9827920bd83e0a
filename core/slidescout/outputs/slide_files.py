"""The files of one slide, made in memory so that a failure leaves none half done."""

import re

import numpy as np

from slidescout_contracts import Layer, PluginError, Result

from ..engine.analysis import Analysis
from .geojson import outlines_geojson
from .legends import with_legend
from .overlays import OVERLAYS_FILE, Overlays
from .pages import report_html
from .pictures import Canvas, encoded
from .spreadsheets import patches_csv, table_csv
from .tissue_layer import tissue_layer


def slide_files(analysis: Analysis) -> dict[str, bytes]:
    """Every file but `result.json`, by name."""
    scene, results = analysis.scene, analysis.details.values()
    files: dict[str, bytes] = {}

    def add(key: str, extension: str, content: str | bytes) -> None:
        name = f"{key}.{extension}"
        if name in files or not re.fullmatch(r"[a-z0-9_-]+", key):
            raise PluginError(
                f"An aggregator named a file '{name}', which is taken or is not a plain "
                "lower-case word. Leave that aggregator out, or report this to its author."
            )
        files[name] = content.encode() if isinstance(content, str) else content

    add("patches", "csv", patches_csv(analysis.observations))
    for result in results:
        for key, outlines in result.outlines.items():
            add(key, "geojson", outlines_geojson(outlines, scene.geometry))
        for key, table in result.tables.items():
            add(key, "csv", table_csv(table))

    canvas = Canvas(analysis.overview, scene.geometry)
    drawn = [each for result in results for group in result.outlines.values() for each in group]
    layers = [(key, layer, drawn) for result in results for key, layer in result.layers.items()]
    pictures = {}
    for key, layer, outlines in [*layers, ("tissue", _tissue_layer(analysis), [])]:
        pictures[layer.title] = with_legend(canvas.draw(layer, outlines), layer)
        add(key, "png", encoded(pictures[layer.title], "PNG"))
    add("report", "html", report_html(analysis.record, pictures))
    tissue = Result({}, layers={"tissue": tissue_layer(scene, analysis.observations)})
    files[OVERLAYS_FILE] = Overlays.of([*results, tissue]).saved()
    return files


def _tissue_layer(analysis: Analysis) -> Layer:
    tissue = analysis.scene.tissue
    left_out = tissue.with_values(np.where(tissue.values, np.float32("nan"), np.float32(0)))
    return Layer("Tissue", left_out, ["#44525e"], categories=["left out"], opacity=0.55)
