"""A video or a picture, read by frame number."""

from collections import deque
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import Self

import numpy as np

from screensr.core.errors import ScreensrError
from screensr.core.files import is_image
from screensr.core.frame import Frame, Size
from screensr.video.clock import TICK
from screensr.video.convert import from_rgb
from screensr.video.index import FrameIndex, build_index
from screensr.video.reader import VideoReader
from screensr.video.writer import Track


class IndexedVideo:
    """Frames by number, counted from 0. A picture has one. Close it when done.

    Args:
        recent: How many frames before the one last read stay in memory, for stepping back.
        index: The file's index, if it has been built before.
        reader: The file, if it is already open.

    Attributes:
        origin: The frame time that becomes zero in an upscaled result.
    """

    def __init__(
        self,
        path: Path,
        recent: int = 0,
        index: FrameIndex | None = None,
        reader: VideoReader | None = None,
    ) -> None:
        self.path, self._recent = path, recent
        self.reader = reader = reader or (None if is_image(path) else VideoReader(path))
        self._following: Iterator[Frame] = iter(())
        if reader is None:
            first, zero = first_frame(path), np.zeros(1, np.int64)
            self.index = FrameIndex(zero, TICK, zero, False, first.duration, first.size)
            self.track, self.origin = Track(TICK), Fraction(0)
        else:
            try:
                self.index = index = index or build_index(reader)
                self._following = index.read(reader, 0)
                first = next(self._following)
            except BaseException:
                reader.close()
                raise
            self.track = Track.of(reader, index.output_time_base, index.rate)
            self.origin = reader.origin(index.time(0))
        self._decoded = deque([(0, first)], recent + 1)
        self.size: Size = first.size

    def __len__(self) -> int:
        return len(self.index)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self.reader:
            self.reader.close()

    def check_number(self, number: int) -> None:
        if not 0 <= number < len(self):
            raise ScreensrError(f"{self.path}: has no frame {number}; its last is {len(self) - 1}")

    def frames(self, stop: int | None = None) -> Iterator[Frame]:
        return map(self.frame, range(len(self))[:stop])

    def frame(self, number: int) -> Frame:
        self.check_number(number)
        frame = dict(self._decoded).get(number) or next(self.read(range(number, number + 1)), None)
        if frame is None:
            raise ScreensrError(f"{self.path}: frame {number} is damaged")
        return frame

    def read(self, numbers: range) -> Iterator[Frame]:
        """Consecutive frames, without any that are too damaged to decode.

        Decoding goes on from the last frame read, unless a key frame is nearer.
        """
        key, (number, frame) = self.index.key_before(numbers.start), self._decoded[-1]
        if self.reader and self.index.is_of_packets:
            self.reader.skip_before = int(self.index.ticks[max(0, numbers.start - self._recent)])
        if number == numbers.start:
            yield frame
        elif self.reader and not key - 1 <= number < numbers.start:
            first = max(key, numbers.start - self._recent)
            self._following, number = self.index.read(self.reader, first), -1
        while number < numbers.stop - 1 and (following := next(self._following, None)):
            number = self.index.number(following.time)
            self._decoded.append((number, following))
            if number in numbers:
                yield following


def first_frame(path: Path) -> Frame:
    """Without indexing the file."""
    if is_image(path):
        from screensr.video.images import read_image  # Videos start without Pillow.

        return from_rgb(read_image(path).flattened())
    with VideoReader(path, threads=1) as reader:
        return next(reader.frames())
