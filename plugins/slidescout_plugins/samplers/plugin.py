"""Registers the built-in samplers."""

from slidescout_contracts import Plugin, Sampler, hookimpl

from . import attention, grid, informed, points, random
from .scout import sampler as scout


@hookimpl
def register_samplers() -> list[Plugin[Sampler]]:
    return [
        attention.PLUGIN,
        grid.PLUGIN,
        informed.PLUGIN,
        points.PLUGIN,
        random.PLUGIN,
        scout.PLUGIN,
    ]
