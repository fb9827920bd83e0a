"""The `colorectal-paper` recipe on a map of true classes."""

from functools import cache

from slidescout.config.run import load_config
from slidescout.engine.method import Method
from slidescout.models import PluginHost
from slidescout.registry import Registry

from .scenes import CARD, look_at, scene_of

RECIPES = ("colorectal", "colorectal-paper")
_registry = cache(Registry.installed)


def follow(recipe, layout, *, marks=None, look=None, **settings):
    """The engine's findings, with `settings` over the recipe. `marks` are the annotations."""
    config = load_config(recipe, {"model": "unused"}, settings)
    method = Method(config, PluginHost(_registry()))
    return method.apply("synthetic", scene_of(layout, marks), CARD, look or look_at(layout))


def paper(layout, **settings):
    return follow("colorectal-paper", layout, **settings)


def tsr_of(findings):
    return findings.results["tsr"].values
