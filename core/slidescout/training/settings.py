"""A trainer's settings: a recipe, then the flags, then each `--set`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from slidescout_contracts import ConfigError

from ..config.layers import merge, parse_assignments, read_yaml
from ..validation import suggest

RECIPES = {path.stem: path for path in Path(__file__).with_name("recipes").glob("*.yaml")}


def gather_settings(
    recipe: str | None, flags: Mapping[str, Any], assignments: Sequence[str] = ()
) -> dict[str, Any]:
    """Flags that are None were not given."""
    given = {key: value for key, value in flags.items() if value is not None}
    return merge(_read_recipe(recipe) if recipe else {}, given, *parse_assignments(assignments))


def _read_recipe(name: str) -> dict[str, Any]:
    path = RECIPES.get(name, Path(name))
    if not path.is_file():
        raise ConfigError(f"{name}: is neither a file nor a recipe. {suggest(name, RECIPES)}")
    return read_yaml(path)
