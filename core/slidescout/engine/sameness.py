"""Whether two results stand for the same work."""

import hashlib
import json
from typing import Any

from .record import Provenance

_CHOICES = ("classifier", "sampler", "tissue")
_SPEED_ALONE = (
    "device",
    *(f"classifier.{it}" for it in ("batch_size", "threads", "prefer_nhwc", "tensorrt")),
)
_CARD_IN_USE = {"classes", "patch_px", "mpp", "roles"}
_BEHIND_PREDICTIONS = ("slide", "mpp", "model", "precision", "classifier", "share_overlap")


def differences(earlier: Provenance, now: Provenance) -> list[str]:
    """The inputs and settings that differ. An option that only one release knows does not."""
    before, after = _essentials(earlier), _essentials(now)
    return [key for key, value in after.items() if before.get(key, value) != value]


def is_aggregating(key: str) -> bool:
    return key.partition(".")[0] == "aggregators"


def predictions_key(provenance: Provenance) -> str:
    """Equal for all runs in which a place on the slide gets the same probabilities."""
    essentials = _essentials(provenance).items()
    behind = {key: value for key, value in essentials if key.split(".")[0] in _BEHIND_PREDICTIONS}
    return hashlib.sha256(json.dumps(behind, sort_keys=True).encode()).hexdigest()


def _essentials(provenance: Provenance) -> dict[str, Any]:
    """All that a result depends on, by dotted key. Files count by content, not by path."""
    settings: dict[str, Any] = {"slide": None, **provenance.config}
    aggregators = settings["aggregators"]
    plugins = {place: settings.pop(place, {}) for place in _CHOICES}
    plugins |= {f"aggregators.{name}": options for name, options in aggregators.items()}
    for place, options in plugins.items():
        settings |= {f"{place}.{option}": value for option, value in options.items()}
    card = provenance.model_card.model_dump(mode="json", include=_CARD_IN_USE)
    settings |= {
        "aggregators": list(aggregators),
        "model": [provenance.model_digest, card],
        "precision": provenance.precision,
        **provenance.inputs,
    }
    return {key: value for key, value in settings.items() if key not in _SPEED_ALONE}
