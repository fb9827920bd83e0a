"""The paper's fifth method: a 4-layer CNN over each box's class counts.

It says how much the tumour and the stroma of each box count. Their sums make the ratio.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, Self

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from slidescout_contracts import (
    STROMA,
    TUMOUR,
    Microns,
    ModelError,
    Observations,
    Raster,
    SlideGeometry,
)

from .weighing import reweighted

CARD_FILE = "network.json"
GRAPH_FILE = "network.onnx"
"""From `box_counts` as `[1, classes, rows, columns]` to gains `[1, 2, rows, columns]`."""
GAINS = (TUMOUR, STROMA)


class NetworkCard(BaseModel):
    format: Literal[1]
    classes: list[str]
    """Those of the patch model, in the order of the network's channels."""
    roles: dict[str, list[str]]
    box_um: Microns = Field(ge=50, allow_inf_nan=False)
    scores: dict[str, float] = {}

    def suits(self, seen: Observations) -> bool:
        same_roles = all(set(self.roles.get(it, ())) == set(seen.roles.get(it, ())) for it in GAINS)
        return same_roles and sorted(self.classes) == sorted(seen.classes)

    @classmethod
    def read(cls, folder: Path) -> Self:
        try:
            return cls.model_validate_json((folder / CARD_FILE).read_text("utf-8-sig"))
        except (OSError, UnicodeError, ValidationError) as error:
            raise ModelError(
                f"{folder}: holds no {CARD_FILE} that this version of slidescout can read. "
                "Name a folder that `slidescout fit-tsr` wrote."
            ) from error


def box_counts(
    geometry: SlideGeometry, seen: Observations, classes: Sequence[str], box_um: Microns
) -> Raster[np.float32]:
    """`[row, column, class]`: the weighted count of patches, as a share of a full box.

    Boxes lie as the `attention` sampler's do. The raster spans only those near patches.
    """
    side = geometry.pixels(box_um)
    boxes = (seen.centres // side).astype(np.intp)
    first = boxes.min(axis=0)
    columns, rows = (boxes - first).T
    channels = np.array([classes.index(name) for name in seen.classes])[seen.calls]
    counts = np.zeros((rows.max() + 1, columns.max() + 1, len(classes)), np.float32)
    np.add.at(counts, (rows, columns, channels), seen.weight * (seen.patch_side / side) ** 2)
    return Raster(counts, side, tuple(first * side))


class RatioNetwork:
    def __init__(self, folder: Path) -> None:
        from ...classifiers.runtimes.graph_files import digest, graph_files
        from ...classifiers.runtimes.sessions import cpu_session

        self.card, self._graph = NetworkCard.read(folder), folder / GRAPH_FILE
        if not self._graph.is_file():
            raise ModelError(f"{self._graph}: is missing. Copy the whole folder.")
        self.digest = digest(graph_files(self._graph))
        self._session = cpu_session(self._graph, threads=1)
        shapes = [each.shape[1:2] for each in self._session.get_inputs()]
        if shapes != [[len(self.card.classes)]]:
            raise ModelError(f"{self._graph}: does not fit {CARD_FILE}. Copy the whole folder.")

    def weigh(self, geometry: SlideGeometry, seen: Observations) -> Observations:
        """The slide's tumour and stroma patches, with the weights that the network gives them."""
        if not self.card.suits(seen):
            raise ModelError(
                f"{self._graph}: was trained on a model with other classes or roles "
                f"({', '.join(self.card.classes)}). Train it on runs of this model."
            )
        seen = seen[seen.weight > 0]
        counted = seen[seen.called(TUMOUR) | seen.called(STROMA)]
        if not len(counted):
            return counted
        counts = box_counts(geometry, seen, self.card.classes, self.card.box_um)
        [gains] = self._session.run(None, {"counts": counts.values.transpose(2, 0, 1)[None]})
        of_tumour, of_stroma = gains[0][:, *counts.index(counted.centres)].astype(np.float64)
        return reweighted(counted, np.where(counted.called(TUMOUR), of_tumour, of_stroma))
