"""What features depend on, as one line of text that travels from each table row to the forest."""

import hashlib
import math
from fractions import Fraction

from slidescout_contracts import Evidence

from .measuring import DEFINITIONS

_DIGEST_LENGTH = 16
_FINEST_STRIDE = 16


def settings_behind(evidence: Evidence) -> str:
    card = evidence.card
    described = card.model_dump_json(exclude_defaults=True).encode()
    # Steps are whole pixels, so the stride that a slide really gets varies with its scanner.
    stride = Fraction(math.sqrt(evidence.observations.weight.max()))
    settings = {
        "definitions": DEFINITIONS,
        "card": hashlib.sha256(described).hexdigest()[:_DIGEST_LENGTH],
        "patch_px": card.patch_px,
        "mpp": card.mpp,
        "stride": "sparse" if evidence.is_sparse else stride.limit_denominator(_FINEST_STRIDE),
        "min_tissue": evidence.scene.min_tissue,
    }
    return " ".join(f"{key}={value}" for key, value in settings.items())


def only_in(settings: str, others: str) -> str:
    """The part of `settings` that `others` do not share."""
    return " ".join(each for each in settings.split() if each not in others.split())
