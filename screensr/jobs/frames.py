"""Turning a source's frames into those of one output stream."""

import itertools
from collections.abc import Iterable, Iterator

from screensr.core.frame import Frame, Size
from screensr.jobs.options import Options
from screensr.video.convert import letterbox, pad, with_matrix
from screensr.video.spherical import Sphere


class Enlarger:
    """Gives frames of `size`, made even, in the colours of `like`.

    Frames of another shape than `like` get bars.
    """

    def __init__(
        self,
        options: Options,
        like: Frame,
        size: Size,
        sphere: Sphere | None,
        threads: int | None = None,
    ) -> None:
        self._upscaler = options.upscaler(size, sphere, threads)
        self._like, self._size = like, size

    def __call__(self, frames: Iterable[Frame], live: bool = False) -> Iterator[Frame]:
        """`live` never waits for a later frame."""
        upscaler, size, even = self._upscaler, self._size, self._size.even()
        for small, run in itertools.groupby(frames, lambda frame: frame.size):
            factor = min(size.width / small.width, size.height / small.height)
            upscaler.resize(size if small == self._like.size else small.times(factor).even())
            matched = (with_matrix(frame, self._like.color) for frame in run)
            for large in map(upscaler.push, matched) if live else upscaler.map(matched):
                yield pad(large, even) if large.size == size else letterbox(large, even)
