"""What passes between a cohort's run and whoever works on its slides."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal, Protocol, Self

from pydantic import BaseModel

from slidescout_contracts import Figure

from ..config.run import RunConfig
from ..engine.entry import Entry
from ..engine.progress import Watcher
from ..engine.record import Provenance, Record

STALL_SECONDS = 600.0


class Job(BaseModel):
    """What all slides of a run have in common."""

    config: RunConfig
    out: Path
    overwrite: bool = False
    directory: Path
    """Where relative paths start."""
    slides: int
    """The most that there may be to do."""


class Ready(BaseModel):
    """A worker has loaded the model."""

    provenance: Provenance
    notes: list[str]


class Outcome(BaseModel):
    """How one slide ended. `ResultsFolder.slide(name).latest()` has all the rest."""

    name: str
    status: Literal["ok", "no_tissue", "failed"]
    error: str | None = None
    patches: int = 0
    figures: list[Figure] = []
    skipped: bool = False
    reused_patches: int = 0
    spoils_worker: bool = False
    """Whether the failure may have left the process, or its GPU, unfit for the next slide."""

    @classmethod
    def of(cls, record: Record, **more: object) -> Self:
        shown = record.model_dump(include={"status", "error", "patches", "figures"})
        return cls.model_validate({"name": record.slide.name, **shown, **more})


class Crew(Protocol):
    """Works on slides: in this process, in others, or on a cluster."""

    def start(self, job: Job) -> Ready:
        """Check the config and load the model, in one worker."""

    def run(self, entries: Sequence[Entry], watch: Watcher) -> Iterator[Outcome]:
        """One outcome for each slide, as each ends."""

    def close(self) -> None:
        """Stop at once."""


def titles(entries: Sequence[Entry]) -> list[str]:
    return [f"{number}/{len(entries)} {it.path.name}" for number, it in enumerate(entries, 1)]
