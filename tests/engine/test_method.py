import numpy as np
import pytest

from slidescout.registry import Registry
from slidescout_contracts import (
    Aggregator,
    ConfigError,
    Needs,
    Options,
    Plugin,
    PluginError,
    Proposal,
    Result,
    Sampler,
    hookimpl,
)
from tests.support.scenes import STROMA, TUMOUR, disc, examine, tumour_in

LAYOUT = tumour_in(disc((60, 60), (30, 30), 20), 0.4)


class EveryOther(Sampler):
    def propose(self, scene, seen, rng):
        xy = scene.corners(scene.tiles.centres())[::2]
        return None if seen.rounds else Proposal(xy, "half", weight=0)


class Crashing(Sampler):
    def propose(self, scene, seen, rng):
        raise KeyError("oops")


class Census(Aggregator):
    needs = Needs(every_tile=True)

    def aggregate(self, evidence):
        return Result({"tiles": len(evidence.observations)})


class Outsider:
    @hookimpl
    def register_samplers(self):
        return [
            Plugin("every-other", Options, lambda _: EveryOther()),
            Plugin("crashing", Options, lambda _: Crashing()),
        ]

    @hookimpl
    def register_aggregators(self):
        return [Plugin("census", Options, lambda _: Census())]


@pytest.fixture
def registry():
    registry = Registry.installed()
    registry.add(Outsider(), "outsider")
    return registry


def test_every_built_in_plugin_loads():
    assert Registry.installed().failures == {}


def test_the_ratio_is_right_after_an_outside_sampler_that_gives_no_weights(registry):
    ratio = examine(LAYOUT, registry=registry, sampler="every-other").results["tsr"].values["roi"]
    truth = (LAYOUT == STROMA).sum() / np.isin(LAYOUT, [STROMA, TUMOUR]).sum()
    assert ratio["stroma_fraction"] == pytest.approx(truth, abs=0.06)


def test_an_aggregator_that_needs_every_tile_is_refused_after_a_sparse_sampler(registry):
    found = examine(LAYOUT, registry=registry, sampler="grid", aggregators=["census"])
    assert found.results["census"].values == {"tiles": 3600}
    with pytest.raises(ConfigError, match=r"'census' needs every tile.*'attention'"):
        examine(LAYOUT, registry=registry, sampler="attention", aggregators=["census"])


def test_an_aggregator_listed_before_one_that_it_needs_is_refused():
    with pytest.raises(ConfigError, match="'tsr' needs 'roi'"):
        examine(LAYOUT, aggregators=["tsr", "roi"])


def test_a_sampler_that_needs_annotations_is_refused_without_them():
    with pytest.raises(ConfigError, match="--annotations"):
        examine(LAYOUT, sampler="points")


def test_a_crash_in_a_plugin_names_it(registry):
    with pytest.raises(PluginError, match=r"sampler 'crashing' failed \(KeyError"):
        examine(LAYOUT, registry=registry, sampler="crashing")


def test_the_seed_decides_where_patches_lie():
    first, again, other = (
        examine(LAYOUT, sampler="attention", seed=seed).observations.xy for seed in (1, 1, 2)
    )
    assert np.array_equal(first, again)
    assert not np.array_equal(first[:50], other[:50])
