"""The settings of a run."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import Field, field_validator

from slidescout_contracts import ConfigError, Device, Mpp, Options, Precision

from ..validation import suggest, validate
from .choice import Choice
from .device import default_device
from .layers import merge, read_yaml

RECIPES = {path.stem: path for path in sorted(Path(__file__).with_name("recipes").glob("*.yaml"))}
DEFAULT_RECIPE = "colorectal"


class RunConfig(Options):
    model: str
    """A model folder, `hf:owner/repo`, or `crc-starter`."""
    classifier: Choice = Choice(name="onnx")
    """The plugin that runs the model."""
    sampler: Choice
    """The plugin that chooses patches."""
    aggregators: dict[str, dict[str, Any]]
    """The plugins that make results, in order, with their options."""
    tissue: Choice = Choice(name="colour")
    """The plugin that tells tissue from glass."""
    mask: Path | None = None
    """An image or outlines of the tissue, or a folder with one for each slide, in its place."""
    min_tissue: float = Field(0.25, gt=0, le=1)
    """The share of a patch that must be tissue."""
    annotations: Path | None = None
    """A file, or a folder with one for each slide, for plugins that need annotations."""
    annotation_groups: dict[str, str] = Field(default_factory=dict)
    """What the annotation groups that slidescout does not know stand for."""
    mpp: Mpp | None = Field(None, gt=0)
    """The slides' scale in µm/px, in place of their metadata."""
    device: Device = Field(default_factory=default_device)
    precision: Precision = "auto"
    share_overlap: bool = False
    """Convolve overlapping patches together. It is several times faster, and changes some calls."""
    seed: int = Field(0, ge=0)
    max_unreadable: float = Field(0.05, ge=0, le=1)
    """A slide fails when more than this share of its patches cannot be read."""
    max_upsampling: float = Field(2.1, ge=1)
    """A slide is refused when it is more than this many times coarser than the model."""

    @field_validator("model", mode="before")
    @classmethod
    def _path_as_text(cls, value: Any) -> Any:
        return str(value) if isinstance(value, Path) else value

    @field_validator("aggregators", mode="before")
    @classmethod
    def _switched_on(cls, value: Any) -> Any:
        if isinstance(value, list):
            if not all(isinstance(name, str) for name in value):
                raise ValueError("write a list of names, or 'name: {options}' without dashes")
            return {name: {} for name in value}
        if not isinstance(value, dict):
            return value
        return {
            name: {} if options is None or options is True else options
            for name, options in value.items()
            if options is not False
        }


def load_config(source: str | Path | None, *overrides: Mapping[str, Any]) -> RunConfig:
    """Lay `overrides` over a recipe, or over a YAML file that lies over its own `recipe`."""
    source = source or DEFAULT_RECIPE
    if source in RECIPES:
        own: dict[str, Any] = {"recipe": source}
    elif Path(source).is_file():
        own = read_yaml(Path(source))
    else:
        hint = suggest(str(source), RECIPES)
        raise ConfigError(f"{source}: is neither a config file nor a recipe. {hint}")

    recipe = str(own.pop("recipe", DEFAULT_RECIPE))
    if recipe not in RECIPES:
        raise ConfigError(f"{source}: there is no recipe '{recipe}'. {suggest(recipe, RECIPES)}")
    # Underneath, so that an option of a default plugin can be set without naming the plugin.
    plugins = {key: RunConfig.model_fields[key].default.name for key in ("classifier", "tissue")}
    settings = merge(plugins, read_yaml(RECIPES[recipe]), own, *overrides)
    if not settings.get("model") and set(settings) <= set(RunConfig.model_fields):
        raise ConfigError(f"The recipe '{recipe}' has no weights. Name a model with --model.")
    return validate(RunConfig, settings, str(source) if own else "config")
