"""The geometry of equirectangular video."""

import numpy as np


def sphere_weights(rows: int) -> np.ndarray:
    """The share of the sphere that each row covers, relative to one on the equator."""
    return np.asarray(np.cos((np.arange(rows) + 0.5 - rows / 2) * np.pi / rows))
