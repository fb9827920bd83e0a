"""`slidescout import-model`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..options import given

if TYPE_CHECKING:
    from slidescout_contracts import ModelCard


def command(
    source: Annotated[
        str,
        typer.Argument(
            help="An ONNX or safetensors file; a timm, WSInfer or model folder; or hf:owner/repo."
        ),
    ],
    out: Annotated[Path, typer.Option(help="The model folder to write.")],
    classes: Annotated[
        str | None, typer.Option(metavar="A,B,...", help="The classes, in the model's order.")
    ] = None,
    mpp: Annotated[float | None, typer.Option(help="The µm/px that the network sees.")] = None,
    patch_px: Annotated[int | None, typer.Option(help="The side of a patch.")] = None,
    arch: Annotated[str | None, typer.Option(help="The architecture of the weights.")] = None,
    mean: Annotated[
        str | None, typer.Option(metavar="R,G,B", help="Subtracted from pixels scaled to 0..1.")
    ] = None,
    std: Annotated[str | None, typer.Option(metavar="R,G,B", help="Then divided by.")] = None,
    role: Annotated[
        list[str] | None,
        typer.Option(metavar="ROLE=A,B", help="The classes that play a role, such as tumour."),
    ] = None,
    calibrate: Annotated[
        Path | None,
        typer.Option(metavar="DATA", help="Labelled patches: adds checked int8 and fp16 graphs."),
    ] = None,
    calibrate_mpp: Annotated[
        float | None, typer.Option(help="The µm/px of DATA, if its images show more than a patch.")
    ] = None,
    importer: Annotated[str | None, typer.Option(help="By default, chosen by the source.")] = None,
    assignments: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Any other setting.")
    ] = None,
) -> None:
    """Make a model folder from someone else's model."""
    from slidescout_contracts import ConfigError, Mpp

    from ...config.layers import merge, parse_assignments
    from ...importing import import_model
    from ...patchsets.opening import open_patch_set
    from ..hints import how_to_run

    if calibrate_mpp is not None and not (calibrate and 0 < calibrate_mpp < float("inf")):
        raise ConfigError("--calibrate-mpp goes with --calibrate, and is a scale such as 0.5.")
    flags = given(
        classes=_items(classes),
        mpp=mpp,
        patch_px=patch_px,
        arch=arch,
        mean=_items(mean),
        std=_items(std),
        roles=_roles(role) if role else None,
    )
    settings = merge(flags, *parse_assignments(assignments or []))
    scale = Mpp(calibrate_mpp) if calibrate_mpp else None
    data = open_patch_set(calibrate, scale) if calibrate else None
    for line in _summary(import_model(source, out, settings, importer, data)):
        typer.echo(line)
    typer.echo(how_to_run(out))


def _items(text: str | None) -> list[str] | None:
    return None if text is None else [item.strip() for item in text.split(",")]


def _roles(assignments: list[str]) -> dict[str, list[str]]:
    roles: dict[str, list[str]] = {}
    for assignment in assignments:
        role, equals, names = assignment.partition("=")
        if not equals:
            raise typer.BadParameter("write it as tumour=CLASS,CLASS.", param_hint="--role")
        roles.setdefault(role.strip(), []).extend(_items(names) or [])
    return roles


def _summary(card: ModelCard) -> Iterator[str]:
    yield f"{len(card.classes)} classes, from patches of {card.patch_px} px at {card.mpp:g} µm/px."
    roles = "; ".join(f"{role} = {', '.join(names)}" for role, names in card.roles.items())
    yield f"Roles: {roles or 'none. Most analyses need --role tumour=CLASS'}."
    for precision, check in card.checks.items():
        verdict = "trusted" if card.trusts(precision) else "not trusted, so auto will not use it"
        verdict += "; it is slower than fp32, which auto prefers" if check.slower else ""
        recalls = "".join(
            f", {role} recall {100 * check.recall_change[role]:+.1f}"
            if role in check.recall_change
            else f", no {role} patches"
            for role in card.roles
        )
        yield (
            f"{precision}: same class as fp32 on {check.agreement:.1%} of {check.patches:,} "
            f"patches, accuracy {100 * check.accuracy_change:+.1f} points{recalls}: {verdict}."
        )
    yield from card.limits
