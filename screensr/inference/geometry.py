"""How large the output is. Every job and every `Upscaler` decides it here."""

import logging
import math
from dataclasses import dataclass

from screensr.core.errors import ScreensrError
from screensr.core.frame import Size
from screensr.video.limits import check_size

DEFAULT_SCALE = 3
MAX_SCALE = 8
_FULL_HD, _UHD = Size(1920, 1080), Size(3840, 2160)
_SAME_SHAPE = 0.005
"""Aspect ratios this near are one: 854×480 and 1360×768 stand for 16:9."""

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Geometry:
    """A factor from 1 to 8, an exact (width, height), or neither for the default size.

    >>> Geometry(scale=2).output_size(Size(640, 360))
    Size(width=1280, height=720)
    """

    scale: float | None = None
    size: tuple[int, int] | None = None

    def __post_init__(self) -> None:
        if self.scale is not None and self.size is not None:
            raise ScreensrError("give a scale or a size, not both")
        if self.scale is not None and not 1 <= self.scale <= MAX_SCALE:
            raise ScreensrError(f"scale {self.scale:g}: must be from 1 to {MAX_SCALE}")
        if self.size is not None and min(self.size) < 2:
            raise ScreensrError(f"size {Size(*self.size)}: must be at least 2x2")

    def output_size(self, small: Size, subject: object = "frame", picture: bool = False) -> Size:
        """For a video's frame, or a single `picture`. Errors name `subject`."""
        check_size(subject, small)
        if self.size:
            large = Size(*self.size)
        elif self.scale or picture:
            large = small.times(self.scale or _picture_scale(small))
        else:
            large = _video_size(small)
        check_size(subject, large, "the result")
        return large


def _room(small: Size, limit: Size) -> float:
    """The factor at which `small` just fits in `limit`, either way up."""
    return min(max(limit) / max(small), min(limit) / min(small))


def same_shape(first: Size, second: Size) -> bool:
    across, down = first.width * second.height, first.height * second.width
    return math.isclose(across, down, rel_tol=_SAME_SHAPE)


def fitted(small: Size, box: Size) -> Size:
    """The largest size of the shape of `small` inside `box`, with even sides where it is less."""
    if same_shape(small, box):
        return box
    factor = min(box.width / small.width, box.height / small.height)
    width, height = (max(2, 2 * round(side * factor / 2)) for side in small)
    return Size(min(width, box.width), min(height, box.height))


def _video_size(small: Size) -> Size:
    """Fitted to 1920×1080 either way up, by at most ×3; never smaller than it is."""
    room = _room(small, _FULL_HD)
    if not 1 < room < DEFAULT_SCALE:
        return small.times(1 if room <= 1 else DEFAULT_SCALE)
    return fitted(small, _FULL_HD if small.width >= small.height else Size(*_FULL_HD[::-1]))


def _picture_scale(small: Size) -> float:
    """×3, or ×2, or as much as fits in 3840×2160; never below 1."""
    room = _room(small, _UHD)
    scale = max(1, min(DEFAULT_SCALE, math.floor(room)) if room >= 2 else room)
    if scale < DEFAULT_SCALE:
        log.warning(
            f"Enlarging {small} by {scale:.3g}, since {DEFAULT_SCALE} would exceed "
            f"{_UHD}; choose with `scale`, or take a part with `crop`."
        )
    return scale
