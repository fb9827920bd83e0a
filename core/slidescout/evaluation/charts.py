"""Curves as PNG pictures."""

import io
from collections.abc import Mapping
from itertools import cycle

from matplotlib.figure import Figure

from slidescout_contracts import Curve

_MARKED_UP_TO = 12
# Dashes and hollow markers let a line show through another that has the same values.
_STYLES = (("-", "o"), ("--", "s"), (":", "D"), ("-.", "^"), ("--", "v"))


def chart_png(title: str, curves: Mapping[str, Curve]) -> bytes:
    """Curves on the axes of the first. Those with a name are in the legend."""
    first = next(iter(curves.values()))
    figure = Figure(figsize=(5, 5) if first.diagonal else (6.4, 4.4), dpi=110, layout="constrained")
    axes = figure.subplots()
    for (name, curve), (line, marker) in zip(curves.items(), cycle(_STYLES)):
        marked = not curve.joined or len(curve.x) <= _MARKED_UP_TO
        style = (line if curve.joined else "") + (marker if marked else "")
        axes.plot(curve.x, curve.y, style, label=_literal(name), fillstyle="none")
    places = {x for curve in curves.values() for x in curve.x}
    if len(places) <= _MARKED_UP_TO and all(isinstance(x, int) for x in places):
        axes.set_xticks(sorted(places))
    if first.diagonal:
        axes.plot([0, 1], [0, 1], ":", color="grey", zorder=1)
        axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), aspect="equal")
    axes.set(title=_literal(title), xlabel=_literal(first.x_label), ylabel=_literal(first.y_label))
    axes.grid(alpha=0.3)
    if any(curves):
        axes.legend()
    picture = io.BytesIO()
    figure.savefig(picture, format="png")
    return picture.getvalue()


def _literal(text: str) -> str:
    """Matplotlib takes text between dollar signs for mathematics."""
    return text.replace("$", r"\$")
