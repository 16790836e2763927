"""Finding the same moment and area in two versions of a recording."""

from fractions import Fraction

import cv2
import numpy as np

from screensr.core.errors import ScreensrError
from screensr.core.frame import Box, Frame
from screensr.jobs.provenance import read_provenance
from screensr.video.clock import TICK
from screensr.video.convert import crop
from screensr.video.indexed import IndexedVideo

_SHAPE_TOLERANCE = 0.03
_THUMBNAIL_WIDTH = 160
_CLEAR_DIFFERENCE = 24
_DIFFERENT_SHARE = 0.01


class Pairing:
    """A result of `upscale` says where in its source it begins, and what was cropped.

    Other videos are matched by frame number if equally long, and else by time from their starts.

    Attributes:
        numbers: The frames of the first video that the second one has too.
        sizes: Of the two pictures, after cropping.
    """

    def __init__(self, first: IndexedVideo, second: IndexedVideo) -> None:
        self.videos = first, second
        self.provenances = made = [read_provenance(video.path) for video in self.videos]
        self.areas = [Box.at(0, 0, video.size) for video in self.videos]
        for own, other in ((0, 1), (1, 0)):
            if not made[own] and (result := made[other]) and result.crop:
                self.areas[own] = Box(*result.crop) & self.areas[own]
        self.sizes = one, two = [area.size for area in self.areas]
        if not all(area.area for area in self.areas) or not (
            abs(one.width * two.height / (one.height * two.width) - 1) <= _SHAPE_TOLERANCE
        ):
            raise ScreensrError(
                f"{second.path}: is {second.size}, another shape than {first.path} at {first.size}"
            )
        if made[0] and made[1] and made[0].crop != made[1].crop:
            raise ScreensrError(f"{second.path}: is cropped differently from {first.path}")

        self._shift = second.index.time(0) - first.index.time(0)
        if any(made):
            origins = [Fraction(result.origin if result else 0) for result in made]
            self._shift = origins[0] - origins[1]
        self._by_number = len(first) == len(second) and not (all(made) and self._shift)
        self.numbers = range(len(first)) if self._by_number else self._shared_frames()
        if not self.numbers:
            raise ScreensrError(f"{second.path}: has no moment in common with {first.path}")

    def _shared_frames(self) -> range:
        first, second = (video.index for video in self.videos)
        begins, ends = (second.time(number) - self._shift for number in (0, -1))
        start = max(0, first.count_before(begins + TICK) - 1)
        if begins > first.time(-1) + 1 / first.rate:
            return range(0)
        return range(start, first.count_before(ends + TICK))

    def frames(self, number: int) -> tuple[Frame, Frame]:
        """This frame of the first video, and the one on show in the second at that moment."""
        first, second = self.videos
        frame, match = first.frame(number), number
        if number not in self.numbers:
            side = "begins after" if number < self.numbers.start else "ends before"
            raise ScreensrError(f"{second.path}: {side} frame {number} of {first.path}")
        if not self._by_number:
            match = max(0, second.index.count_before(frame.time + self._shift + TICK) - 1)
        return crop(frame, self.areas[0]), crop(second.frame(match), self.areas[1])


def look_alike(first: Frame, second: Frame) -> bool:
    """Whether they agree once blurred beyond what a codec or a model changes."""
    width = min(_THUMBNAIL_WIDTH, max(1, min(first.size.width, second.size.width) // 4))
    size = first.size.times(width / first.size.width)
    one, two = (cv2.resize(f.y, size, interpolation=cv2.INTER_AREA) for f in (first, second))
    return bool(np.mean(cv2.absdiff(one, two) > _CLEAR_DIFFERENCE) <= _DIFFERENT_SHARE)
