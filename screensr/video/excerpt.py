"""The part of a recording that a crop, a start and an end select."""

import math
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import Self

from screensr.core.errors import ScreensrError
from screensr.core.frame import Box, Frame
from screensr.video import convert
from screensr.video.clock import TICK
from screensr.video.indexed import IndexedVideo
from screensr.video.passthrough import Span


def check_times(start: float | None, end: float | None) -> None:
    if not all(0 <= time < math.inf for time in (start or 0, end or 0)):
        raise ScreensrError("the start and the end must be times of 0 seconds or more")
    if end is not None and end <= (start or 0):
        raise ScreensrError("the end must come after the start")


def cropped(frame: Frame, crop: tuple[int, int, int, int] | None, subject: object) -> Frame:
    """The (left, top, right, bottom) of a frame of `subject`, or all of it for None."""
    if crop is None:
        return frame
    box = Box(*crop)
    if not box.area or not frame.box.holds(box):
        edges = ",".join(map(str, box))
        raise ScreensrError(f"{subject}: the crop {edges} is not inside its {frame.size} picture")
    return convert.crop(frame, box)


class Excerpt:
    """Cropped frames, with the times that they have in an upscaled result. Close it when done.

    Args:
        source: A video or a picture, as a path or already open.
        crop: The (left, top, right, bottom) to keep, in the upright source's pixels.
        start: The second to begin at. It becomes time zero.
        end: The second to stop at.

    Attributes:
        numbers: The source's frames that are kept.
        size: That of the largest frames, cropped.
        first: The source's first frame, cropped.
        offset: The time in the whole recording at which the excerpt begins.
    """

    def __init__(
        self,
        source: Path | IndexedVideo,
        crop: tuple[int, int, int, int] | None = None,
        start: float | None = None,
        end: float | None = None,
    ) -> None:
        check_times(start, end)
        self.video = video = source if isinstance(source, IndexedVideo) else IndexedVideo(source)
        self._crop, index = crop, video.index
        try:
            self.first = cropped(video.frame(0), crop, video.path)
            self.span = self._span(start, end)
        except BaseException:
            video.close()
            raise
        self.size = self.first.size if crop else index.largest
        self.offset = self.span.origin - video.origin
        # The frame that is on show at the start may have begun long before it.
        first = max(0, index.count_before(self.span.origin + TICK) - 1)
        stop = len(index) if self.span.end is None else index.count_before(self.span.end)
        self.numbers = range(first, max(first + 1, stop))

    def _span(self, start: float | None, end: float | None) -> Span:
        video, reader = self.video, self.video.reader
        if reader is None:
            return Span(horizon=self.first.duration)
        zero, unit = max(reader.start_time, Fraction(0)), video.track.time_base

        def moment(seconds: float) -> Fraction:
            return round((zero + Fraction(seconds)) / unit) * unit

        horizon = video.index.time(len(video))
        ending = max(horizon, reader.end_time or 0)
        if start and moment(start) >= ending:
            length = float(ending - reader.start_time)
            raise ScreensrError(
                f"{video.path}: it ends at {length:.2f} s, before the start that was given"
            )
        return Span(moment(start) if start else video.origin, moment(end) if end else None, horizon)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.video.close()

    def time(self, number: int) -> Fraction:
        """When a frame appears in the result. The number after the last gives the end."""
        time, span = self.video.index.time(number), self.span
        return max(min(time, span.end or time) - span.origin, Fraction(0))

    @property
    def duration(self) -> Fraction:
        return self.time(self.numbers.stop)

    def frame(self, number: int) -> Frame:
        return self._select(self.video.frame(number))

    def read(self, numbers: range) -> Iterator[Frame]:
        """Consecutive frames, without any that are too damaged to decode."""
        return map(self._select, self.video.read(numbers))

    def _select(self, frame: Frame) -> Frame:
        number = self.video.index.number(frame.time)
        time, frame = self.time(number), cropped(frame, self._crop, self.video.path)
        return replace(frame, time=time, duration=self.time(number + 1) - time or frame.duration)
