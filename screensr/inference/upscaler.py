"""One frame in, that frame out."""

import logging
import math
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import overload

import av
import numpy as np

from screensr.core.choices import Device
from screensr.core.errors import ScreensrError
from screensr.core.frame import Box, Correction, Frame, Pixels, Size
from screensr.core.machine import cores
from screensr.correction.settings import TextCorrection
from screensr.inference.canvas import Canvas, Pending
from screensr.inference.catalog import CHAIN, KERNELS, Model
from screensr.video.convert import crop, from_av, from_rgb, resize, to_av, to_rgb, wrapped
from screensr.video.limits import check_size

DEFAULT_SCALE = 3
MAX_SCALE = 8
FRAME_BUDGET = 0.028
_LARGEST_DEFAULT = Size(3840, 2160)
_WRAP_MARGIN = 16
_PIXELS_AHEAD = 8 * 640 * 360

log = logging.getLogger(__name__)


def default_scale(size: Size) -> float:
    """×3, or ×2, or as much as fits in 3840×2160; never below 1."""
    room = min(limit / side for limit, side in zip(_LARGEST_DEFAULT, size, strict=True))
    scale = max(1, min(DEFAULT_SCALE, math.floor(room)) if room >= 2 else room)
    if scale < DEFAULT_SCALE:
        log.warning(
            f"Enlarging {size} by {scale:.3g}, since {DEFAULT_SCALE} would exceed "
            f"{_LARGEST_DEFAULT}; choose with --scale, or take a part with --crop."
        )
    return scale


def check_geometry(scale: float | None, size: tuple[int, int] | None) -> None:
    if scale is not None and size is not None:
        raise ScreensrError("give a scale or a size, not both")
    if scale is not None and not 1 <= scale <= MAX_SCALE:
        raise ScreensrError(f"scale {scale:g}: must be from 1 to {MAX_SCALE}")
    if size is not None and min(size) < 2:
        raise ScreensrError(f"size {Size(*size)}: must be at least 2x2")


def correction_for(model: str, wanted: bool | TextCorrection) -> TextCorrection | None:
    if isinstance(wanted, TextCorrection):
        return wanted
    return TextCorrection() if wanted or model == CHAIN else None


def _redrawer(
    settings: TextCorrection, device: Device, threads: int | None
) -> Callable[[Frame, Frame], Frame]:
    from screensr.correction.redrawing import Redrawer

    return Redrawer(settings.open(device, threads))


