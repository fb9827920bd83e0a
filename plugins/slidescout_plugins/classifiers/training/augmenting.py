"""Varies training patches as laboratories and scanners do.

Images are float `[N, 3, H, W]` in 0..1, varied a batch at a time on the network's device.
"""

import math

import numpy as np
import simplejpeg
import torch
from torch import Tensor
from torch.nn import functional

from slidescout_contracts import Patches

from .options import TrainingOptions

# Optical densities in R, G and B of haematoxylin and eosin, after Ruifrok and Johnston, and the
# direction that is neither.
STAINS = ((0.65, 0.70, 0.29), (0.07, 0.99, 0.11), (-0.33, -0.08, 0.94))


def augment(images: Tensor, blank: Tensor, crop_px: int, options: TrainingOptions) -> Tensor:
    """`blank` marks the images that may be replaced by glass."""
    images = reframe(images, crop_px, options.flips, options.zoom)
    if options.stain:
        images = relight(restain(images, options.stain), options.stain)
    replaced = blank & _chance(images, 0.5)
    images[replaced] = glass(images[replaced])
    refocused = _chance(images, options.blur)
    if refocused.any():
        images[refocused] = refocus(images[refocused])
    return images.clamp(0, 1)


def recompress(patches: Patches, share: float, random: np.random.Generator) -> Patches:
    patches = patches.copy()
    for index in np.flatnonzero(random.random(len(patches)) < share):
        quality = int(random.integers(25, 91))
        jpeg = simplejpeg.encode_jpeg(patches[index], quality, colorsubsampling="420")
        patches[index] = simplejpeg.decode_jpeg(jpeg)
    return patches


def reframe(images: Tensor, crop_px: int, flips: bool, zoom: float) -> Tensor:
    """Crop, mirror, turn and zoom in one step. Pixels that are not zoomed are copied exactly."""
    count, _, side, _ = images.shape
    zoomed = _chance(images, 0.5)[:, None]
    span = crop_px * (_spread(images, 1) * math.log1p(zoom) * zoomed).exp()
    corner = ((_spread(images, 2) + 1) / 2 * (side - span)).round()
    axes = torch.diag_embed((span / side).expand(count, 2))
    if flips:
        axes = axes * torch.where(_spread(images, 2, 1) < 0, -1, 1)
        axes = torch.where(_chance(images, 0.5)[:, None, None], axes.flip(2), axes)
    placing = torch.cat([axes, ((2 * corner + span) / side - 1)[..., None]], dim=2)
    grid = functional.affine_grid(placing, [count, 3, crop_px, crop_px], align_corners=False)
    return functional.grid_sample(images, grid, padding_mode="reflection", align_corners=False)


def restain(images: Tensor, strength: float) -> Tensor:
    """Unmix the stains, and mix them again in other amounts and slightly other hues."""
    stains = images.new_tensor(STAINS)
    hues = functional.normalize(stains + 0.16 * strength * _spread(images, 3, 3), dim=2)
    each, overall = 0.35 * _spread(images, 3, 1), 0.45 * _spread(images, 1, 1)
    amounts = (1 + strength * each) * (1 + strength * overall)
    remix = stains.inverse() @ (amounts * hues)
    density = -images.clamp(min=1 / 255).log()
    return (-remix.mT @ density.flatten(2)).exp().view(images.shape).clamp(max=1)


def relight(images: Tensor, strength: float) -> Tensor:
    """Change saturation, contrast, brightness and white balance."""
    grey = images.mean(dim=1, keepdim=True)
    images = torch.lerp(grey, images, (0.3 * strength * _spread(images, 1, 1, 1)).exp())
    level = grey.mean(dim=(2, 3), keepdim=True)
    images = torch.lerp(level, images, (0.2 * strength * _spread(images, 1, 1, 1)).exp())
    light = 0.22 * _spread(images, 1, 1, 1) + 0.04 * _spread(images, 3, 1, 1)
    return (images * (strength * light).exp()).clamp(0, 1)


def refocus(images: Tensor) -> Tensor:
    """A Gaussian blur of up to 2 px. One image in four is sharpened by as much instead."""
    count, _, side, _ = images.shape
    sigma = (1.15 + 0.85 * _spread(images, 1, 1))[..., None]
    place = torch.arange(side, device=images.device)
    spreading = (-((place[:, None] - place) ** 2) / (2 * sigma**2)).clamp(min=-20).softmax(dim=-1)
    blurred = spreading @ images @ spreading.mT
    sharpened = _chance(images, 0.25).view(count, 1, 1, 1)
    return torch.where(sharpened, 2 * images - blurred, blurred)


def glass(images: Tensor) -> Tensor:
    """Blank fields, from light grey to pure white, with a tint and up to a little sensor noise."""
    colour = 0.9 + 0.14 * _spread(images, 1, 1, 1) + 0.06 * _spread(images, 3, 1, 1)
    noise = 0.015 * _spread(images, 1, 1, 1).clamp(min=0)
    return colour + noise * torch.randn_like(images[:, :1])


def _spread(images: Tensor, *shape: int) -> Tensor:
    """Numbers in -1..1, of that shape for each image."""
    return torch.rand(len(images), *shape, device=images.device) * 2 - 1


def _chance(images: Tensor, share: float) -> Tensor:
    return torch.rand(len(images), device=images.device) < share
