"""Settings of the built-in tissue methods."""

from pydantic import Field

from slidescout_contracts import Options


class ColourOptions(Options):
    """Keeps what is stained, even palely, and the fat within it. Drops pen and black borders."""

    min_area_mm2: float = Field(0.005, ge=0)
    """Smaller specks, lying apart from other tissue, are dust."""
    max_hole_mm2: float = Field(0.5, ge=0)
    """Clear spaces up to this size, such as fat and lumens, belong to the tissue around them."""
    drop_pen: bool = True
    """Leave out pen marks. Turn off for stains other than H&E, which can look like ink."""


class BrightnessOptions(Options):
    """The lymph-node paper's rule: whatever is bright is background."""

    threshold: float = Field(230, ge=0, le=255)
    """A pixel whose mean of red, green and blue is above this is background."""
