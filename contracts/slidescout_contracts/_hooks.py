"""The pluggy hooks. Each is called once, and returns the plugins of one kind."""

from collections.abc import Iterable
from typing import Protocol

import pluggy

from ._aggregating import Aggregator
from ._classifying import ClassifierLoader
from ._plugin import Plugin
from ._sampling import Sampler
from ._scoring import Metric
from .importing import Importer
from .reading import Reader, TissueMethod
from .training import Architecture, Trainer

ENTRY_POINT_GROUP = "slidescout"

hookimpl = pluggy.HookimplMarker(ENTRY_POINT_GROUP)
_hookspec = pluggy.HookspecMarker(ENTRY_POINT_GROUP)


class Hooks(Protocol):
    @_hookspec
    def register_samplers(self) -> Iterable[Plugin[Sampler]]: ...

    @_hookspec
    def register_classifiers(self) -> Iterable[Plugin[ClassifierLoader]]: ...

    @_hookspec
    def register_aggregators(self) -> Iterable[Plugin[Aggregator]]: ...

    @_hookspec
    def register_metrics(self) -> Iterable[Plugin[Metric]]: ...

    @_hookspec
    def register_trainers(self) -> Iterable[Plugin[Trainer]]: ...

    @_hookspec
    def register_importers(self) -> Iterable[Plugin[Importer]]: ...

    @_hookspec
    def register_architectures(self) -> Iterable[Plugin[Architecture]]: ...

    @_hookspec
    def register_readers(self) -> Iterable[Plugin[Reader]]: ...

    @_hookspec
    def register_tissue_methods(self) -> Iterable[Plugin[TissueMethod]]: ...
