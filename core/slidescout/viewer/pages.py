"""The page, and the parts of it that are fetched as the user goes."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import jinja2
from shapely import to_geojson

from slidescout_contracts import SlideError

from ..outputs.colours import hex_colour, legend_of
from ..outputs.summary import in_order, reasons_to_review
from ..outputs.templating import TEMPLATES
from .run_view import RunView
from .slide_view import SlideView

_OWN_TEMPLATES = jinja2.FileSystemLoader(Path(__file__).with_name("templates"))
_TEMPLATES = TEMPLATES.overlay(loader=jinja2.ChoiceLoader([_OWN_TEMPLATES, TEMPLATES.loader]))  # type: ignore[list-item]
_HELPERS = {each.__name__: each for each in (hex_colour, legend_of, in_order, reasons_to_review)}


def page(run: RunView) -> str:
    return _render("viewer.html", run=run)


def description(view: SlideView) -> dict[str, Any]:
    """A slide that cannot be opened still has its results shown."""
    overlays, trouble = view.overlays(), None
    try:
        view.tissue()
    except SlideError as error:
        trouble = str(error)
    groups = overlays.by_caption()
    outlines = [
        [{"colour": hex_colour(it.colour), "shape": to_geojson(it.geometry)} for it in group]
        for group in groups.values()
    ]
    return {
        "geometry": asdict(view.geometry),
        "trouble": trouble,
        "outlines": outlines,
        "panel": _render("panel.html", record=view.record, layers=overlays.layers, groups=groups),
    }


def stages(view: SlideView) -> dict[str, Any]:
    return {"list": _render("stages.html", stages=view.patches().stages)}


def patch(view: SlideView, x: int, y: int) -> dict[str, Any]:
    if not view.record.patches:
        return {"popup": None}
    found, away = view.patches().nearest(x, y)
    mpp = view.geometry.mpp
    ranked = sorted(zip(found.probabilities[0].tolist(), found.classes, strict=True), reverse=True)
    return {
        "corner": found.xy[0].tolist(),
        "side": found.patch_side,
        "popup": _render("patch.html", patch=found, ranked=ranked, away_um=away * mpp, mpp=mpp),
    }


def _render(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(_HELPERS | values)
