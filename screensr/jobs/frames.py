"""Turning a source's frames into those of one output stream."""

import itertools
import logging
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace

import cv2
import numpy as np

from screensr.core.frame import Frame, Size
from screensr.jobs.options import Options
from screensr.video.convert import letterbox, pad, resize, to_8bit, with_matrix
from screensr.video.siting import is_left_sited, resited
from screensr.video.spherical import Sphere

_TEN_BIT_WHITE = 1023

log = logging.getLogger(__name__)


class Enlarger:
    """Gives frames of `size`, made even, in the colours of the source's `first` frame.

    Frames of the size `shape` fill it, and those of another shape get bars.
    """

    def __init__(
        self,
        options: Options,
        first: Frame,
        shape: Size,
        size: Size,
        sphere: Sphere | None,
        threads: int | None = None,
    ) -> None:
        self.upscaler = options.upscaler(size, sphere, threads)
        self._color, self._shape, self._size = first.color, shape, size
        self._resites = size.width > first.size.width and is_left_sited(to_8bit(first))
        self._last_size: Size | None = None

    def __call__(self, frames: Iterable[Frame], live: bool = False) -> Iterator[Frame]:
        """`live` never waits for a later frame."""
        size, even = self._size, self._size.even()
        for small, run in itertools.groupby(frames, lambda frame: frame.size):
            if small != self._last_size:
                factor = min(size.width / small.width, size.height / small.height)
                self.upscaler.resize(size if small == self._shape else small.times(factor).even())
                self._last_size = small
                if factor < 1 and small != self._shape:
                    log.warning(
                        f"The picture grew to {small}, and is shrunk to fit {size}; "
                        "`size` chooses a larger result."
                    )
            for large in self._enlarged(run, live):
                yield pad(large, even) if large.size == size else letterbox(large, even)

    def _enlarged(self, frames: Iterable[Frame], live: bool) -> Iterator[Frame]:
        waiting: deque[tuple[Frame, Frame]] = deque()

        def prepared(frame: Frame) -> Frame:
            frame = with_matrix(frame, self._color)
            if self._resites:
                frame = resited(frame, self._size.width / frame.size.width)
            waiting.append((frame, to_8bit(frame)))
            return waiting[-1][1]

        inputs = map(prepared, frames)
        for large in map(self.upscaler.push, inputs) if live else self.upscaler.map(inputs):
            original, small = waiting.popleft()
            yield large if original.depth == 8 else _in_ten_bits(large, small, original)


def _in_ten_bits(large: Frame, small: Frame, original: Frame) -> Frame:
    """What the model changed in enlarging the 8-bit `small`, added to a plain enlargement of the
    10-bit `original`. Where it changed nothing, as in a gradient, all ten bits survive."""
    deep, plain = resize(original, large.size), resize(small, large.size)
    planes = (
        cv2.addWeighted(base, 1, cv2.subtract(new, old, dtype=cv2.CV_16S), 4, 0, dtype=cv2.CV_16U)
        for base, new, old in zip(deep.planes, large.planes, plain.planes, strict=True)
    )
    return replace(
        large.with_planes(np.minimum(p, _TEN_BIT_WHITE) for p in planes), unchanged=False
    )
