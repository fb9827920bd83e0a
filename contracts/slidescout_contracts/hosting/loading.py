"""From a module's hooks to its plugins, and from a plugin to what it makes."""

import re
from typing import Any, get_args

import pluggy

from .._aggregating import Aggregator
from .._classifying import ClassifierLoader
from .._hooks import ENTRY_POINT_GROUP, Hooks
from .._plugin import CONTRACT_VERSION, Kind, Options, Plugin
from .._sampling import Sampler
from .._scoring import Metric
from .blame import BreachError

KINDS: tuple[Kind, ...] = get_args(Kind.__value__)

_HOOKS = {f"register_{kind}s": kind for kind in KINDS}
_NAME = re.compile(r"\w[\w-]*", re.ASCII)
"""A name must fit in `--set aggregators.NAME.option=1`, and in a file name."""
_PROTOCOLS: dict[Kind, type] = {
    "sampler": Sampler,
    "classifier": ClassifierLoader,
    "aggregator": Aggregator,
    "metric": Metric,
}


def offered_by(hooks: object) -> dict[tuple[Kind, str], Plugin[Any]]:
    """The plugins of a module or object with `register_*` hooks, by kind and name."""
    manager = pluggy.PluginManager(ENTRY_POINT_GROUP)
    manager.add_hookspecs(Hooks)
    manager.register(hooks)
    callers = manager.get_hookcallers(hooks)
    if not callers:
        raise BreachError("has no function marked @hookimpl")

    offered: dict[tuple[Kind, str], Plugin[Any]] = {}
    for caller in callers:
        if caller.name not in _HOOKS:
            raise BreachError(f"has '{caller.name}', but the hooks are {', '.join(_HOOKS)}")
        kind, returned = _HOOKS[caller.name], caller()
        if not returned or not hasattr(returned[0], "__iter__"):
            raise BreachError(f"{caller.name} must return a list of Plugin")
        for plugin in returned[0]:
            require_well_formed(plugin)
            if (kind, plugin.name) in offered:
                raise BreachError(f"{caller.name} offers '{plugin.name}' twice")
            offered[kind, plugin.name] = plugin
    return offered


def require_well_formed(plugin: object) -> None:
    if not isinstance(plugin, Plugin):
        raise BreachError(f"offers {plugin!r} in place of a Plugin")
    if not isinstance(plugin.name, str) or not _NAME.fullmatch(plugin.name):
        raise BreachError(f"has the name {plugin.name!r}, not one of letters, digits, _ and -")
    if not isinstance(plugin.options, type) or not issubclass(plugin.options, Options):
        raise BreachError(f"gives '{plugin.name}' options that are not a subclass of Options")


def contract_mismatch(plugin: Plugin[Any]) -> str | None:
    if plugin.contract == CONTRACT_VERSION:
        return None
    return f"targets contract {plugin.contract!r}, and this slidescout has {CONTRACT_VERSION}"


def build[Product](kind: Kind, plugin: Plugin[Product], options: Options) -> Product:
    product = plugin.create(options)
    if protocol := _PROTOCOLS.get(kind):
        members = [name for name in vars(protocol) if not name.startswith("_")]
        if missing := [name for name in members if not hasattr(product, name)]:
            raise BreachError(
                f"made a {type(product).__name__} with no '{missing[0]}', "
                f"not a subclass of {protocol.__name__}"
            )
    return product
