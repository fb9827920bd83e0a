"""Runs aggregators on a synthetic slide, after those that they need."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np

from .._aggregating import Aggregator, Setup
from .._classifying import Runtime
from .._plugin import Host, Needs
from .._sampling import Proposal
from .._scene import Scene
from ..hosting.findings import Findings
from ._slides import SyntheticSlide, card_with

_RUNTIME = Runtime("cpu", "fp32", digest="0" * 64, batch_size=1)


@dataclass
class Examiner:
    """Provides what `needs` asks for, and no more."""

    needs: Needs
    host: Host
    _earlier: dict[str, Aggregator] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._add(self.needs.results)
        every = [self.needs, *(each.needs for each in self._earlier.values())]
        self.needs = Needs(
            roles=tuple(role for each in every for role in each.roles),
            annotations=any(each.annotations for each in every),
            every_tile=any(each.every_tile for each in every),
        )
        self.setup = Setup(card_with(self.needs.roles), _RUNTIME, _config(self._earlier))
        for aggregator in self._earlier.values():
            aggregator.prepare(self.setup)

    def examine(self, slide: SyntheticSlide, one_tile_in: int = 1) -> Findings:
        survey, rng = slide.survey(self.needs), np.random.default_rng(0)
        tiles = survey.scene.corners(survey.scene.tiles.centres())
        if len(drawn := rng.permutation(tiles)[::one_tile_in]):
            survey.classify(Proposal(drawn, "survey", len(tiles) / len(drawn)))
        findings = Findings(slide.name, self.setup.card, survey, rng, self.host, one_tile_in > 1)
        for name, aggregator in self._earlier.items():
            findings.add(name, aggregator)
        return findings

    def _add(self, names: Iterable[str]) -> None:
        for name in names:
            if name not in self._earlier:
                aggregator = self.host.create("aggregator", name)
                self._add(aggregator.needs.results)
                self._earlier[name] = aggregator


def _config(aggregators: Iterable[str]) -> Mapping[str, object]:
    return {
        "model": "synthetic",
        **{place: {"name": "synthetic"} for place in ("classifier", "sampler", "tissue")},
        "aggregators": {name: {} for name in aggregators},
        "min_tissue": Scene.min_tissue,
        "share_overlap": False,
        "seed": 0,
    }
