"""torch is optional."""

from importlib.util import find_spec

from slidescout_contracts import ConfigError


def require_torch(task: str) -> None:
    if not all(map(find_spec, ["torch", "torchvision", "timm", "safetensors", "onnxscript"])):
        raise ConfigError(
            f'{task} needs torch and timm. In the checkout, run: pip install ".[train]"'
        )
