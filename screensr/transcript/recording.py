"""The frames of a recording that are looked at, enlarged only when that is needed."""

import logging
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import Self

import cv2
import numpy as np

from screensr.core.choices import Device
from screensr.core.errors import ScreensrError
from screensr.core.frame import Box, Frame, Pixels, Size
from screensr.core.threads import prefetch
from screensr.inference.geometry import Geometry
from screensr.inference.spec import ModelLike
from screensr.inference.upscaler import Upscaler
from screensr.ocr.detection import areas
from screensr.video.convert import crop
from screensr.video.excerpt import Excerpt

_CELL = 4
"""Parts are cut on this grid, so that at the usual scales they fall on whole pixels of the page."""
_CONTEXT = 12

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class View:
    """Which part of a recording is read, and how it is enlarged. See `screensr.transcribe`."""

    source: Path
    model: ModelLike = "fast"
    scale: float | None = None
    size: Size | None = None
    crop: Box | None = None
    start: float | None = None
    end: float | None = None
    device: Device = "auto"


@dataclass
class Sample:
    number: int
    time: float
    small: Frame
    _recording: Recording

    @cached_property
    def plain(self) -> Pixels:
        """The luma, enlarged with Lanczos."""
        return self._recording.lanczos.push(self.small).y

    @cached_property
    def restored(self) -> Frame:
        return self._recording.upscaler.push(self.small)

    def restored_in(self, boxes: Sequence[Box]) -> Pixels:
        """The luma with at least these boxes restored, which may cost far less than all of it."""
        recording, small, page = self._recording, self.small, self.plain.copy()
        if recording.upscaler.spec.warm_up != 0 or small.size != recording.excerpt.size:
            return self.restored.y
        if small.size == recording.size and not recording.restores_in_place:
            return page
        cells = np.zeros(small.size.rounded_up(_CELL).times(1 / _CELL)[::-1], bool)
        for box in boxes:
            box = box.grown(_CONTEXT).stretched(recording.size, small.size) & small.box
            cells[
                box.top // _CELL : -(-box.bottom // _CELL),
                box.left // _CELL : -(-box.right // _CELL),
            ] = True
        for area in areas(cells, 0):
            part = area.scaled(_CELL) & small.box
            place = part.stretched(small.size, recording.size)
            if min(place.size) > 1:
                page[place.slices] = recording.restore_part(crop(small, part), place.size)
        return page

    @property
    def luma(self) -> Pixels:
        """At the size of the recording's first frame, whatever its own."""
        size = self._recording.excerpt.size
        return (
            self.small.y
            if self.small.size == size
            else np.asarray(cv2.resize(self.plain, size), np.uint8)
        )


class Recording:
    """Close it when done."""

    def __init__(self, view: View) -> None:
        geometry, self._device = Geometry(view.scale, view.size), view.device
        self.excerpt = Excerpt(view.source, view.crop, view.start, view.end)
        try:
            # A part is enlarged as much as the whole would be, so that its text is as large.
            whole, part = self.excerpt.video.size, self.excerpt.size
            if view.crop and not (view.scale or view.size):
                geometry = Geometry(geometry.output_size(whole, view.source).width / whole.width)
            self.size = geometry.output_size(part, view.source)
            self.lanczos = Upscaler("lanczos", size=self.size)
            self.upscaler = Upscaler(view.model, size=self.size, device=view.device)
        except BaseException:
            self.excerpt.video.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.excerpt.video.close()

    @cached_property
    def _part_upscaler(self) -> Upscaler:
        return Upscaler(self.upscaler.spec, device=self._device)

    @cached_property
    def restores_in_place(self) -> bool:
        """A network that only enlarges adds nothing to a picture that keeps its size."""
        card = self.upscaler.spec.card(1)
        return card is not None and card.scale == 1

    def restore_part(self, part: Frame, size: Size) -> Pixels:
        self._part_upscaler.reset()
        self._part_upscaler.resize(size)
        return self._part_upscaler.push(part).y

    def time(self, number: int) -> float:
        """In seconds of the whole recording. The number after the last frame gives the end."""
        return round(float(self.excerpt.time(number) + self.excerpt.offset), 3)

    def spaced(self, every: float) -> list[int]:
        """Frames at least `every` seconds apart, except those that stay as long, and the last."""
        index, last = self.excerpt.video.index, self.excerpt.numbers[-1]
        step = Fraction(every).limit_denominator(1000)
        numbers = [self.excerpt.numbers[0]]
        while numbers[-1] < last:
            shown = index.count_before(index.time(numbers[-1]) + step + index.time_base) - 1
            numbers.append(min(last, max(shown, numbers[-1] + 1)))
        return numbers

    def samples(self, numbers: Sequence[int]) -> Generator[Sample]:
        """For rising frame numbers. A model with memory also gets the frames before each."""
        spec, wanted, first = self.upscaler.spec, set(numbers), self.excerpt.numbers[0]
        needed = [number for number in spec.frames_needed(numbers) if number >= first]
        with closing(prefetch(self._decode(needed), 4)) as frames:
            for number, small in frames:
                sample = Sample(number, self.time(number), small, self)
                if spec.warm_up != 0:
                    _ = sample.restored
                if number in wanted:
                    yield sample

    def _decode(self, numbers: Sequence[int]) -> Iterator[tuple[int, Frame]]:
        """A damaged frame is skipped, unless all are."""
        faults = []
        for number in numbers:
            try:
                yield number, self.excerpt.frame(number)
            except ScreensrError as fault:
                faults.append(str(fault))
        if faults and len(faults) == len(numbers):
            raise ScreensrError(faults[0])
        if faults:
            log.warning(f"{faults[0]}; {len(faults)} of the frames were left out")
