"""Sheets of imitation H&E tissue at 0.5 µm/px, which join up at their edges."""

import numpy as np
from numpy.typing import NDArray
from scipy import fft, ndimage
from scipy.spatial import KDTree

SHEET = 512

# The optical density of each stain in red, green and blue (Ruifrok and Johnston).
HAEMATOXYLIN = np.array([0.65, 0.70, 0.29], np.float32)
EOSIN = np.array([0.07, 0.99, 0.11], np.float32)
GLASS = 244

Sheet = NDArray[np.uint8]
Amount = NDArray[np.floating]


def tumour(rng: np.random.Generator) -> Sheet:
    """Crowded, large and uneven nuclei in dark cytoplasm."""
    nuclei = _wavy(_nuclei(rng, count=500, radius=13, stretch=1.8), rng)
    nuclei = ndimage.gaussian_filter(nuclei, 1, mode="wrap")
    chromatin = 0.4 + 0.16 * _noise(rng, 1.3) + 0.1 * _noise(rng, 7) + 0.6 * (1 - nuclei)
    cytoplasm = 0.45 + 0.07 * _noise(rng, 2) + 0.08 * _noise(rng, 20)
    return _stain(cytoplasm + nuclei * chromatin, 0.35 + 0.05 * _noise(rng, 2))


def stroma(rng: np.random.Generator) -> Sheet:
    """Wavy fibres, with a few spindle nuclei."""
    fibres = _wavy(_noise(rng, (1.2, 12)) + 0.6 * _noise(rng, (4, 25)), rng)
    nuclei = _wavy(_nuclei(rng, count=70, radius=5, stretch=2.2), rng)
    eosin = (0.48 + 0.16 * fibres + 0.04 * _noise(rng, 1)).clip(0.03)
    return _stain(0.42 * eosin + nuclei * (0.9 + 0.2 * _noise(rng, 1.3)), eosin)


def fat(rng: np.random.Generator) -> Sheet:
    """Empty cells with thin walls."""
    distances, _ = KDTree(rng.uniform(0, SHEET, (22, 2)), boxsize=SHEET).query(_pixels(), k=2)
    walls = (3 + 0.6 * _noise(rng, 6) - np.diff(distances).reshape(SHEET, SHEET) / 2).clip(0, 1)
    walls *= 1 + 0.25 * _noise(rng, 1)
    return _stain(0.02 + 0.25 * walls, 0.04 + 0.55 * walls)


def glass() -> Sheet:
    return np.full((SHEET, SHEET, 3), GLASS, np.uint8)


def _nuclei(rng: np.random.Generator, count: int, radius: float, stretch: float) -> Amount:
    squeeze = np.array([stretch, 1 / stretch]) ** 0.5
    tree = KDTree(rng.uniform(0, SHEET, (count, 2)) * squeeze, boxsize=SHEET * squeeze)
    distance, nearest = tree.query(_pixels() * squeeze)
    radii = radius * rng.uniform(0.7, 1.25, count)
    return (radii[nearest] - distance).clip(0, 1).reshape(SHEET, SHEET)


def _noise(rng: np.random.Generator, grain: float | tuple[float, float]) -> Amount:
    spectrum = fft.rfft2(rng.standard_normal((SHEET, SHEET)))
    field = fft.irfft2(ndimage.fourier_gaussian(spectrum, grain, n=SHEET))
    return field / field.std()


def _wavy(amount: Amount, rng: np.random.Generator) -> Amount:
    rows, columns = np.indices(amount.shape)
    return amount[(rows + 9 * _noise(rng, 30)).round().astype(int) % SHEET, columns]


def _pixels() -> NDArray[np.intp]:
    return np.indices((SHEET, SHEET)).reshape(2, -1).T


def _stain(haematoxylin: Amount, eosin: Amount) -> Sheet:
    density = haematoxylin[..., None] * HAEMATOXYLIN + eosin[..., None] * EOSIN
    return (GLASS * np.exp(-density.clip(0))).astype(np.uint8)
