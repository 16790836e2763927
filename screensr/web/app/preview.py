"""One moment of a recording, before and after, as a job would write it."""

import threading
from fractions import Fraction
from pathlib import Path

from screensr.core.files import is_image
from screensr.core.frame import Box, Frame, Pixels, Size
from screensr.inference.doubt import Doubt, open_doubt
from screensr.inference.geometry import same_shape
from screensr.inference.upscaler import Upscaler
from screensr.video.clock import TICK
from screensr.video.convert import letterbox, resize, to_rgb
from screensr.video.excerpt import cropped
from screensr.video.indexed import IndexedVideo
from screensr.web.app.settings import Settings
from screensr.web.doubt import doubt_tint

_RECENT_FRAMES = 8


class Preview:
    """Safe to use from several threads. Times are seconds of the whole recording."""

    def __init__(self, path: Path) -> None:
        self.path, self.is_still = path, is_image(path)
        self._video = video = IndexedVideo(path, _RECENT_FRAMES)
        self.index, self.size, self._origin = video.index, video.index.largest, video.origin
        self._decoding, self._restoring = threading.Lock(), threading.Lock()
        self._upscalers: dict[str, Upscaler] = {}
        self._doubts: dict[str, Doubt | None] = {}
        self._view: object = None

    def close(self) -> None:
        with self._decoding:
            self._video.close()

    def time(self, number: int) -> float:
        return float(self.index.time(number) - self._origin)

    @property
    def duration(self) -> float:
        return self.time(-1) + float(1 / self.index.rate)

    def number_at(self, seconds: float) -> int:
        """Of the frame that is on show then."""
        return max(0, self.index.count_before(Fraction(seconds) + self._origin + TICK) - 1)

    def output_size(self, settings: Settings) -> Size:
        small = Box(*settings.crop).size if settings.crop else self.size
        return settings.options().geometry.output_size(small, self.path, self.is_still)

    def before(self, number: int, settings: Settings) -> Pixels:
        """H×W×3 RGB at the result's size, enlarged with Lanczos."""
        return to_rgb(resize(*self._frame(number, settings), subsample=False))

    def after(self, number: int, settings: Settings) -> Pixels:
        """The same, restored. Only what differs from the last moment shown is computed."""
        frame, size = self._frame(number, settings)
        with self._restoring:
            if self._view != (view := (settings.crop, size)):
                self._view = view
                self._upscalers.clear()
            if (model := settings.model) not in self._upscalers:
                self._upscalers[model] = Upscaler(model, size=size, subsample=not self.is_still)
            return to_rgb(self._upscalers[model].push(frame))

    def doubt(self, number: int, settings: Settings) -> Pixels | None:
        """H×W×4 RGBA at the source's size. None if the model does not predict its doubt."""
        with self._restoring:
            if settings.model not in self._doubts:
                self._doubts[settings.model] = open_doubt(settings.model)
            doubt = self._doubts[settings.model]
            return doubt_tint(doubt, *self._frame(number, settings)) if doubt else None

    def _frame(self, number: int, settings: Settings) -> tuple[Frame, Size]:
        """Cropped, and the size of the result."""
        with self._decoding:
            frame = self._video.frame(number)
        if not settings.crop and not same_shape(frame.size, self.size):  # As in a call.
            frame = letterbox(frame, self.size.even())
        return cropped(frame, settings.crop, self.path), self.output_size(settings)
