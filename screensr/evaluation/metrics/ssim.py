"""SSIM of luma (Wang et al., 2004: an 11×11 Gaussian window), plain and weighted for the sphere."""

import cv2
import numpy as np

from screensr.errors import ScreensrError
from screensr.frame import Frame
from screensr.sphere import sphere_weights

_RADIUS = 5
_C1, _C2 = (0.01 * 255) ** 2, (0.03 * 255) ** 2
_BAND = 96
"""Rows worked on at a time, so that the intermediate planes stay in the cache."""


def _blur(plane: np.ndarray) -> np.ndarray:
    return np.asarray(cv2.GaussianBlur(plane, (2 * _RADIUS + 1,) * 2, 1.5))[
        _RADIUS:-_RADIUS, _RADIUS:-_RADIUS
    ]


def _row_means(reference: Frame, distorted: Frame) -> np.ndarray:
    """For the rows and columns on which the whole window fits."""
    if min(reference.size) <= 2 * _RADIUS:
        raise ScreensrError(f"a picture of {reference.size} is too small for SSIM")
    rows = []
    for top in range(0, reference.size.height - 2 * _RADIUS, _BAND):
        # Centred on zero, so that single precision is enough for the variances.
        a, b = (
            f.y[top : top + _BAND + 2 * _RADIUS] - np.float32(128) for f in (reference, distorted)
        )
        mean_a, mean_b = _blur(a), _blur(b)
        covariance = _blur(a * b) - mean_a * mean_b
        variances = _blur(a * a + b * b) - mean_a * mean_a - mean_b * mean_b
        mean_a, mean_b = mean_a + 128, mean_b + 128
        light = (2 * mean_a * mean_b + _C1) / (mean_a * mean_a + mean_b * mean_b + _C1)
        rows.append((light * (2 * covariance + _C2) / (variances + _C2)).mean(1, np.float64))
    return np.concatenate(rows)


def ssim(reference: Frame, distorted: Frame) -> float:
    return float(_row_means(reference, distorted).mean())


def ws_ssim(reference: Frame, distorted: Frame) -> float:
    weights = sphere_weights(reference.size.height)[_RADIUS:-_RADIUS]
    return float(np.average(_row_means(reference, distorted), weights=weights))
