"""Where 4:2:0 chroma samples lie: between two luma columns, or on the left one.

The tag cannot tell. H.264 decoders report "left" for every untagged stream, while much software
writes centred samples into one. The picture can: colour edges follow luma edges.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from screensr.core.frame import Frame

_BLOCK = 8
_LEFT_FROM = 0.45
_LEAST_EVIDENCE = 2000.0
"""Squared chroma levels that the two sitings would explain differently."""


def _steps(plane: NDArray[np.float32]) -> NDArray[np.float32]:
    """Horizontal differences, as (blocks down, rows, blocks across, columns)."""
    steps = np.diff(plane, axis=1)
    down, across = (side // _BLOCK for side in steps.shape)
    return steps[: down * _BLOCK, : across * _BLOCK].reshape(down, _BLOCK, across, _BLOCK)


def _leftness(frame: Frame) -> float:
    """About 1 for left-sited chroma, and 0 for centred chroma or too little colour to tell.

    In each block, chroma is fitted as a multiple of luma at the centre. What remains is compared
    with how luma differs between the left and the right column.
    """
    rows, columns = frame.size.height // 2, frame.size.width // 2
    if not frame.subsampled or min(rows, columns) <= _BLOCK:
        return 0.0
    luma = frame.y[: 2 * rows : 2].astype(np.float32) + frame.y[1 : 2 * rows : 2]
    luma = np.asarray(cv2.GaussianBlur(luma, (3, 1), 0), np.float32)
    left, right = (_steps(luma[:, first : 2 * columns : 2]) for first in (0, 1))
    centre, lean = (left + right) / 2, (left - right) / 2

    def dot(a: NDArray[np.float32], b: NDArray[np.float32]) -> NDArray[np.float32]:
        return np.asarray(np.einsum("aibj,aibj->ab", a, b))

    explained = evidence = 0.0
    for plane in (frame.u, frame.v):
        chroma = _steps(plane[:rows, :columns].astype(np.float32))
        gain = dot(chroma, centre) / (dot(centre, centre) + 1)
        explained += float((gain * (dot(chroma, lean) - gain * dot(centre, lean))).sum())
        evidence += float((gain**2 * dot(lean, lean)).sum())
    return explained / (evidence + _LEAST_EVIDENCE)


def is_left_sited(frame: Frame) -> bool:
    return _leftness(frame) > _LEFT_FROM


def resited(frame: Frame, factor: float) -> Frame:
    """Left-sited chroma, moved so that it is left-sited again after an enlargement by `factor`
    that takes it as centred."""
    if not frame.subsampled:
        return frame
    distances = abs(np.arange(-2, 3) - (1 - 1 / factor) / 4)
    near, far = np.polyval([1.5, -2.5, 0, 1], distances), np.polyval([-0.5, 2.5, -4, 2], distances)
    kernel = np.select([distances < 1, distances < 2], [near, far])[None]  # Catmull-Rom.
    u, v = (
        np.asarray(cv2.filter2D(plane, -1, kernel, borderType=cv2.BORDER_REPLICATE), plane.dtype)
        for plane in (frame.u, frame.v)
    )
    return frame.with_planes((frame.y, u, v))
