"""A video or a screenshot, read by frame number."""

from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import Self

import numpy as np

from screensr.core.errors import ScreensrError
from screensr.core.files import is_image
from screensr.core.frame import Frame, Size
from screensr.video.clock import TICK
from screensr.video.convert import from_rgb
from screensr.video.images import read_image
from screensr.video.index import FrameIndex, build_index
from screensr.video.reader import VideoReader
from screensr.video.writer import Track


class IndexedVideo:
    """Close it when done. `recent` is how many frames before the one last read stay at hand, for
    stepping back."""

    def __init__(self, path: Path, recent: int = 0, index: FrameIndex | None = None) -> None:
        self.path, self._recent = path, recent
        self._reader: VideoReader | None = None
        self._following: Iterator[Frame] = iter(())
        if is_image(path):
            first, zero = first_frame(path), np.zeros(1, np.int64)
            self.index = FrameIndex(zero, TICK, zero, damaged=False)
        else:
            self.index = index or build_index(path)
            self._reader = VideoReader(path)
            self._following = self.index.read(self._reader, 0, len(self.index))
            first = next(self._following)
        self._decoded = deque([(0, first)], recent + 1)
        self.size: Size = first.size
        self.track = Track(self.index.time_base, self.index.rate)
        if reader := self._reader:
            self.track = self.track._replace(pixel_aspect=reader.pixel_aspect, sphere=reader.sphere)

    def __len__(self) -> int:
        return len(self.index)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._reader:
            self._reader.container.close()

    def check_number(self, number: int) -> None:
        if not 0 <= number < len(self):
            raise ScreensrError(f"{self.path}: has no frame {number}; its last is {len(self) - 1}")

    def frames(self, stop: int | None = None) -> Iterator[Frame]:
        return map(self.frame, range(len(self))[:stop])

    def frame(self, number: int) -> Frame:
        """Decodes on from the last frame read, unless a key frame is nearer."""
        self.check_number(number)
        if frame := dict(self._decoded).get(number):
            return frame
        assert self._reader
        key, position = self.index.key_before(number), self._decoded[-1][0]
        if not key - 1 <= position < number:
            first = max(key, number - self._recent)
            self._following, position = self.index.read(self._reader, first, len(self)), -1
        while position < number and (frame := next(self._following, None)):
            position = self.index.number(frame.time)
            self._decoded.append((position, frame))
        if position != number:
            raise ScreensrError(f"{self.path}: frame {number} is damaged")
        return self._decoded[-1][1]


def first_frame(path: Path) -> Frame:
    """Without indexing the file."""
    if is_image(path):
        return from_rgb(read_image(path).on_white())
    with VideoReader(path, threads=1) as reader:
        return next(reader.frames())
