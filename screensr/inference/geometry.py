"""How large the output is. Every job and every `Upscaler` decides it here."""

import logging
import math
from dataclasses import dataclass

from screensr.core.errors import ScreensrError
from screensr.core.frame import Size
from screensr.video.limits import check_size

DEFAULT_SCALE = 3
MAX_SCALE = 8
_UHD = Size(3840, 2160)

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
        large = Size(*self.size) if self.size else small.times(self.scale or _picture_scale(small))
        check_size(subject, large, "the result")
        return large


def _room(small: Size, limit: Size) -> float:
    """The factor at which `small` just fits in `limit`, either way up."""
    return min(max(limit) / max(small), min(limit) / min(small))


def _picture_scale(small: Size) -> float:
    """×3, or ×2, or as much as fits in 3840×2160; never below 1."""
    room = _room(small, _UHD)
    scale = max(1, min(DEFAULT_SCALE, math.floor(room)) if room >= 2 else room)
    if scale < DEFAULT_SCALE:
        log.warning(
            f"Enlarging {small} by {scale:.3g}, since {DEFAULT_SCALE} would exceed "
            f"{_UHD}; choose with --scale, or take a part with --crop."
        )
    return scale
