"""The built-in architectures: the colorectal paper's nine, and the starter model's."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torchvision
from torch import nn

from slidescout_contracts import ModelError

from .architectures import timm_network


def _googlenet(classes: int, patch_px: int, pretrained: bool) -> Any:
    _refuse_pickled_weights("googlenet", pretrained)
    # `transform_input` is not in the state dict. It is always on, as torchvision's weights need.
    return torchvision.models.GoogLeNet(classes, transform_input=True, init_weights=True)


def _alexnet(classes: int, patch_px: int, pretrained: bool) -> Any:
    _refuse_pickled_weights("alexnet", pretrained)
    return torchvision.models.AlexNet(classes)


def _vgg(name: str, classes: int, patch_px: int, pretrained: bool) -> Any:
    network = timm_network(name, classes, patch_px, pretrained)
    # With torchvision's pooling, the dense layers see the same thing at every patch size.
    network.features.append(nn.AdaptiveAvgPool2d(7))
    return network


def _resnet18_trimmed(classes: int, patch_px: int, pretrained: bool) -> Any:
    """Without its last stage, which holds three quarters of the weights and sees whole objects."""
    network = timm_network("resnet18.tv_in1k", classes, patch_px, pretrained)
    network.layer4 = nn.Identity()
    network.fc = nn.Linear(256, classes)
    return network


def _refuse_pickled_weights(name: str, pretrained: bool) -> None:
    if pretrained:
        raise ModelError(
            f"The ImageNet weights of '{name}' are published only as a pickle, which slidescout "
            "never opens. Give --weights a safetensors copy, or train --from-scratch."
        )


BUILDERS: dict[str, Callable[[int, int, bool], Any]] = {
    "alexnet": _alexnet,
    "densenet": partial(timm_network, "densenet161.tv_in1k"),
    "googlenet": _googlenet,
    "inception_v3": partial(timm_network, "inception_v3.tv_in1k"),
    "mobilenet": partial(timm_network, "mobilenetv2_100.ra_in1k"),
    "resnet18": partial(timm_network, "resnet18.tv_in1k"),
    "resnet18-trimmed": _resnet18_trimmed,
    "resnet50": partial(timm_network, "resnet50.a1_in1k"),
    "vgg16": partial(_vgg, "vgg16.tv_in1k"),
    "vgg19": partial(_vgg, "vgg19.tv_in1k"),
}
