"""Finds the installed plugins, built-in or not, and builds them by name."""

import logging
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.metadata import entry_points
from typing import Any, Self

from slidescout_contracts import ENTRY_POINT_GROUP, ConfigError, Kind, Options, Plugin, PluginError
from slidescout_contracts.hosting.blame import FAILURES, blamed_on, cause_of
from slidescout_contracts.hosting.loading import KINDS, build, contract_mismatch, offered_by

from .validation import suggest, validate

_OUR_PACKAGE = "slidescout"


@dataclass(frozen=True)
class Offer:
    plugin: Plugin[Any]
    source: str
    built_in: bool


class Registry:
    """A plugin that is broken, or shares its name, fails only the runs that ask for it."""

    def __init__(self) -> None:
        self.failures: dict[str, str] = {}
        """Why a source offers nothing."""
        self._offers: dict[Kind, dict[str, list[Offer]]] = {
            kind: defaultdict(list) for kind in KINDS
        }
        self._warned: set[str] = set()

    @classmethod
    def installed(cls, only_built_in: bool = False) -> Self:
        registry = cls()
        for entry in entry_points(group=ENTRY_POINT_GROUP):
            package = entry.dist.name if entry.dist else None
            if only_built_in and package != _OUR_PACKAGE:
                continue
            source = f"{package} ({entry.value})"
            try:
                registry.add(entry.load(), source, built_in=package == _OUR_PACKAGE)
            except FAILURES as error:
                registry.failures[source] = cause_of(error).rstrip(".")
        return registry

    def add(self, hooks: object, source: str, built_in: bool = False) -> None:
        """Take all the plugins of a module or object with `register_*` hooks, or none."""
        for (kind, name), plugin in offered_by(hooks).items():
            if all(offer.source != source for offer in self._offers[kind][name]):
                self._offers[kind][name].append(Offer(plugin, source, built_in))

    def names(self, kind: Kind) -> list[str]:
        """Only those that can be used, since some callers try every one."""
        return sorted(name for name in self._offers[kind] if self._holder(kind, name))

    def problems(self) -> list[str]:
        """One line for each thing that is installed and cannot be used."""
        refusals = [self._refusal(kind, name) for kind in KINDS for name in self._offers[kind]]
        return [*self._failure_lines(), *filter(None, refusals)]

    def offer(self, kind: Kind, name: str) -> Offer:
        if name not in self._offers[kind]:
            missing = f"There is no {spoken(kind)} named '{name}'."
            hint = suggest(name, self.names(kind))
            raise ConfigError(" ".join([missing, hint, *self._failure_lines()]))
        if holder := self._holder(kind, name):
            return holder
        raise PluginError(self._refusal(kind, name))

    def plugin(self, kind: Kind, name: str) -> Plugin[Any]:
        return self.offer(kind, name).plugin

    def options(self, kind: Kind, name: str, values: Mapping[str, Any] | None = None) -> Options:
        model, who = self.plugin(kind, name).options, f"{spoken(kind)} '{name}'"
        if (refusal := self._refusal(kind, name)) and refusal not in self._warned:
            # The user may have meant the other plugin of this name.
            self._warned.add(refusal)
            logging.getLogger(__name__).warning(refusal)
        with blamed_on(who):
            return validate(model, values or {}, who)

    def create(self, kind: Kind, name: str, options: Mapping[str, Any] | None = None) -> Any:
        validated = self.options(kind, name, options)
        with blamed_on(f"{spoken(kind)} '{name}'"):
            return build(kind, self.plugin(kind, name), validated)

    def _holder(self, kind: Kind, name: str) -> Offer | None:
        """A built-in keeps its name. Two outsiders that share one both lose it."""
        offers = self._offers[kind][name]
        first, *rivals = [offer for offer in offers if offer.built_in] or offers
        return None if rivals or contract_mismatch(first.plugin) else first

    def _refusal(self, kind: Kind, name: str) -> str | None:
        offers, holder = self._offers[kind][name], self._holder(kind, name)
        refused = " and ".join(sorted(offer.source for offer in offers if offer is not holder))
        if not refused:
            return None
        who = f"The {spoken(kind)} '{name}' from {refused}"
        if holder:
            return f"{who} is ignored, since a built-in has that name. Rename or uninstall it."
        if len(offers) > 1:
            return f"{who} cannot be used, since they share the name. Rename or uninstall one."
        return f"{who} {contract_mismatch(offers[0].plugin)}. Upgrade the older of the two."

    def _failure_lines(self) -> list[str]:
        return [
            f"The plugin {source} failed to load: {cause}. Repair or uninstall it."
            for source, cause in self.failures.items()
        ]


def spoken(kind: str) -> str:
    return kind.replace("_", " ")
