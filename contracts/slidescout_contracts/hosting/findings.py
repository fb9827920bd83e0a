"""One slide, as aggregators are shown it."""

from dataclasses import dataclass, field

import numpy as np

from .._aggregating import Aggregator, Result
from .._card import ModelCard
from .._observations import Observations
from .._plugin import Host
from .._sampling import Proposal
from .._scene import Scene
from .blame import blamed_on
from .guards import checked_result
from .survey import Survey


@dataclass
class Findings:
    """The contracts' `Evidence`. It holds all results once the aggregators have run."""

    name: str
    card: ModelCard
    survey: Survey
    rng: np.random.Generator
    host: Host
    is_sparse: bool
    results: dict[str, Result] = field(default_factory=dict)

    @property
    def scene(self) -> Scene:
        return self.survey.scene

    @property
    def observations(self) -> Observations:
        return self.survey.observations

    @property
    def patches_left(self) -> float:
        return self.survey.patches_left

    def classify(self, proposal: Proposal) -> Observations:
        return self.survey.classify(proposal)

    def add(self, name: str, aggregator: Aggregator) -> None:
        with blamed_on(f"aggregator '{name}'"):
            self.results[name] = checked_result(aggregator.aggregate(self))
