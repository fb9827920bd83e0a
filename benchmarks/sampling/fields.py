"""Random fields, from which shapes, textures and errors are cut."""

import numpy as np
from numpy.typing import NDArray
from scipy import fft, ndimage

from slidescout_contracts import Mask

Field = NDArray[np.float64]


def noise(shape: tuple[int, ...], sigma: float, rng: np.random.Generator) -> Field:
    """Standard normal noise, smoothed over `sigma` tiles."""
    spectrum = ndimage.fourier_gaussian(fft.rfft2(rng.normal(size=shape)), sigma, n=shape[1])
    field = fft.irfft2(spectrum, shape)
    return (field - field.mean()) / field.std()


def highest(field: Field, share: float, within: Mask) -> Mask:
    """That share of `within` where `field` is highest."""
    if not within.any():
        return within
    return within & (field > np.quantile(field[within], 1 - share))


def blob(
    within: Mask, centre: NDArray[np.number], tiles: float, ragged: float, rng: np.random.Generator
) -> Mask:
    """An oval of about that many tiles, with lobes and bays as deep as `ragged` radii."""
    radius = np.sqrt(tiles / np.pi)
    rows, columns = np.indices(within.shape) - np.reshape(centre, (2, 1, 1))
    turned = (rows + 1j * columns) * np.exp(1j * rng.uniform(0, np.pi))
    stretch = rng.uniform(1, 1.4)
    distance = np.hypot(turned.real * stretch, turned.imag / stretch) / radius
    lobes = noise(within.shape, radius / 4, rng) + 0.25 * noise(within.shape, radius / 12, rng)
    parts, _ = ndimage.label(highest(ragged * lobes - distance, tiles / within.sum(), within))
    return parts == np.bincount(parts[parts > 0]).argmax()
