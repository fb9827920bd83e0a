"""What an extraction wrote, and what it left out."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from slidescout_contracts import Mask, Runtime, SlideError


@dataclass
class Report:
    runtime: Runtime | None = None
    """How the model ran, if there was one."""
    patches: Counter[str] = field(default_factory=Counter)
    """By class."""
    slides: Counter[str] = field(default_factory=Counter)
    """How many slides each class comes from."""
    unreadable_patches: int = 0
    notes: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """For each thing that the user should know, the slides that it concerns."""
    failures: list[str] = field(default_factory=list)
    """The errors of the slides that were left out."""

    def count(self, labels: NDArray[np.str_], stored: Mask) -> None:
        """Add one slide's patches."""
        counts = Counter(labels[stored].tolist())
        self.patches.update(counts)
        self.slides.update(counts.keys())
        self.unreadable_patches += int((~stored).sum())

    @contextmanager
    def surviving(self, slide: Path) -> Iterator[None]:
        """One slide that cannot be read does not cost the work done on the others."""
        try:
            yield
        except SlideError as error:
            self.failures.append(str(error) if slide.name in str(error) else f"{slide}: {error}")

    def note_lines(self) -> list[str]:
        return [
            f"{note}: {', '.join(names[:3])}{f' and {len(names) - 3} more' if names[3:] else ''}."
            for note, names in self.notes.items()
        ]
