"""The card of an imported model."""

from pathlib import Path
from typing import Any

from pydantic import ValidationError

from slidescout_contracts import ConfigError, ModelCard

from ..training.carding import guess_roles
from .options import CardOptions

_HOW_TO_GIVE = {
    "arch": "the architecture, as in --arch resnet34",
    "classes": "the classes in the order of its outputs, as in --classes normal,tumour",
    "mpp": "the µm/px that it was trained at, as in --mpp 0.5",
    "patch_px": "the side of its patches, as in --patch-px 224",
    "mean": "its normalisation; ImageNet's is --mean 0.485,0.456,0.406 --std 0.229,0.224,0.225",
}
_HOW_TO_GIVE["std"] = _HOW_TO_GIVE["mean"]


def required[Value](source: Path, setting: str, value: Value | None) -> Value:
    """A wrong guess would give plausible, wrong results, so the user has to say."""
    if value is None:
        raise ConfigError(f"{source}: does not record '{setting}'. Give {_HOW_TO_GIVE[setting]}.")
    return value


def imported_card(source: Path, options: CardOptions, **known: Any) -> ModelCard:
    defaults = {
        "format": 1,
        "roles": guess_roles(known["classes"]),
        "limits": ["It was trained elsewhere: see its source for its data, scores and licence."],
    }
    told = options.model_dump(include=set(CardOptions.model_fields), exclude_none=True)
    try:
        return ModelCard.model_validate(defaults | known | told)
    except ValidationError as error:
        problem = error.errors()[0]
        cause = ": ".join([*map(str, problem["loc"]), problem["msg"].removeprefix("Value error, ")])
        raise ConfigError(f"{source}: {cause}. Correct the settings.") from error
