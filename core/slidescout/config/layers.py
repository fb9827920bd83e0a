"""Reads layers of settings, and lays one over another."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from slidescout_contracts import ConfigError, limited

from .yaml_text import MAX_DEPTH, parse_yaml

MAX_MB = 1


def read_yaml(path: Path) -> dict[str, Any]:
    settings = parse_yaml(limited.read_bytes(path, MAX_MB, ConfigError), str(path))
    if not isinstance(settings, dict | None):
        raise ConfigError(f"{path}: holds no settings. Write each as 'key: value'.")
    return settings or {}


def parse_assignments(assignments: Iterable[str]) -> list[dict[str, Any]]:
    """One layer for each `a.b=value`."""
    layers = []
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        if not (equals and key.strip()) or key.count(".") >= MAX_DEPTH:
            raise ConfigError(f"--set {assignment}: write it as key=value.")
        value = parse_yaml(text, f"--set {assignment}")
        for part in reversed(key.strip().split(".")):
            value = {part: value}
        layers.append(value)
    return layers


def merge(*layers: Mapping[str, Any]) -> dict[str, Any]:
    """Later layers win, key by key. Naming another plugin drops the options of the one before."""
    merged: dict[str, Any] = {}
    for layer in layers:
        for key, value in layer.items():
            merged[key] = _lay_over(merged.get(key), value)
    return merged


def _lay_over(below: Any, above: Any) -> Any:
    if isinstance(below, str) and isinstance(above, Mapping):
        below = {"name": below}
    if isinstance(below, list) and isinstance(above, Mapping):
        below = {name: {} for name in map(str, below)}
    if not isinstance(below, Mapping):
        return above
    if isinstance(above, str) and above == below.get("name"):
        return below
    if isinstance(above, Mapping) and above.get("name", below.get("name")) == below.get("name"):
        return merge(below, above)
    return above
