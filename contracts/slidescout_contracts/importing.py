"""The contract for plugins that import models."""

from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from ._plugin import Host
from .training import PatchSet


@dataclass(frozen=True)
class ImportJob:
    source: Path
    """The file or folder that the user named. It is only read."""
    out: Path
    """An empty folder to write the model in. It is kept only if the import succeeds."""
    calibration: PatchSet | None
    """Labelled patches, at their own size and scale, to make and check cheaper graphs with."""
    host: Host


class Importer(Protocol):
    """Makes a model folder from someone else's model."""

    def recognises(self, source: Path) -> bool:
        """Whether this is its kind of model. It is asked with default options, so be quick."""

    def convert(self, job: ImportJob) -> None:
        """Write the graphs and the card."""