class Upscaler:
    """Enlarges the frames of one stream, in order. It remembers the last picture, and computes
    only what changed. Use one for each stream, from one thread at a time.

    Args:
        model: A name from `screensr models`, or a .onnx or .safetensors file.
        scale: From 1 to 8. By default 3, or less if the result would exceed 3840×2160.
        size: The exact (width, height) of every result, in place of a scale.
        wrap: The left and right edges are neighbours, as in equirectangular 360° video.
        device: "auto" takes a CUDA device if PyTorch has one.
        realtime: True, or a frame's budget in seconds, to spread a large change over the
            following frames. Areas that still wait show the current frame through Lanczos.
        threads: How many cores to use; by default all.
        correct_text: True, or settings, to mend misread words with a language model and draw them
            back. Needs the [llm] extra.

    Attributes:
        corrections: The redrawn words of the last result, with boxes in its pixels.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] = "fast",
        *,
        scale: float | None = None,
        size: tuple[int, int] | None = None,
        wrap: bool = False,
        device: Device = "auto",
        realtime: bool | float = False,
        threads: int | None = None,
        correct_text: bool | TextCorrection = False,
    ) -> None:
        check_geometry(scale, size)
        name = os.fspath(model)
        correction = correction_for(name, correct_text)
        if correction and realtime:
            raise ScreensrError("text correction cannot hold a frame budget; leave out --realtime")
        self._kernel = KERNELS.get(name, "lanczos")
        self._model = None if name in KERNELS else Model(name, device)
        self._scale, self._size, self._wrap = scale, size and Size(*size), wrap
        self._budget = FRAME_BUDGET if realtime is True else float(realtime) or None
        self._threads = ThreadPoolExecutor(threads or cores(), "screensr")
        self._canvas: Canvas | None = None
        self._sizes: tuple[Size, Size] | None = None
        self._resized: tuple[Frame, Frame] | None = None
        self._rgb: tuple[Frame, Pixels] | None = None
        self._redraw = _redrawer(correction, device, threads) if correction else None
        self.corrections: tuple[Correction, ...] = ()
        if self._model and self._budget:  # Loading it would cost the first frame its budget.
            self._model.card(self._model.scale_for(scale or DEFAULT_SCALE))

    @overload
    def push(self, frame: av.VideoFrame) -> av.VideoFrame: ...
    @overload
    def push(self, frame: Pixels) -> Pixels: ...
    @overload
    def push(self, frame: Frame) -> Frame: ...

    def push(self, frame: av.VideoFrame | Pixels | Frame) -> av.VideoFrame | Pixels | Frame:
        """Enlarge the stream's next frame, which may be of a new size.

        A uint8 RGB array of shape (height, width, 3) gives a new array. An `av.VideoFrame` of any
        pixel format gives a yuv420p one with the same time and colours.
        """
        if isinstance(frame, Frame):
            return self._submit(frame)()
        if isinstance(frame, av.VideoFrame):
            picture = to_av(self.push(from_av(frame)))
            picture.pts, picture.duration = frame.pts, frame.duration
            if frame.time_base:
                picture.time_base = frame.time_base
            return picture
        is_rgb = isinstance(frame, np.ndarray) and frame.shape[2:] == (3,) and frame.size > 0
        if not is_rgb or frame.dtype != np.uint8:
            raise ScreensrError("a frame is an av.VideoFrame or a uint8 (height, width, 3) array")
        large = self.push(from_rgb(frame))
        if self._rgb is None or self._rgb[0].y is not large.y:
            self._rgb = large, to_rgb(large)
        return self._rgb[1].copy()

    def map(self, frames: Iterable[Frame]) -> Iterator[Frame]:
        """What `push` gives for each frame, but working on several at once to fill the cores."""
        waiting: deque[Pending] = deque()
        for frame in frames:
            waiting.append(self._submit(frame))
            while len(waiting) > (0 if self._budget else max(1, _PIXELS_AHEAD // frame.box.area)):
                yield waiting.popleft()()
        while waiting:
            yield waiting.popleft()()

    def resize(self, size: tuple[int, int]) -> None:
        """Give the results this exact (width, height) from the next frame on."""
        check_geometry(None, size)
        self._size, self._sizes, self._canvas, self._resized = Size(*size), None, None, None

    def _output_size(self, size: Size) -> Size:
        if self._sizes is None or self._sizes[0] != size:
            check_size("frame", size)
            large = self._size or size.times(self._scale or default_scale(size))
            check_size("frame", large, "the result")
            self._sizes = size, large
        return self._sizes[1]

    def _submit(self, frame: Frame) -> Pending:
        size = self._output_size(frame.size)
        if self._model is None and not self._wrap and not self._redraw:
            return self._threads.submit(resize, frame, size, self._kernel).result
        factor = max(size.width / frame.size.width, size.height / frame.size.height)
        scale = self._model.scale_for(factor) if self._model else math.ceil(factor)
        margin = _WRAP_MARGIN if self._wrap else 0
        small = wrapped(frame, margin) if margin else frame
        if self._model is None:
            pending: Pending = self._threads.submit(
                resize, small, small.size.times(scale), self._kernel
            ).result
        else:
            if self._canvas is None or self._canvas.size != small.size:
                self._canvas = self._model.canvas(small.size, scale, self._threads, self._budget)
            pending = self._canvas.submit(small)
        view = frame.box.moved(margin, 0).scaled(scale)
        if redraw := self._redraw:
            return lambda: self._fit(redraw(small, pending()), view, size)
        return lambda: self._fit(pending(), view, size)

    def _fit(self, large: Frame, view: Box, size: Size) -> Frame:
        """Reach a size between the network's own scales, once for each distinct picture."""
        if self._resized is None or self._resized[0].y is not large.y:
            self._resized = large, resize(crop(large, view), size)
        self.corrections = tuple(
            c._replace(box=box.moved(-view.left, 0).stretched(view.size, size))
            for c in large.corrections
            if (box := c.box & view).area
        )
        return replace(large.with_planes(self._resized[1].planes), corrections=self.corrections)
