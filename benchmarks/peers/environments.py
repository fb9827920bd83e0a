"""A virtual environment for each peer, filled from PyPI once."""

import subprocess
from pathlib import Path

REQUIREMENTS = {
    "wsinfer": [
        "wsinfer==0.6.1",
        "zarr<3",
        "tifffile<2025.5",
        "tiffslide<3",
        "torch==2.12.1",  # As TIAToolbox has. WSInfer runs TorchScript, which torch has deprecated.
        "openslide-python",
        "openslide-bin",
        "safetensors",
    ],
    "tiatoolbox": ["tiatoolbox==2.1.3", "safetensors"],
}


def environment(peer: str, base_python: Path, folder: Path) -> Path:
    """The environment's interpreter. `base_python` is used only if it has to be made."""
    python, stamp = folder / "bin" / "python", folder / "requirements.txt"
    wanted = "\n".join(REQUIREMENTS[peer])
    if not (stamp.exists() and stamp.read_text() == wanted):
        if not python.exists():
            subprocess.run([base_python, "-m", "venv", folder], check=True)
        install = [python, "-m", "pip", "install", "--quiet", "--no-compile", *REQUIREMENTS[peer]]
        if subprocess.run(install).returncode:
            raise SystemExit(f"{peer} did not install. Delete {folder} and try --{peer}-python.")
        stamp.write_text(wanted)
    return python
