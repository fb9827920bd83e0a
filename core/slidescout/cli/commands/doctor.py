from typing import Annotated

import typer


def command(
    model: Annotated[str, typer.Option(help="The model to try.")] = "crc-starter",
    need_gpu: Annotated[bool, typer.Option("--gpu", help="Count no GPU as a fault.")] = False,
) -> None:
    """Check the libraries, and run a model on the CPU and on the GPU."""

    from ...config.device import default_device
    from ..checkup import checkup

    faults = 0
    for finding in checkup(model, need_gpu or default_device() == "cuda"):
        typer.echo(f"{finding.state:<7} {finding.subject:<12} {finding.text}")
        faults += finding.state == "FAULT"
    raise typer.Exit(1 if faults else 0)
