"""Holds a graph's declared input and output against its card."""

from pathlib import Path
from typing import Any

from slidescout_contracts import ModelCard, ModelError

from .sessions import Session

_CONVERT = "Convert it with `slidescout import-model`."


def check_signature(session: Session, card: ModelCard, graph: Path) -> None:
    inputs, output = session.get_inputs(), session.get_outputs()[0]
    if len(inputs) != 1:
        raise ModelError(f"{graph}: has {len(inputs)} inputs. Export it with the patches alone.")
    shape = inputs[0].shape
    if inputs[0].type != "tensor(uint8)" or len(shape) != 4 or not fits(shape[3], 3):
        raise ModelError(
            f"{graph}: takes {inputs[0].type} {shape}, not uint8 [N, H, W, 3]. {_CONVERT}"
        )
    if not all(fits(side, card.patch_px) for side in shape[1:3]):
        raise ModelError(
            f"{graph}: takes patches of {shape[1]} x {shape[2]} px, but the card's patch_px is "
            f"{card.patch_px}. Correct the card."
        )
    if output.type != "tensor(float)" or len(output.shape) not in (0, 2):
        raise ModelError(
            f"{graph}: gives {output.type} {output.shape}, not float32 [N, C]. {_CONVERT}"
        )
    if output.shape and not fits(output.shape[1], len(card.classes)):
        raise ModelError(
            f"{graph}: gives {output.shape[1]} classes, but the card lists {len(card.classes)}. "
            "Correct the card."
        )


def fixed_batch_size(session: Session) -> int | None:
    size = session.get_inputs()[0].shape[0]
    return size if isinstance(size, int) and size > 0 else None


def fits(declared: Any, size: int) -> bool:
    """Whether a dimension is that size, or is free to be."""
    return not isinstance(declared, int) or declared == size
