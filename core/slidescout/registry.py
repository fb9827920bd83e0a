"""Finds the installed plugins, built-in or not, and builds them by name."""

from collections import defaultdict
from collections.abc import Mapping
from importlib.metadata import entry_points
from typing import Any, Self, get_args

import pluggy

from slidescout_contracts import (
    ENTRY_POINT_GROUP,
    ConfigError,
    Hooks,
    Kind,
    Options,
    Plugin,
    PluginError,
)

from .validation import suggest, validate

KINDS: tuple[Kind, ...] = get_args(Kind)


class Registry:
    """A plugin that is broken, or shares its name, fails only the runs that ask for it."""

    def __init__(self) -> None:
        self.failures: dict[str, str] = {}
        self._plugins: dict[Kind, dict[str, dict[str, Plugin[Any]]]] = {
            kind: defaultdict(dict) for kind in KINDS
        }

    @classmethod
    def installed(cls) -> Self:
        registry = cls()
        for entry in entry_points(group=ENTRY_POINT_GROUP):
            try:
                registry.add(entry.load(), source=entry.value)
            except Exception as error:
                registry.failures[entry.value] = f"{type(error).__name__}: {error}"
        return registry

    def add(self, hooks: object, source: str) -> None:
        """Take the plugins of a module or object with `register_*` hooks."""
        manager = pluggy.PluginManager(ENTRY_POINT_GROUP)
        manager.add_hookspecs(Hooks)
        manager.register(hooks, name=source)
        manager.check_pending()
        for kind in KINDS:
            for plugins in getattr(manager.hook, f"register_{kind}s")():
                for plugin in plugins:
                    self._plugins[kind][plugin.name][source] = plugin

    def names(self, kind: Kind) -> list[str]:
        return sorted(self._plugins[kind])

    def plugin(self, kind: Kind, name: str) -> Plugin[Any]:
        by_source = self._plugins[kind].get(name)
        if not by_source:
            broken = "".join(
                f" {key} failed to load ({why})." for key, why in self.failures.items()
            )
            hint = suggest(name, self.names(kind))
            raise ConfigError(f"There is no {_spoken(kind)} named '{name}'. {hint}{broken}")
        if len(by_source) > 1:
            raise PluginError(
                f"{' and '.join(by_source)} both offer a {_spoken(kind)} named '{name}'. "
                "Uninstall or rename one."
            )
        return next(iter(by_source.values()))

    def options(self, kind: Kind, name: str, values: Mapping[str, Any] | None = None) -> Options:
        return validate(self.plugin(kind, name).options, values or {}, f"{_spoken(kind)} '{name}'")

    def create(self, kind: Kind, name: str, options: Mapping[str, Any] | None = None) -> Any:
        return self.plugin(kind, name).create(self.options(kind, name, options))


def _spoken(kind: Kind) -> str:
    return kind.replace("_", " ")
