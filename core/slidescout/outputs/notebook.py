"""An analysis as a notebook shows it: no script, and no style that could leak."""

from ..engine.analysis import Analysis
from .encoding import data_url, jpeg
from .legends import with_legend
from .overlays import Overlays
from .pictures import Canvas
from .summary import in_order, reasons_to_review
from .templating import TEMPLATES
from .tissue_layer import tissue_layer


def notebook_html(analysis: Analysis) -> str:
    """The first layer, under all outlines, beside the figures."""
    record, overlays = analysis.record, Overlays.of(analysis.details.values())
    canvas = Canvas(analysis.overview, analysis.scene.geometry)
    layers = [*overlays.layers.values()] or [tissue_layer(analysis.scene, analysis.observations)]
    drawn = canvas.draw(layers[0], overlays.drawn)
    picture = with_legend(drawn, layers[0], overlays.by_caption(), canvas.scale_bar)
    return TEMPLATES.get_template("notebook.html").render(
        record=record,
        figures=in_order(record.figures),
        reasons=reasons_to_review(record),
        title=layers[0].title,
        picture=data_url(jpeg(picture), "jpeg"),
    )
