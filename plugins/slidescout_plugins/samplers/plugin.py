"""Registers the built-in samplers."""

from slidescout_contracts import Plugin, Sampler, hookimpl

from . import attention, grid, informed, points, random


@hookimpl
def register_samplers() -> list[Plugin[Sampler]]:
    return [attention.PLUGIN, grid.PLUGIN, informed.PLUGIN, points.PLUGIN, random.PLUGIN]
