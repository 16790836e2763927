"""Putting a transparent picture on a page against which its text can be read."""

import cv2
import numpy as np

from screensr.core.frame import Pixels

_WHITE, _BLACK, _GREY = 255, 0, 128
_ENOUGH_CONTRAST = 90


def page_level(rgb: Pixels, alpha: Pixels) -> int | None:
    """White, black or grey: the first that stands out from nearly all that borders on
    transparency. None if nothing does border on it."""
    solid = (alpha > alpha.max() // 2).view(np.uint8)
    outline = solid > cv2.erode(solid, np.ones((3, 3), np.uint8))
    if not outline.any():
        return None
    luma = rgb[outline] @ np.array([0.2126, 0.7152, 0.0722])
    contrast = {level: np.quantile(abs(luma - level), 0.05) for level in (_WHITE, _BLACK, _GREY)}
    return max(contrast, key=lambda level: min(contrast[level], _ENOUGH_CONTRAST))


def flatten(rgb: Pixels, alpha: Pixels, level: int | None) -> Pixels:
    """On a page of that grey level, or on white for None."""
    page = np.full(rgb.shape, _WHITE if level is None else level, np.uint8)
    weight = alpha.astype(np.float32) / 255
    return np.asarray(
        cv2.blendLinear(np.ascontiguousarray(rgb), page, weight, 1 - weight), np.uint8
    )


def unflatten(flat: Pixels, alpha: Pixels, level: int | None) -> Pixels:
    """The colours that `flatten` turns into `flat`."""
    page = np.float32(_WHITE if level is None else level)
    colours = page + (flat - page) * (255 / np.maximum(alpha, 1).astype(np.float32))[..., None]
    return np.asarray(colours.round().clip(0, 255), np.uint8)
