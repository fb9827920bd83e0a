"""The `config.json` that timm and WSInfer keep beside their weights."""

import json
from pathlib import Path
from typing import Any

from slidescout_contracts import WEIGHTS_FILE, ModelError

CONFIG_FILE = "config.json"


def weights_and_config(source: Path) -> tuple[Path, Path]:
    """`source` is either of the two, or their folder."""
    if source.is_dir():
        return source / WEIGHTS_FILE, source / CONFIG_FILE
    if source.suffix.lower() == ".json":
        return source.with_name(WEIGHTS_FILE), source
    return source, source.with_name(CONFIG_FILE)


def read_config(source: Path) -> dict[str, Any]:
    """The config that belongs to `source`, or an empty one."""
    weights, path = weights_and_config(source)
    # Other files in the folder may well be other models.
    if weights.name != WEIGHTS_FILE or not path.is_file():
        return {}
    try:
        config = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise ModelError(f"{path}: is not JSON ({error}). Copy it again.") from error
    return config if isinstance(config, dict) else {}


def is_wsinfer(source: Path) -> bool:
    return "spacing_um_px" in read_config(source)
