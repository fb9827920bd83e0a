import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import gaussian_filter

from slidescout_contracts import ModelCard
from slidescout_plugins.classifiers.export.comparing import compare
from slidescout_plugins.classifiers.export.rounding import STEPS, Rounder


def convolve(images, weights, groups):
    windows = sliding_window_view(images, (3, 3), axis=(2, 3))
    pairs = zip(np.split(windows, groups, axis=1), np.split(weights, groups), strict=True)
    return np.concatenate([np.einsum("ncyxij,ocij->nyxo", *pair) for pair in pairs], axis=3)


@pytest.mark.parametrize(("channels", "groups"), [(4, 1), (8, 2), (8, 8), (96, 1)])
def test_compensated_rounding_halves_the_error_of_plain_rounding(channels, groups):
    random = np.random.default_rng(0)
    noise = random.normal(0, 1, (100, channels, 8, 8))
    images = (1 + gaussian_filter(noise, (0, 1, 2, 2))).astype("f4")
    weights = random.normal(0, 1, (8, channels // groups, 3, 3)).astype("f4")
    rounder = Rounder(weights, groups, (1, 1), (0, 0, 0, 0))
    rounder.observe(images[:80])
    rounded, bias = rounder.round()

    step = np.abs(weights).max(axis=(1, 2, 3), keepdims=True) / STEPS
    np.testing.assert_allclose(rounded / step, np.rint(rounded / step), atol=1e-3)
    np.testing.assert_allclose(np.abs(rounded / step).max(axis=(1, 2, 3)), STEPS, atol=1e-3)
    plain = convolve(images[80:], np.rint(weights / step) * step - weights, groups)
    ours = convolve(images[80:], rounded - weights, groups) + bias
    assert np.sqrt(np.mean(ours**2)) < 0.5 * plain.std(axis=(0, 1, 2)).max()


def test_two_products_cannot_overflow_sixteen_bits():
    assert np.iinfo(np.int16).max >= 2 * 255 * STEPS


def test_a_vanishing_rare_class_fails_the_check_despite_high_agreement():
    card = ModelCard(format=1, classes=["a", "b"], patch_px=8, mpp=1, roles={"tumour": ["b"]})
    truth = np.array([0] * 199 + [1])
    check = compare(card, truth, truth, np.zeros(200, int))
    assert (check.agreement, check.recall_change) == (0.995, {"tumour": -1.0})
    assert check.accuracy_change == pytest.approx(-0.005)
    assert not card.model_copy(update={"checks": {"int8": check}}).trusts("int8")
