"""The sampling, round by round, as in Figure 4 of the colorectal paper."""

import numpy as np
from pydantic import Field

from slidescout_contracts import (
    Aggregator,
    Evidence,
    Layer,
    Observations,
    Options,
    Plugin,
    Result,
    Scene,
)

from .class_map import ROLE_COLOURS

OTHER_COLOUR = "#333333"


class RoundsOptions(Options):
    """Draw the patches classified up to each round. List it first to show the sampler's alone."""

    max_pictures: int = Field(6, ge=2, le=50)
    """Of more rounds than this, the first, the last and some between are drawn."""


class RoundsAggregator(Aggregator):
    def __init__(self, options: RoundsOptions) -> None:
        self._max_pictures = options.max_pictures

    def aggregate(self, evidence: Evidence) -> Result:
        seen = evidence.observations
        rounds, first_rows, counts = np.unique(seen.round, return_index=True, return_counts=True)
        purposes = seen.purpose[first_rows].tolist()
        drawn = np.linspace(0, len(rounds) - 1, min(len(rounds), self._max_pictures))
        layers = {
            f"round_{number}": _picture(evidence.scene, seen[seen.round <= number])
            for number in rounds[drawn.round().astype(int)]
        }
        values = {"round": rounds.tolist(), "purpose": purposes, "patches": counts.tolist()}
        return Result(values, layers=layers)


def _picture(scene: Scene, seen: Observations) -> Layer:
    """Each patch colours the tile under its centre. The latest lies on top."""
    roles = [role for role in ROLE_COLOURS if role in seen.roles]
    category = np.full(len(seen), len(roles))
    for index, role in enumerate(roles):
        category[seen.called(role)] = index
    cells = np.full(scene.tiles.values.shape, np.nan, np.float32)
    cells[scene.tiles.index(seen.centres)] = category
    return Layer(
        f"After round {seen.round[-1]} ({seen.purpose[-1]}): {len(seen):,} patches",
        scene.tiles.with_values(cells),
        [*(ROLE_COLOURS[role][0] for role in roles), OTHER_COLOUR],
        categories=[*roles, "other"],
        opacity=0.9,
    )


PLUGIN = Plugin("rounds", RoundsOptions, RoundsAggregator)
