"""The files of one slide, made in memory so that a failure leaves none half done."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from slidescout_contracts import Layer, PluginError, Result

from ..engine.analysis import Analysis
from .encoding import jpeg, png
from .geojson import outlines_geojson
from .legends import with_legend
from .overlays import FILE_KEY, OVERLAYS_FILE, Overlays
from .pages import THUMBNAIL_FILE
from .pictures import Canvas
from .report import report_html
from .spreadsheets import patches_csv, table_csv
from .tissue_layer import tissue_layer

THREADS = 3


def slide_files(analysis: Analysis) -> dict[str, bytes]:
    """Every file but `result.json`, by name."""
    scene, seen, results = analysis.scene, analysis.observations, [*analysis.details.values()]
    tissue = tissue_layer(scene, seen)
    overlays = Overlays.of([*results, Result({}, layers={"tissue": tissue})])
    canvas = Canvas(analysis.overview, scene.geometry)
    note = "Synthetic slide" if analysis.record.slide.synthetic else ""
    files: dict[str, Future[str | bytes]] = {}

    def picture(layer: Layer, over: Overlays) -> bytes:
        drawn = canvas.draw(layer, over.drawn)
        return png(with_legend(drawn, layer, over.by_caption(), canvas.scale_bar, note))

    with ThreadPoolExecutor(THREADS) as pool:

        def add[*Given](name: str, make: Callable[[*Given], str | bytes], *given: *Given) -> None:
            if name in files or not FILE_KEY.fullmatch(name.rpartition(".")[0]):
                raise PluginError(
                    f"An aggregator named a file '{name}', which is taken or is not a plain "
                    "lower-case word. Leave that aggregator out, or report this to its author."
                )
            files[name] = pool.submit(make, *given)

        add("report.html", report_html, analysis, canvas, overlays)
        add("tissue.png", picture, tissue, Overlays({}, {}))
        add("patches.csv", patches_csv, seen)
        for result in results:
            for key, layer in result.layers.items():
                add(f"{key}.png", picture, layer, overlays)
            for key, outlines in result.outlines.items():
                add(f"{key}.geojson", outlines_geojson, outlines, scene.geometry)
            for key, table in result.tables.items():
                add(f"{key}.csv", table_csv, table)
        add(THUMBNAIL_FILE, lambda: jpeg(canvas.thumbnail(overlays.drawn)))
        add(OVERLAYS_FILE, overlays.saved)
    made = {name: future.result() for name, future in files.items()}
    return {name: each.encode() if isinstance(each, str) else each for name, each in made.items()}
