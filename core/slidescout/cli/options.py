"""Options that several commands share."""

from typing import Annotated, Any

import typer

Assignments = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="KEY=VALUE", help="Change one setting, as in sampler.stride=0.5."
    ),
]
DeviceOption = Annotated[
    str | None, typer.Option("--device", metavar="auto|cpu|cuda", help="Where the model runs.")
]
MppOption = Annotated[
    float | None,
    typer.Option("--mpp", metavar="X", help="The slides' µm/px, in place of their metadata."),
]
OverwriteOption = Annotated[
    bool, typer.Option("--overwrite", help="Replace results that were made in another way.")
]
SeedOption = Annotated[
    int | None, typer.Option("--seed", metavar="N", help="Seeds every random choice.")
]
FitSeedOption = Annotated[
    int, typer.Option(min=0, max=2**32 - 1, metavar="N", help="Seeds every random choice.")
]
"""scikit-learn takes no larger seed."""


def given(**options: Any) -> dict[str, Any]:
    """The options that the user typed, as a layer of settings."""
    return {key: value for key, value in options.items() if value is not None}
