"""Every command, from start to exit, on a small slide, a usual one and one ten times as large.

The slides are synthetic, with patches of 32 px, and the model goes by colour. So the times are
all that is spent beside reading and classifying.
"""

import shlex
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import typer

from tests.support.annotations import write_asap
from tests.support.formats import jpeg_2000_rgb, write_svs
from tests.support.painted import MPP, PATCH_PX, paint, painted_model, painted_pixels
from tests.support.scenes import disc, tumour_in

from .peers.processes import measure

TILES_A_SIDE = (32, 182, 575)
RUN = "run slide.tiff --model model"
COMMANDS = {
    "`--help`": "--help",
    "`plugins`": "plugins",
    "`info`": "info slide.tiff",
    "`run`": f"{RUN} --out scout",
    "`run`, with no pyramid": "run flat.svs --model model --out flat",
    "`run`, JPEG 2000": "run j2k.svs --model model --out j2k",
    "`run --config colorectal-paper`": f"{RUN} --out paper --config colorectal-paper "
    "--set classifier=onnx",
    "`run --config lymph-node`": f"{RUN} --out node --config lymph-node",
    "`run --sampler grid`": f"{RUN} --out grid --sampler grid",
    "the same again": f"{RUN} --out grid --sampler grid",
    "the same, with an aggregator changed": f"{RUN} --out grid --sampler grid "
    "--set aggregators.tsr.box_um=2000",
    "`export`": "export grid",
    "`evaluate`, colorectal": "evaluate grid --annotations outlines",
    "`evaluate`, lymph node": "evaluate node --annotations outlines",
    "`extract`, a tenth of the tiles": "extract slide.tiff --annotations outlines --out patches "
    f"--patch-px {PATCH_PX} --patch-mpp {MPP} --set sampler.patches={{tenth}}",
    "`train` on those, one epoch": "train patches --arch test_resnet --epochs 1 --out trained",
}
PYTHON = {
    "`open_slide`": "slidescout.open_slide('slide.tiff').read_patches([[0, 0]], 32, 2)",
    "`load_model`": "slidescout.load_model('crc-starter')",
    "`analyse`": "slidescout.analyse('slide.tiff', model='model')",
}


def main() -> None:
    columns = [seconds_for(side) for side in TILES_A_SIDE]
    print("| tiles |", " | ".join(f"{side**2:,}" for side in TILES_A_SIDE), "|")
    print("|---" * (1 + len(columns)) + "|")
    for name in columns[0]:
        print(f"| {name} |", " | ".join(f"{column[name]:.1f} s" for column in columns), "|")


def seconds_for(side: int) -> dict[str, float]:
    calls = {
        name: ["-m", "slidescout", *shlex.split(command.format(tenth=side**2 // 10))]
        for name, command in COMMANDS.items()
    } | {name: ["-c", f"import slidescout; {code}"] for name, code in PYTHON.items()}
    with TemporaryDirectory() as folder, chdir(folder):
        write_inputs(side)
        return {it: measure([sys.executable, *call], Path("log"))[0] for it, call in calls.items()}


def write_inputs(side: int) -> None:
    layout = tumour_in(disc((side, side), (side / 2, side / 2), side / 3), 0.3)
    painted_model(Path("model"))
    paint(Path("slide.tiff"), layout)
    pixels = painted_pixels(layout)
    write_svs("flat.svs", pixels, MPP)
    write_svs("j2k.svs", pixels, MPP, levels=4, encode=jpeg_2000_rgb, compression=33005)
    around = np.exp(np.linspace(0, 2j * np.pi, 4 * side, endpoint=False)) / 3 + 0.5 + 0.5j
    ring = np.stack([around.real, around.imag], axis=1) * side * PATCH_PX
    write_asap(Path("outlines/slide.xml"), ("_0", ring.tolist()))


if __name__ == "__main__":
    typer.run(main)
