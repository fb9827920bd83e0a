"""What to type next."""

import shlex
from pathlib import Path

from slidescout_contracts import STROMA, ModelCard


def how_to_run(model: Path) -> str:
    # The default recipe refuses a model that knows no stroma.
    recipe = "" if STROMA in ModelCard.read(model).roles else " --config lymph-node"
    command = f"slidescout run SLIDE --out DIR --model {shlex.quote(str(model))}{recipe}"
    return f"Wrote {model}. Use it with: {command}"
