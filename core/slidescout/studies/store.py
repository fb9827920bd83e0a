"""Keeps each product under a digest of all that it depends on, so that none is made twice."""

import hashlib
import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from slidescout_contracts.system import written_whole

from ..engine.fingerprints import slide_fingerprint
from ..extraction.cohort import Member


@dataclass
class Store:
    root: Path
    tell: Callable[[str], None]
    failures: dict[str, None] = field(default_factory=dict)
    """The errors of slides that a product in use had to do without."""

    def place(self, kind: str, inputs: dict[str, Any]) -> Path:
        """A product's folder. The JSON file beside it says what it is made of."""
        described = json.dumps(inputs, sort_keys=True, indent=2)
        folder = self.root / kind / hashlib.sha256(described.encode()).hexdigest()[:12]
        _save(folder.with_suffix(".json"), described)
        return folder

    def made(
        self, kind: str, inputs: dict[str, Any], make: Callable[[Path], Sequence[str] | None]
    ) -> Path:
        """`make` writes its folder whole or not at all, and gives the errors of any slides."""
        folder = self.place(kind, inputs)
        errors = folder.with_suffix(".failed.txt")
        if not folder.exists():
            self.tell(f"Making {kind}/{folder.name}")
            errors.unlink(missing_ok=True)
            if failures := make(folder):
                _save(errors, "\n".join(failures))
        if errors.exists():
            self.failures |= dict.fromkeys(errors.read_text("utf-8").splitlines())
        return folder


def identities(slides: Iterable[Member]) -> list[list[Any]]:
    """All that a model could learn from these slides, short of their annotations."""
    return [[it.name, slide_fingerprint(it.path), it.has_tumour, it.patient] for it in slides]


def _save(path: Path, text: str) -> None:
    with written_whole(path) as partial:
        partial.write_text(text, "utf-8")
