"""Fetches a model that the user has named as `hf:owner/repo`."""

import re
from pathlib import Path

from slidescout_contracts import CARD_FILE, GRAPH_FILES, WEIGHTS_FILE, ModelError

PREFIX = "hf:"

_NAME = re.compile(r"hf:(?P<repository>[\w.-]+/[\w.-]+)(@(?P<revision>[\w./-]+))?")
_MODEL_FILES = [
    CARD_FILE,
    "config.json",
    WEIGHTS_FILE,
    *(graph + data for graph in GRAPH_FILES.values() for data in ("", ".data", "_data")),
]


def download(name: str) -> Path:
    """The model's files, and no others, in Hugging Face's cache."""
    parts = _NAME.fullmatch(name)
    if not parts:
        raise ModelError(f"{name}: write it as hf:owner/repo or hf:owner/repo@revision.")
    import huggingface_hub

    try:
        folder = huggingface_hub.snapshot_download(
            parts["repository"], revision=parts["revision"], allow_patterns=_MODEL_FILES
        )
    except Exception as error:  # The hub's client raises many unrelated types.
        raise ModelError(
            f"{name}: cannot be fetched ({type(error).__name__}). Check the name and the network; "
            "a private or gated model needs HF_TOKEN."
        ) from error
    return Path(folder)
