"""A model's doubt as a red tint, for the pages."""

import cv2
import numpy as np

from screensr.core.frame import Frame, Pixels, Size
from screensr.inference.doubt import Doubt

_RAMP = (50, 150)
_COLOUR = (255, 40, 40, 130)
_STROKES = (9, 5)
_LEAST_TEXTURE = 6


def doubt_tint(doubt: Doubt, small: Frame, large: Size) -> Pixels:
    """H×W×4 RGBA at `small`'s size: red where the model is unsure of text, and otherwise clear."""
    tint = np.full((*small.y.shape, 4), _COLOUR, np.uint8)
    tint[..., 3] = np.interp(doubt.map(small, large=large), _RAMP, (0, _COLOUR[3]))
    # The mixed derivative is zero along rules and grid lines, and large all over text.
    corners = np.abs(cv2.Sobel(small.y, cv2.CV_32F, 1, 1))
    tint[cv2.blur(corners, _STROKES) < _LEAST_TEXTURE, 3] = 0
    return tint
