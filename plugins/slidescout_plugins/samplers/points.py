"""Patches centred on labelled points, as the colorectal paper trained on."""

from dataclasses import dataclass

import numpy as np
from pydantic import Field

from slidescout_contracts import Needs, Observations, Options, Plugin, Proposal, Sampler, Scene


class PointsOptions(Options):
    """A patch centred on each labelled point. None of them counts in a ratio."""

    per_label: int | None = Field(None, gt=0)
    """The most to take of each label on a slide, drawn at random."""


@dataclass
class PointsSampler(Sampler):
    options: PointsOptions

    needs = Needs(annotations=True)

    def propose(
        self, scene: Scene, seen: Observations, rng: np.random.Generator
    ) -> Proposal | None:
        if seen.rounds or scene.annotations is None:
            return None
        xy, labels = scene.corners(scene.annotations.points), scene.annotations.point_labels
        # Rounding may move the centre of a patch on the very edge off the slide.
        usable = scene.geometry.contains(scene.centres(xy))
        chosen = [
            rng.permutation(np.unique(xy[usable & (labels == label)], axis=0))[
                : self.options.per_label
            ]
            for label in np.unique(labels[usable])
        ]
        if not chosen:
            return None
        return Proposal(np.unique(np.concatenate(chosen), axis=0), "point", weight=0.0)


PLUGIN = Plugin("points", PointsOptions, PointsSampler)
