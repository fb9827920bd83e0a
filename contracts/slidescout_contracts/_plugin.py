"""What every kind of plugin has in common."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, Protocol

from pydantic import BaseModel, ConfigDict

if TYPE_CHECKING:
    from ._classifying import Classifier

CONTRACT_VERSION = 1
"""It rises only with a change that would break plugins written before it."""


type Kind = Literal[
    "sampler",
    "classifier",
    "aggregator",
    "metric",
    "trainer",
    "importer",
    "architecture",
    "reader",
    "tissue_method",
]


class Options(BaseModel):
    """A plugin's settings. The docstrings of the class and of its fields become its help."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        use_attribute_docstrings=True,
        defer_build=True,
    )


@dataclass(frozen=True)
class Plugin[Product]:
    """A named factory. `create` takes a validated instance of `options`."""

    name: str
    options: type[Options]
    create: Callable[[Any], Product]
    contract: int = 1
    """The `CONTRACT_VERSION` that it was written for, as a plain number."""


@dataclass(frozen=True)
class Needs:
    """What a plugin cannot work without. A config that lacks it is refused before any slide."""

    roles: tuple[str, ...] = ()
    """Roles that the model card must have."""
    results: tuple[str, ...] = ()
    """Aggregators that must run earlier."""
    annotations: bool = False
    every_tile: bool = False
    """Whether the sampler must cover all tissue."""


class Host(Protocol):
    """The engine, as a plugin may use it."""

    def load_model(self, name: str) -> Classifier:
        """Load another model, on the same device and at the same precision setting."""

    def names(self, kind: Kind) -> list[str]:
        """The installed plugins of one kind."""

    def create(self, kind: Kind, name: str, options: Mapping[str, Any] | None = None) -> Any:
        """Validate `options` and build another plugin."""
