"""The device to use where the user names none."""

import os
from typing import cast, get_args

from slidescout_contracts import ConfigError, Device

VARIABLE = "SLIDESCOUT_DEVICE"


def default_device() -> Device:
    """The GPU images set the variable, so that a container without its GPU stops."""
    device = os.environ.get(VARIABLE) or "auto"
    if device not in get_args(Device.__value__):
        raise ConfigError(f"{VARIABLE} is '{device}'. Set it to auto, cpu or cuda.")
    return cast(Device, device)
