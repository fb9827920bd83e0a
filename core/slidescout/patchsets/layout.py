"""The three files of a stored patch set. Every later release must open this layout."""

from typing import Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, JsonValue

from slidescout_contracts import Mpp, Pixels

HEADER_FILE = "patch-set.json"
INDEX_FILE = "index.npy"
PIXELS_FILE = "pixels.bin"

MAX_PATCH_PX = 4096

type Encoding = Literal["jpeg", "raw"]

INDEX_ROW = np.dtype(
    [
        ("slide", "<u4"),
        ("label", "<u4"),
        ("x", "<i8"),
        ("y", "<i8"),
        ("offset", "<u8"),
        ("length", "<u4"),
        ("crc32", "<u4"),
    ]
)
"""A patch: its places in the header's lists, its level-0 corner, and its bytes in the pixels."""


class SlideRecord(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    name: str
    patient: str | None = None
    digest: str | None = None
    """Of the slide's content."""
    mpp: Mpp
    patch_side: Pixels


class Header(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    format: Literal[1]
    classes: list[str]
    patch_px: int = Field(gt=0, le=MAX_PATCH_PX)
    mpp: Mpp = Field(gt=0)
    encoding: Encoding
    slides: list[SlideRecord] = []
    provenance: dict[str, JsonValue] = {}
