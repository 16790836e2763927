"""Decoded pictures as a player shows them: cropped, turned and opaque."""

import struct

import av
import numpy as np
from av.sidedata.sidedata import Type

from screensr.core.frame import Box, Frame
from screensr.video.convert import crop, from_av, to_rgba
from screensr.video.transparency import flatten, page_level


class Upright:
    """Converts one stream's pictures to Frames, as its `first` picture and its container say.

    Args:
        cropping: The container's clean aperture, as FFmpeg's side data holds it.
        depth: 8 or 10.
    """

    def __init__(self, first: av.VideoFrame, cropping: bytes | None, depth: int) -> None:
        self.swaps_axes, self._down, self._across = _display_turn(first)
        self._margins = struct.unpack_from("<4I", cropping) if cropping else None
        self._depth = depth
        self._page: int | None = None

    def __call__(self, picture: av.VideoFrame) -> Frame:
        frame = from_av(self._opaque(picture), self._depth)
        if self._margins:
            top, bottom, left, right = self._margins
            shown = Box(left, top, picture.width - right, picture.height - bottom)
            frame = crop(frame, shown) if shown.area else frame
        if (self.swaps_axes, self._down, self._across) == (False, 1, 1):
            return frame
        return frame.with_planes(
            np.ascontiguousarray((p.T if self.swaps_axes else p)[:: self._down, :: self._across])
            for p in frame.planes
        )

    def _opaque(self, picture: av.VideoFrame) -> av.VideoFrame:
        layout = picture.format
        if not layout.has_palette and not any(part.is_alpha for part in layout.components):
            return picture
        rgba = to_rgba(picture)
        rgb, alpha = rgba[..., :3], np.ascontiguousarray(rgba[..., 3])
        if alpha.min() == 255 or not alpha.any():  # Screen recorders leave it at zero.
            return picture
        if self._page is None:
            self._page = page_level(rgb, alpha)
        return av.VideoFrame.from_ndarray(flatten(rgb, alpha, self._page), "rgb24")


def _display_turn(picture: av.VideoFrame) -> tuple[bool, int, int]:
    """Whether the display matrix swaps the axes, and the direction of each afterwards."""
    matrix = picture.side_data.get(Type.DISPLAYMATRIX)
    if matrix is None:
        return False, 1, 1
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    swap = abs(b) > abs(a)
    down, across = (b, c) if swap else (d, a)
    return swap, -1 if down < 0 else 1, -1 if across < 0 else 1
