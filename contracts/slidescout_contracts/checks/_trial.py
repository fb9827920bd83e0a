"""What all the checks share."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from .._card import ModelCard
from .._classifying import Classifier, ModelRequest
from .._errors import ConfigError
from .._hooks import ENTRY_POINT_GROUP
from .._plugin import Kind, Plugin
from ..hosting.blame import FAILURES, BreachError, blamed_on
from ..hosting.loading import build, contract_mismatch, offered_by, require_well_formed

type Settings = Mapping[str, Any] | None


@contextmanager
def on_trial[Product](
    kind: Kind, plugin: Plugin[Product], options: Settings
) -> Iterator[Callable[[], Product]]:
    """Gives a maker of fresh instances, and names the plugin in whatever goes wrong."""
    with blamed_on(f"{kind} '{getattr(plugin, 'name', plugin)}'"):
        require_well_formed(plugin)
        if mismatch := contract_mismatch(plugin):
            raise BreachError(mismatch)
        plugin.options.model_json_schema()
        yield partial(build, kind, plugin, plugin.options.model_validate(options or {}))


@contextmanager
def given(what: str) -> Iterator[None]:
    """Says, under an error, which input brought it about."""
    try:
        yield
    except Exception as error:
        error.add_note(f"It was given {what}.")
        raise


class InstalledHost:
    """A `Host` on the CPU. It loads other plugins only if the one on trial asks for one."""

    def load_model(self, name: str) -> Classifier:
        return self.create("classifier", "onnx").load(self.request(Path(name)))

    def request(self, folder: Path) -> ModelRequest:
        return ModelRequest(folder, ModelCard.read(folder), "cpu", "fp32", self)

    def names(self, kind: Kind) -> list[str]:
        return sorted(name for each, name in self._plugins if each == kind)

    def create(self, kind: Kind, name: str, options: Settings = None) -> Any:
        if (plugin := self._plugins.get((kind, name))) is None:
            raise ConfigError(f"The {kind} '{name}' is needed, and is not installed. Install it.")
        with on_trial(kind, plugin, options) as new:
            return new()

    @cached_property
    def _plugins(self) -> dict[tuple[Kind, str], Plugin[Any]]:
        found: dict[tuple[Kind, str], Plugin[Any]] = {}
        for entry in entry_points(group=ENTRY_POINT_GROUP):
            with suppress(*FAILURES):
                found |= offered_by(entry.load())
        return found
