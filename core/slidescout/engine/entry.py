"""One slide to analyse, with all that was said of it."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict

from slidescout_contracts import Mpp

from ..slides.names import slide_name


class Entry(BaseModel):
    model_config = ConfigDict(frozen=True)

    path: Path
    alias: str | None = None
    """Its name, where that of its file will not do."""
    patient: str | None = None
    label: str | None = None
    mpp: Mpp | None = None
    annotation: Path | None = None
    mask: Path | None = None

    @property
    def stem(self) -> str:
        """What its annotation file and its mask are called."""
        return self.alias or slide_name(self.path)

    @property
    def name(self) -> str:
        """The name of its results folder, which keeps clear of the files that lie beside it."""
        name = self.stem
        like_ours = name.startswith(".") or name.lower().endswith((".csv", ".html"))
        return f"{name}_" if like_ours else name
