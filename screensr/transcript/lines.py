"""Enlarging a recording and reading its text."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from screensr.core.frame import Size
from screensr.correction.screen import ScreenReader
from screensr.inference.doubt import Doubt
from screensr.inference.upscaler import Upscaler
from screensr.ocr.lines import TextLine
from screensr.video.index import FrameIndex
from screensr.video.indexed import IndexedVideo


class Passage(NamedTuple):
    frame: int
    frames: int
    """How many the recording has."""
    time: float
    size: Size
    """Of the enlarged picture, which the boxes refer to."""
    lines: list[TextLine]
    doubts: Sequence[float | None]
    """One for each line, from 0 to 1, if the model has any."""
    moved: frozenset[str]
    """Text that was elsewhere on the screen before."""


def _samples(index: FrameIndex, every: float) -> list[int]:
    """Frames at least `every` seconds apart, except those that stay as long, and the last."""
    step = Fraction(every).limit_denominator(1000)
    numbers = [0]
    while numbers[-1] < len(index) - 1:
        shown = index.count_before(index.time(numbers[-1]) + step + index.time_base) - 1
        numbers.append(max(shown, numbers[-1] + 1))
    return numbers


def transcribe(
    source: Path,
    upscaler: Upscaler,
    screen: ScreenReader,
    doubt: Doubt | None,
    frames: Sequence[int] = (),
    every: float = 1.0,
) -> Iterator[Passage]:
    """All the lines of the given frames; or, with none given, each line when it appears."""
    with IndexedVideo(source) as footage:
        numbers = sorted(set(frames)) or _samples(footage.index, every)
        footage.check_number(numbers[-1])
        for number in numbers:
            large = upscaler.push(small := footage.frame(number))
            before = frozenset(() if frames else (line.text for line in screen.lines))
            fresh = screen.update(large.y)
            lines = screen.lines if frames else fresh
            boxes = [line.box for line in lines]
            doubts = doubt.of_lines(small, boxes, large.size) if doubt else [None] * len(lines)
            yield Passage(
                number, len(footage), float(large.time), large.size, lines, doubts, before
            )
