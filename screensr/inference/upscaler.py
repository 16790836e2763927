"""One frame in, that frame out."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import replace
from fractions import Fraction
from typing import overload

import av
import numpy as np

from screensr.core.choices import Device
from screensr.core.errors import ScreensrError
from screensr.core.frame import Box, Correction, Frame, Pixels, Size
from screensr.core.machine import cores
from screensr.correction.settings import TextCorrection
from screensr.inference.budget import Budget
from screensr.inference.canvas import Pending
from screensr.inference.geometry import Geometry, fitted, same_shape
from screensr.inference.session import Settings
from screensr.inference.spec import ModelLike, resolve
from screensr.video.convert import (
    crop,
    from_av,
    from_rgb,
    letterbox,
    resize,
    to_av,
    to_rgb,
    wrapped,
)

FRAME_BUDGET = 0.028
_WRAP_MARGIN = 16
_FRAMES_AHEAD, _PIXELS_AHEAD = 16, 6 * 1920 * 1080


def correction_for(model: ModelLike, wanted: bool | TextCorrection) -> TextCorrection | None:
    if isinstance(wanted, TextCorrection):
        return wanted
    return TextCorrection() if wanted or resolve(model).corrects_text else None


def _redrawer(
    settings: TextCorrection, device: Device, threads: int | None
) -> Callable[[Frame, Frame], Frame]:
    from screensr.correction.redrawing import Redrawer

    return Redrawer(settings.open(device, threads))


class Upscaler:
    """Enlarges the frames of one stream, in order. It remembers the last picture, and computes
    only what changed. Use one for each stream, from one thread at a time.

    Args:
        model: A name from `screensr models`, a .onnx or .safetensors file, or a model of your own:
            a `torch.nn.Module`, a class or function that makes one, or "package.module:name".
        scale: From 1 to 8. By default frames are fitted to 1920×1080 by at most ×3, and larger
            ones keep their size.
        size: The exact (width, height) of every result, in place of a scale. The first frame
            fills it, and later frames of another shape get bars.
        wrap: The left and right edges are neighbours, as in equirectangular 360° video.
        device: "auto" takes a CUDA device if PyTorch has one that works.
        realtime: True, or a frame's budget in seconds, to spread a large change over the
            following frames. Areas that still wait show the current frame through Lanczos.
        threads: How many cores to use; by default all.
        correct_text: True, or settings, to mend misread words with a language model and draw them
            back. Needs the [llm] extra.
        subsample: False gives each `Frame` back as 4:4:4, not 4:2:0.

    Attributes:
        spec: The model, resolved.
        corrections: The redrawn words of the last result, with boxes in its pixels.
    """

    def __init__(
        self,
        model: ModelLike = "fast",
        *,
        scale: float | None = None,
        size: tuple[int, int] | None = None,
        wrap: bool = False,
        device: Device = "auto",
        realtime: bool | float = False,
        threads: int | None = None,
        correct_text: bool | TextCorrection = False,
        subsample: bool = True,
    ) -> None:
        self._geometry, self.spec = Geometry(scale, size), resolve(model)
        correction = correction_for(self.spec, correct_text)
        if correction and realtime:
            raise ScreensrError("text correction cannot hold a frame budget; leave out `realtime`")
        self._wrap, self._subsample = wrap and not self.spec.is_custom, subsample
        self._budget = Budget(FRAME_BUDGET if realtime is True else realtime) if realtime else None
        pool = ThreadPoolExecutor(threads or cores(), "screensr")
        self._session = self.spec.session(Settings(device, pool, self._budget))
        self._redraw = _redrawer(correction, device, threads) if correction else None
        self._first: Size | None = None
        self._last: Frame | None = None
        self._rgb: Pixels | None = None
        self.corrections: tuple[Correction, ...] = ()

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
        with self._budget.frame() if self._budget else nullcontext():
            if isinstance(frame, Frame):
                return self._submit(frame, self._subsample)()
            if isinstance(frame, av.VideoFrame):
                return self._push_video_frame(frame)
            return self._push_rgb(frame)

    def map(self, frames: Iterable[Frame]) -> Iterator[Frame]:
        """What `push` gives for each frame, but working on several at once to fill the cores."""
        waiting: deque[Pending] = deque()
        for frame in frames:
            if self._budget:
                yield self.push(frame)
                continue
            waiting.append(self._submit(frame, self._subsample))
            width, height = self._geometry.output_size(frame.size)
            while len(waiting) > max(1, min(_FRAMES_AHEAD, _PIXELS_AHEAD // (width * height))):
                yield waiting.popleft()()
        while waiting:
            yield waiting.popleft()()

    def resize(self, size: tuple[int, int]) -> None:
        """Give the results this exact (width, height) from the next frame on."""
        self._geometry, self._first = Geometry(size=size), None

    def reset(self) -> None:
        """Forget the frames so far, as at the start of a stream. The model stays loaded."""
        self._session.reset()

    def _push_video_frame(self, frame: av.VideoFrame) -> av.VideoFrame:
        small = replace(from_av(frame), time=Fraction(frame.time or 0))
        picture = to_av(self._submit(small, subsample=True)())
        picture.pts, picture.duration = frame.pts, frame.duration
        if frame.time_base:
            picture.time_base = frame.time_base
        return picture

    def _push_rgb(self, frame: Pixels) -> Pixels:
        is_rgb = isinstance(frame, np.ndarray) and frame.shape[2:] == (3,) and frame.size > 0
        if not is_rgb or frame.dtype != np.uint8:
            raise ScreensrError("a frame is an av.VideoFrame or a uint8 (height, width, 3) array")
        small = from_rgb(frame)
        # From ×2 on, 4:2:0 has as many chroma samples as the input.
        subsample = self._geometry.output_size(small.size).width >= 2 * small.size.width
        large = self._submit(small, subsample or self._budget is not None)()
        if self._rgb is None:
            self._rgb = to_rgb(large)
        return self._rgb.copy()

    def _submit(self, frame: Frame, subsample: bool) -> Pending:
        size = inner = self._geometry.output_size(frame.size)
        self._first = self._first or frame.size
        if self._geometry.size and not same_shape(frame.size, self._first):
            inner = fitted(frame.size, size)
        small, wanted = frame, inner
        if self._wrap:
            small = wrapped(frame, _WRAP_MARGIN)
            wanted = small.size.times(math.ceil(inner.width / frame.size.width))
        pending = self._session.submit(small, wanted, subsample)
        view = frame.box.moved(_WRAP_MARGIN * self._wrap, 0)
        return lambda: self._finish(small, pending(), view, inner, size, subsample)

    def _finish(
        self, small: Frame, large: Frame, view: Box, inner: Size, size: Size, subsample: bool
    ) -> Frame:
        """Redraw words, and bring the part that shows `view` of `small` to `inner`, with bars
        around it up to `size`."""
        if self._redraw:
            large = self._redraw(small, large)
        if large.unchanged and self._last and self._last.size == size:
            return replace(large.with_planes(self._last.planes), corrections=self.corrections)
        view = view.stretched(small.size, large.size)
        corrections = tuple(
            c._replace(box=box.moved(-view.left, 0).stretched(view.size, inner))
            for c in large.corrections
            if (box := c.box & view).area
        )
        large = resize(crop(large, view), inner, subsample=subsample)
        large = replace(large, corrections=corrections, unchanged=False)
        if inner != size:
            large = crop(letterbox(large, size.even()), Box.at(0, 0, size))
        self._last, self._rgb, self.corrections = large, None, large.corrections
        return large
