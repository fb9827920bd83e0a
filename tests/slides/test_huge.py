"""Synthetic slides of repeated tiles, far larger than memory."""

import subprocess
import sys

import numpy as np
import pytest

from slidescout.slides.writing import STEP, TILE, encode_tile, level_sizes, write_tiles
from tests.support.painted import COLOURS
from tests.support.runs import result

MEASURED = """
import resource, sys
from slidescout.cli.app import main
try:
    main(sys.argv[1:])
finally:
    print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""


def huge_slide(path, sizes, mpp):
    """Tumour with a band of stroma, in a frame of glass. No tile is left out."""
    colours = [(243,) * 3, COLOURS["tumor"], COLOURS["stroma"]]
    encoded = [encode_tile(np.full((TILE, TILE, 3), each, np.uint8), 80) for each in colours]
    tiles = []
    for level, (width, height) in enumerate(sizes):
        y, x = (np.mgrid[0:height:TILE, 0:width:TILE] + TILE / 2) * STEP**level
        across, down = np.abs(x / sizes[0][0] - 0.5), np.abs(y / sizes[0][1] - 0.5)
        kinds = ((across < 0.4) & (down < 0.4)) * (1 + (down < 0.1))
        tiles.append([encoded[kind] for kind in kinds.flat])
    return write_tiles(path, sizes, tiles, mpp)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="other systems count memory differently")
@pytest.mark.parametrize("sizes", [level_sizes(200_000, 100_000), [(50_000, 50_000)]])
def test_a_huge_slide_runs_in_under_a_gigabyte(painted, tmp_path, sizes):
    path = huge_slide(tmp_path / "huge.tif", sizes, 0.25)
    call = ["run", path, "--model", painted.model, "--out", tmp_path / "out", "--workers", "0"]
    output = subprocess.check_output([sys.executable, "-c", MEASURED, *call, "--device", "cpu"])
    path.unlink()
    record = result(tmp_path / "out" / "huge")
    assert int(output.split()[-1]) * 1024 < 1e9
    assert (record["status"], record["unreadable_patches"]) == ("ok", 0)
