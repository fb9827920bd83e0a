"""The contract for plugins that import models."""

from typing import Protocol


class Importer(Protocol):
    """Makes a model folder from someone else's model."""
