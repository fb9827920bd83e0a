"""Plugins that each break one promise. A class's name is its plugin's."""

import itertools
import sys
import time

import numpy as np
import shapely

import slidescout_contracts as sc

SAMPLERS, CLASSIFIERS, AGGREGATORS, METRICS = {}, {}, {}, {}


def among(plugins):
    def register(maker):
        plugins[maker.__name__] = sc.Plugin(maker.__name__, sc.Options, lambda options: maker())
        return maker

    return register


def tiles(scene):
    return scene.corners(scene.tiles.centres())


@among(SAMPLERS)
class OffTheSlide(sc.ScriptedSampler):
    def script(self, scene, rng):
        yield sc.Proposal(np.array([[scene.geometry.width, 0]]), "beyond", 1)


@among(SAMPLERS)
class NanPlaces(sc.ScriptedSampler):
    def script(self, scene, rng):
        yield sc.Proposal(np.full((1, 2), np.nan), "nowhere", 1)


@among(SAMPLERS)
class NanWeights(sc.ScriptedSampler):
    def script(self, scene, rng):
        yield sc.Proposal(tiles(scene), "all", np.nan)


@among(SAMPLERS)
class BareArray(sc.ScriptedSampler):
    def script(self, scene, rng):
        yield tiles(scene)


@among(SAMPLERS)
class EndlessRounds(sc.Sampler):
    def propose(self, scene, seen, rng):
        return sc.Proposal(tiles(scene)[:1], "again", 0)


@among(SAMPLERS)
class EndlessPatches(sc.Sampler):
    def propose(self, scene, seen, rng):
        extent = scene.geometry.width, scene.geometry.height
        return sc.Proposal(
            rng.integers(np.array(extent) - scene.patch_side, size=(9000, 2)), "more", 0
        )


@among(SAMPLERS)
class Stuck(sc.Sampler):
    def propose(self, scene, seen, rng):
        time.sleep(600)


@among(SAMPLERS)
class Exits(sc.Sampler):
    def propose(self, scene, seen, rng):
        sys.exit(0)


@among(SAMPLERS)
class NoSampler:
    pass


@among(SAMPLERS)
class Unseeded(sc.ScriptedSampler):
    seeds = itertools.count()

    def script(self, scene, rng):
        own = np.random.default_rng(next(self.seeds))
        yield sc.Proposal(own.permutation(tiles(scene))[:20], "some", 0)


@among(SAMPLERS)
class Biased(sc.ScriptedSampler):
    def script(self, scene, rng):
        seen = yield sc.Proposal(tiles(scene), "all", 1)
        yield sc.Proposal(seen.xy[seen.calls == 2], "tumour again", 1)


@among(SAMPLERS)
class Gappy(sc.ScriptedSampler):
    covers_every_tile = True

    def script(self, scene, rng):
        yield sc.Proposal(tiles(scene)[::2], "half", 2)


@among(SAMPLERS)
class UndeclaredRole(sc.ScriptedSampler):
    def script(self, scene, rng):
        seen = yield sc.Proposal(tiles(scene), "all", 1)
        seen.called(sc.TUMOUR)


class Model(sc.ClassifierLoader):
    card = None
    runtime = sc.Runtime("cpu", "fp32", "0" * 64, batch_size=4)

    def load(self, request):
        self.card = request.card
        return self


@among(CLASSIFIERS)
class NanProbabilities(Model):
    def predict(self, patches):
        return np.full((len(patches), 3), np.nan, np.float32)


@among(CLASSIFIERS)
class Logits(Model):
    def predict(self, patches):
        return np.full((len(patches), 3), -2, np.float32)


@among(CLASSIFIERS)
class ByPosition(Model):
    def predict(self, patches):
        return np.eye(3, dtype=np.float32)[np.arange(len(patches)) % 3]


@among(AGGREGATORS)
class NanValue(sc.Aggregator):
    def aggregate(self, evidence):
        return sc.Result({"ratio": {"mean": float("nan")}})


@among(AGGREGATORS)
class ArrayValue(sc.Aggregator):
    def aggregate(self, evidence):
        return sc.Result({"calls": evidence.observations.calls})


@among(AGGREGATORS)
class EndlessAsking(sc.Aggregator):
    def aggregate(self, evidence):
        while True:
            evidence.classify(sc.Proposal(tiles(evidence.scene)[:1], "again", 0))


@among(AGGREGATORS)
class NeedsTissue(sc.Aggregator):
    def aggregate(self, evidence):
        return sc.Result({"each": 1 / len(evidence.observations)})


@among(AGGREGATORS)
class Remembers(sc.Aggregator):
    slides = 0

    def aggregate(self, evidence):
        self.slides += 1
        return sc.Result({"slides": self.slides})


@among(AGGREGATORS)
class BowTie(sc.Aggregator):
    def aggregate(self, evidence):
        crossed = shapely.Polygon([(0, 0), (9, 9), (9, 0), (0, 9)])
        return sc.Result({}, outlines={"tie": [sc.Outline(crossed, "tie")]})


@among(METRICS)
class NanScore(sc.Metric):
    def score(self, cases):
        return sc.Scores({"mean": float("nan")})


@among(METRICS)
class NeedsTumour(sc.Metric):
    def score(self, cases):
        return sc.Scores({"each": 1 / sum(bool(case.has_tumour) for case in cases)})


@sc.hookimpl
def register_samplers():
    return SAMPLERS.values()


@sc.hookimpl
def register_classifiers():
    return CLASSIFIERS.values()


@sc.hookimpl
def register_aggregators():
    return AGGREGATORS.values()
