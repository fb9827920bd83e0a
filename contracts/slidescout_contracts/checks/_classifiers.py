"""The classifier contract, checked."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from .._classifying import Classifier, ClassifierLoader
from .._plugin import Host, Plugin
from .._units import Patches
from ..hosting.blame import BreachError
from ..hosting.guards import GuardedClassifier
from ._trial import InstalledHost, Settings, given, on_trial

_LAST_DIGITS = 0.01


def check_classifier(
    plugin: Plugin[ClassifierLoader],
    model: str | Path,
    options: Settings = None,
    host: Host | None = None,
) -> None:
    """On the CPU, with the folder `model`, it gives each patch probabilities of its own."""
    request = InstalledHost().request(Path(model))
    request = replace(request, host=host or request.host)
    with on_trial("classifier", plugin, options) as new:
        classifier = GuardedClassifier(plugin.name, new().load(request))
        runtime = classifier.runtime
        if (runtime.device, runtime.precision) != (request.device, request.precision):
            raise BreachError(f"runs on {runtime.device}, {runtime.precision}, not cpu, fp32")
        if runtime.batch_size < 1:
            raise BreachError(f"states a batch size of {runtime.batch_size}")
        if not runtime.digest or runtime.digest != new().load(request).runtime.digest:
            raise BreachError("does not give the same weights the same digest")

        patches = _patches(max(runtime.batch_size + 1, 5), classifier.card.patch_px)
        with given("no patches"):
            classifier.predict(patches[:0])
        with given("more patches than its batch size"):
            _require_independent_rows(classifier, patches)


def _patches(count: int, side: int) -> Patches:
    """Black, white, and grainy colours."""
    rng = np.random.default_rng(0)
    patches = rng.integers(0, 56, (count, side, side, 3), np.uint8)
    patches += rng.integers(0, 200, (count, 1, 1, 3), np.uint8)
    patches[0], patches[1] = 0, 255
    return patches


def _require_independent_rows(classifier: Classifier, patches: Patches) -> None:
    batch = patches.copy()
    together = classifier.predict(batch)
    if together.dtype != np.float32:
        raise BreachError(f"gave {together.dtype} probabilities, not float32")
    if not np.array_equal(batch, patches):
        raise BreachError("wrote to the patches")

    kept = together.copy()
    backwards = classifier.predict(patches[::-1].copy())[::-1].copy()
    if not np.array_equal(together, kept):
        raise BreachError("wrote over probabilities that it had returned")
    alone = classifier.predict(patches[-1:].copy())
    if max(np.abs(backwards - kept).max(), np.abs(alone - kept[-1:]).max()) > _LAST_DIGITS:
        raise BreachError("gave a patch other probabilities in another batch")
