"""What the server answers. A name in a URL is only ever a key, never part of a path."""

from collections.abc import Buffer, Callable
from importlib.resources import files
from typing import Any

import bottle
import imagecodecs

from slidescout_contracts import SlidescoutError

from . import pages
from .run_view import RunView
from .slide_view import SlideView
from .tiles import TILE, Tile, layer_tile

_OWN = files(__package__) / "static"
_LEAFLET = files("js_lib_leaflet") / "static" / "js_lib_leaflet"
_FILES = {each.name: each for each in (*_OWN.iterdir(), *_LEAFLET.iterdir())}
_TYPES = {"css": "text/css", "js": "text/javascript"}
_TILE = "<level:int>/<column:int>/<row:int>"
_PIXEL = "re:-?[0-9]{1,9}"
_FINEST_LEVEL, _COARSEST_LEVEL = -4, 16


def routes(run: RunView) -> bottle.Bottle:
    app = bottle.Bottle()
    app.install(_with_messages)

    def slide(name: str) -> SlideView:
        if name not in run:
            bottle.abort(404, "This run has no such slide.")
        return run[name]

    def static(name: str, ending: str) -> bytes:
        if (file := f"{name}.{ending}") not in _FILES:
            bottle.abort(404, "There is no such page.")
        return _as(f"{_TYPES[ending]}; charset=utf-8", _FILES[file].read_bytes())

    def tissue(name: str, **place: int) -> bytes:
        view = slide(name)
        return _as("image/jpeg", view.tissue().jpeg(_tile(view, Tile(**place), finest=0)))

    def layer(name: str, key: str, **place: int) -> bytes:
        view = slide(name)
        if key not in view.overlays().layers:
            bottle.abort(404, "This slide has no such layer.")
        picture = layer_tile(view.colours(key), _tile(view, Tile(**place)))
        return _as("image/png", imagecodecs.png_encode(picture, level=1))

    def points(name: str, stages: str, **place: int) -> bytes:
        view = slide(name)
        picture = view.patches().tile(_tile(view, Tile(**place)), [*map(int, stages)])
        return _as("image/png", imagecodecs.png_encode(picture, level=1))

    answers: dict[str, Callable[..., Any]] = {
        "/": lambda: pages.page(run),
        "/<name:re:[a-z]+>.<ending:re:css|js>": static,
        "/slides/<name>": lambda name: pages.description(slide(name)),
        "/slides/<name>/stages": lambda name: pages.stages(slide(name)),
        f"/slides/<name>/patch/<x:{_PIXEL}>/<y:{_PIXEL}>": lambda name, x, y: pages.patch(
            slide(name), int(x), int(y)
        ),
        f"/slides/<name>/tissue/{_TILE}": tissue,
        f"/slides/<name>/layers/<key>/{_TILE}": layer,
        f"/slides/<name>/points/<stages:re:[0-9]+>/{_TILE}": points,
    }
    for rule, answer in answers.items():
        app.get(rule)(answer)
    return app


def _tile(view: SlideView, tile: Tile, finest: int = _FINEST_LEVEL) -> Tile:
    geometry = view.geometry
    if not (
        finest <= tile.level <= _COARSEST_LEVEL
        and 0 <= tile.column <= geometry.width / tile.step / TILE
        and 0 <= tile.row <= geometry.height / tile.step / TILE
    ):
        bottle.abort(404, "This slide has no such tile.")
    return tile


def _as(content_type: str, content: Buffer) -> bytes:
    bottle.response.content_type = content_type
    return bytes(content)


def _with_messages(answer: Callable[..., Any]) -> Callable[..., Any]:
    """A result that cannot be read is told of in the page, in one line."""

    def answering(**parts: Any) -> Any:
        try:
            return answer(**parts)
        except (SlidescoutError, OSError) as error:
            return bottle.abort(409, str(error))

    return answering
