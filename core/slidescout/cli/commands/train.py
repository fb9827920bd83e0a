"""`slidescout train`."""

from pathlib import Path
from typing import Annotated, Literal

import typer


def command(
    data: Annotated[
        list[Path], typer.Argument(help="Patch sets from `extract`, or folders of class folders.")
    ],
    out: Annotated[Path, typer.Option(help="The model folder to write.")],
    arch: Annotated[
        str | None, typer.Option(help="An architecture from `plugins`, or any timm name.")
    ] = None,
    epochs: Annotated[int | None, typer.Option(help="Passes over the training patches.")] = None,
    mpp: Annotated[
        float | None, typer.Option(help="The images' µm/px. Class folders need it.")
    ] = None,
    pretrained: Annotated[
        bool | None,
        typer.Option(
            "--pretrained/--from-scratch",
            help="Whether to download ImageNet weights to start from.",
        ),
    ] = None,
    weights: Annotated[Path | None, typer.Option(help="A safetensors file to start from.")] = None,
    recipe: Annotated[
        str | None,
        typer.Option(help="A YAML file, or colorectal-paper, crc-starter or lymph-node."),
    ] = None,
    overrides: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Any other setting.")
    ] = None,
    device: Annotated[Literal["auto", "cpu", "cuda"] | None, typer.Option()] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32)] = 0,
) -> None:
    """Train a patch classifier, and write it as a model folder.

    If training is killed, repeat the command to resume it.
    """
    from ...config.device import default_device
    from ...training.running import train
    from ...training.settings import gather_settings
    from ..hints import how_to_run

    flags = {"arch": arch, "epochs": epochs, "pretrained": pretrained, "weights": weights}
    settings = gather_settings(recipe, flags, overrides or [])
    device = device or default_device()
    train(data, out, settings, mpp=mpp, device=device, seed=seed, tell=typer.echo)
    typer.echo(how_to_run(out))
