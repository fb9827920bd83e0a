"""The rule for commands that make a folder once: a model, a forest or a patch set."""

from pathlib import Path

from slidescout_contracts import ConfigError


def require_unused(out: Path) -> None:
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise ConfigError(f"{out}: already exists, and is never overwritten. Choose another --out.")
