"""What features depend on, as one line of text that travels from each table row to the forest."""

from slidescout_contracts import TUMOUR, Setup

from .measuring import DEFINITIONS

_DIGEST_LENGTH = 16


def settings_behind(setup: Setup) -> str:
    sampler, tissue = dict(setup.config["sampler"]), dict(setup.config["tissue"])
    settings = {
        "definitions": DEFINITIONS,
        "model": setup.runtime.digest[:_DIGEST_LENGTH],
        "precision": setup.runtime.precision,
        "tumour": "+".join(sorted(setup.card.roles[TUMOUR])),
        "patch_px": setup.card.patch_px,
        "mpp": setup.card.mpp,
        "sampler": sampler.pop("name"),
        **sampler,
        "tissue": tissue.pop("name"),
        **{f"tissue.{key}": value for key, value in tissue.items()},
        "min_tissue": setup.config["min_tissue"],
        "share_overlap": setup.config.get("share_overlap", False),
    }
    return " ".join(
        f"{key}={value:g}" if isinstance(value, float) else f"{key}={value}"
        for key, value in settings.items()
    )


def only_in(settings: str, others: str) -> str:
    """The part of `settings` that `others` do not share."""
    return " ".join(each for each in settings.split() if each not in others.split())
