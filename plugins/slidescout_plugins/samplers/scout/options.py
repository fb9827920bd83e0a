"""The scout's settings."""

from pydantic import Field

from slidescout_contracts import Microns, Options


class ScoutOptions(Options):
    """A sparse survey, then the tumour's edge, an even sample for the ratio, and the hotspot."""

    budget: int | None = Field(None, ge=100)
    """The most patches on a slide, the aggregators' included, even if no tumour is found."""
    spacing_um: Microns = Field(Microns(1100), ge=10)
    """The survey's patches lie at most this far apart on average, as far as a budget allows."""
    margin: float = Field(0.05, ge=0.001, le=0.5)
    """Half the width of the 95% interval that is wanted for the ROI's stroma fraction."""
    hotspot_um: Microns = Field(Microns(3000), ge=100, le=50_000)
    """The side of the box whose best place is sought. Keep it equal to `box_um` of `tsr`."""
