"""Lanczos enlargement by a whole factor, as a convolution's weights. Needs no torch."""

import numpy as np
from numpy.typing import NDArray

LOBES = 3


def lanczos_kernel(scale: int) -> NDArray[np.float32]:
    """(scale², 1, 7, 7), for a plane padded by `LOBES`; a pixel shuffle completes it."""
    offsets = (np.arange(scale) + 0.5) / scale - 0.5
    distances = np.arange(-LOBES, LOBES + 1) - offsets[:, None]
    taps = np.sinc(distances) * np.sinc(distances / LOBES) * (np.abs(distances) < LOBES)
    taps /= taps.sum(1, keepdims=True)
    kernel = np.einsum("ay,bx->abyx", taps, taps)
    return np.asarray(kernel.reshape(scale**2, 1, *kernel.shape[2:]), np.float32)
