"""The forest as one ONNX file, whose metadata says what it takes."""

from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field, ValidationError

from slidescout_contracts import ModelError

from ...classifiers.runtimes.graph_files import digest, graph_files
from ...classifiers.runtimes.sessions import cpu_session

FOREST_FILE = "forest.onnx"

_CARD_KEY = "slidescout"
_INPUT, _OUTPUT = "features", "probability"
# Votes are added in float32, and their rounding error must not tip a tie.
_DECIMALS = 5


class ForestCard(BaseModel):
    format: Literal[1]
    features: list[str] = Field(min_length=1)
    """In the order of the graph's input."""
    settings: str | None
    """How those were measured, or None if the tables did not say."""


class StoredForest:
    def __init__(self, path: Path) -> None:
        """`path` is the file, or the folder that `fit` wrote."""
        self.path = path / FOREST_FILE if path.is_dir() else path
        if not self.path.is_file():
            raise ModelError(f"{self.path}: no such forest. Name a folder that `fit` wrote.")
        self.digest = digest(graph_files(self.path))
        self._session = cpu_session(self.path, threads=1)
        metadata = self._session.get_modelmeta().custom_metadata_map
        try:
            self.card = ForestCard.model_validate_json(metadata.get(_CARD_KEY, ""))
        except ValidationError as error:
            raise ModelError(
                f"{self.path}: is not a forest that this version of slidescout can read. "
                "Make one with `fit`, or update slidescout."
            ) from error

    def probabilities(self, values: NDArray[np.float32]) -> NDArray[np.float64]:
        """The probability of tumour for each row of `[slides, features]`."""
        (tumour,) = self._session.run([_OUTPUT], {_INPUT: values})
        return tumour[:, 0].astype(np.float64).round(_DECIMALS).clip(0, 1)


def save_forest(forest: Any, card: ForestCard, path: Path) -> None:
    """Store a fitted scikit-learn forest whose classes are 0 (normal) and 1 (tumour)."""
    from .forest_graph import forest_graph  # It loads onnx, which a run has no use for.

    graph = forest_graph(forest, _INPUT, _OUTPUT)
    graph.metadata_props.add(key=_CARD_KEY, value=card.model_dump_json())
    path.write_bytes(graph.SerializeToString())
