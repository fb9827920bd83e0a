"""ROI Dice and stroma fraction on synthetic slides, paved with held-out Kather 2016 tiles."""

from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

from tests.support.known_truth import against_truth

from .slides import DATA


def main(model: str = "crc-starter") -> None:
    print("| µm/px | paving | ROI Dice | true stroma fraction | ROI | hotspot |")
    print("|---|---|---|---|---|---|")
    for mpp, shift, stroma in product((0.5, 0.25), (0, 0.5), (0.3, 0.6)):
        with TemporaryDirectory() as folder:
            found = against_truth(
                Path(folder), DATA / "kather2016", mpp, stroma, shift, model=model
            )
        print(
            f"| {mpp} | {'offset by half a tile' if shift else 'on the grid'} | {found.dice:.3f} "
            f"| {found.true_stroma_fraction:.3f} | {found.roi_stroma_fraction:.3f} "
            f"| {found.hotspot_stroma_fraction:.3f} |"
        )


if __name__ == "__main__":
    typer.run(main)
