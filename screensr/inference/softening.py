"""Going back towards the plain enlargement where a blind network is guessing."""

import cv2
import numpy as np

from screensr.core.frame import Box, Pixels

_TRUSTED, _DISTRUSTED = 0.35, 0.75
"""The doubt up to which all of the network's change is kept, and at which none would be."""
_LEAST_KEPT = 0.15


def softened(tile: Pixels, luma: Pixels, doubt: Pixels) -> Pixels:
    """The `luma` made from a `tile`, given its doubt. A guess erases strokes that a reader could
    still make out in the blur, above all in Chinese and Japanese."""
    around = cv2.blur(cv2.dilate(doubt, np.ones((3, 3), np.uint8)), (5, 3)) / np.float32(255)
    share = np.clip((_DISTRUSTED - around) / (_DISTRUSTED - _TRUSTED), _LEAST_KEPT, 1)
    kept = cv2.resize(share, Box.of(luma).size)
    return np.asarray(cv2.blendLinear(luma, cv2.extractChannel(tile, 0), kept, 1 - kept), np.uint8)
