"""The scout's rounds, and what each may spend.

`survey` and `ratio` rounds draw a fair sample, which carries all the weight (fair.py).
`edge` and `hotspot` rounds go where the picture so far is in doubt (picture.py).
"""

import math

import numpy as np

from slidescout_contracts import (
    TUMOUR,
    Needs,
    Observations,
    Plugin,
    Proposal,
    Scene,
    Script,
    ScriptedSampler,
)

from ...spatial.even import spread_by_need
from ...spatial.mesh import Values
from ..drawing import tissue_tiles
from .fair import FairSample
from .options import ScoutOptions
from .picture import Picture

SMALL_TISSUE = 4000
"""With no budget, up to this many tiles are all classified."""
MIN_ALLOWANCE = 1580
ALLOWANCE_PER_TILE = 0.048
"""The allowance stands in for a budget: the rounds are sized by it, but may overrun it."""

SURVEY_SHARE = 0.25
"""Of the allowance, for one round, as are the next two."""
EDGE_SHARE = 0.07
HOTSPOT_SHARE = 0.045
RESERVED_SHARE = 0.13
"""For the aggregators: the hotspot takes a sample of its own."""

NEGLIGIBLE = 0.01
"""A tile that is needed less than this is never picked."""
EARLY_RATE = 0.6
"""The share of the ratio's sample that is drawn while the outline still moves."""


class ScoutSampler(ScriptedSampler):
    needs = Needs(roles=(TUMOUR,))

    def __init__(self, options: ScoutOptions) -> None:
        self._options = options
        self.budget = options.budget

    def script(self, scene: Scene, rng: np.random.Generator) -> Script:
        tiles = int(scene.tiles.values.sum())
        if tiles <= (self.budget or SMALL_TISSUE):
            yield Proposal(tissue_tiles(scene), "grid", weight=1)
        else:
            yield from _Search(scene, rng, self._options, tiles).rounds()


class _Search:
    """The search of one slide that is too large to tile."""

    _seen: Observations
    _picture: Picture

    def __init__(
        self, scene: Scene, rng: np.random.Generator, options: ScoutOptions, tiles: int
    ) -> None:
        self._scene, self._rng, self._options = scene, rng, options
        self._fair = FairSample(scene, rng)
        self._tiles = tiles
        self._allowance = options.budget or max(MIN_ALLOWANCE, ALLOWANCE_PER_TILE * tiles)
        # The spacing may call for a larger survey. That comes on top of the allowance, whereas a
        # budget gives it at most twice its share.
        usual = SURVEY_SHARE * self._allowance
        spaced = tiles * (scene.patch_side / scene.geometry.pixels(options.spacing_um)) ** 2
        self._surveyed = min(max(usual, spaced), 2 * usual if options.budget else tiles)
        self._on_top = 0 if options.budget else self._surveyed - usual

    def rounds(self) -> Script:
        yield from self._look(self._fair.survey(self._surveyed))
        for _ in range(2):
            yield from self._edge(EDGE_SHARE * self._allowance)
        if not self._found:
            yield from self._search_harder()
        yield from self._refine()
        # A faint or small tumour is still cheaper to find this way than tile by tile.
        while not self._found and not self._options.budget and self._allowance < self._tiles / 8:
            self._allowance *= 2
            yield from self._search_harder()
            yield from self._refine()

    def _search_harder(self) -> Script:
        """A denser survey, and a closer look at whatever it hints at."""
        self._surveyed += self._spare / 3
        yield from self._look(self._fair.survey(self._surveyed, len(self._seen)))
        yield from self._edge(self._spare / 4)

    def _refine(self) -> Script:
        """The ratio's sample comes in two parts, so that the first helps to aim the rest."""
        yield from self._ratio(EARLY_RATE, self._spare / 2)
        for _ in range(2):
            yield from self._edge(min(EDGE_SHARE * self._allowance, self._spare / 3))
        yield from self._hotspot()
        yield from self._ratio(1, self._spare)
        yield from self._hotspot()
        yield from self._edge(self._spare)

    @property
    def _found(self) -> bool:
        return bool(self._picture.region.any())

    @property
    def _spare(self) -> float:
        """How many more patches the rounds may spend."""
        return max((1 - RESERVED_SHARE) * self._allowance + self._on_top - len(self._seen), 0)

    def _look(self, proposal: Proposal) -> Script:
        self._seen = yield proposal
        self._picture = Picture(self._scene, self._seen)

    def _edge(self, count: float) -> Script:
        yield from self._look(self._pick(self._picture.doubt(), count, "edge"))

    def _hotspot(self) -> Script:
        if self._found:
            rivalry = self._picture.rivalry(self._seen, self._options.hotspot_um)
            self._seen = yield self._pick(rivalry, HOTSPOT_SHARE * self._allowance, "hotspot")

    def _ratio(self, share: float, affordable: float) -> Script:
        """Only a budget comes before the interval that was asked for."""
        if self._found:
            rate = share * self._picture.rate_for(self._options.margin)
            most_new = affordable if self._options.budget else math.inf
            zone = self._picture.zone()
            yield from self._look(self._fair.denser(self._seen, zone, rate, most_new))

    def _pick(self, need: Values, count: float, purpose: str) -> Proposal:
        """Unseen tiles, by need. They follow from what was seen, so they have no weight."""
        scene = self._scene
        wanted = scene.tiles.values & (need > NEGLIGIBLE)
        wanted[scene.tiles.index(self._seen.centres)] = False
        centres, count = scene.tiles.centres(wanted), min(count, self._spare, wanted.sum() / 2)
        chosen = spread_by_need(centres, scene.patch_side, need[wanted], int(count), self._rng)
        return Proposal(scene.corners(centres[chosen]), purpose, weight=0)


PLUGIN = Plugin("scout", ScoutOptions, ScoutSampler)
