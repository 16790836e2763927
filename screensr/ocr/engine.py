"""What an OCR engine provides, and reading regions of any number of lines with one."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from screensr.core.frame import Box, Pixels

_MARGIN = 2
_SHORTEST_LINE = 6


class Reading(NamedTuple):
    text: str
    confidence: float


class Ocr(Protocol):
    """Pictures are 8-bit grey."""

    def read(self, lines: Sequence[Pixels]) -> list[Reading]:
        """Each picture holds one line of text."""

    def detect(self, page: Pixels) -> list[Box]:
        """The lines of text, in any order."""


def cut_out(page: Pixels, box: Box) -> Pixels:
    """With a little of its surroundings, since boxes are often drawn tight."""
    return page[(box.grown(_MARGIN) & Box.of(page)).slices].copy()


def dark_on_light(line: Pixels) -> Pixels:
    return 255 - line if np.median(line) < line.mean() else line


def read_regions(
    ocr: Ocr, regions: Sequence[Pixels], line_counts: Sequence[int] | None = None
) -> list[Reading]:
    """All their lines go to the engine in one batch."""
    parts = list(map(split_lines, regions, line_counts or [1] * len(regions), strict=True))
    # Engines invent letters on a blank.
    readings = iter(ocr.read([line for lines in parts for line in lines if np.ptp(line)]))
    grouped = [
        [next(readings) if np.ptp(line) else Reading("", 0) for line in lines] for lines in parts
    ]
    return [
        Reading("\n".join(r.text for r in group), min(r.confidence for r in group))
        for group in grouped
    ]


def split_lines(region: Pixels, expected: int = 1) -> list[Pixels]:
    """Into the `expected` number of lines; or, if that is 1, wherever there plainly are more."""
    return [part for part in np.split(region, line_cuts(region, expected)) if len(part)]


def line_cuts(region: Pixels, expected: int = 1) -> list[int]:
    ink = _ink(region)
    return _even_cuts(ink, expected) if expected > 1 else _plain_cuts(ink)


def ink_rows(line: Pixels) -> tuple[int, int]:
    """The top and the bottom of the writing, however loosely the line was cut out."""
    bands = _bands(_ink(line))
    return min(bands, key=lambda band: abs(sum(band) - len(line)), default=(0, len(line)))


def _ink(region: Pixels) -> np.ndarray:
    steps = np.diff(region.astype(np.int16), axis=1, prepend=region[:, :1])
    return np.asarray(np.abs(steps).mean(1))


def true_runs(flags: np.ndarray) -> list[tuple[int, int]]:
    """The start and the exclusive end of each stretch of set flags."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def _bands(ink: np.ndarray) -> list[tuple[int, int]]:
    """Stretches of rows with writing, less dots, underlines and slivers of neighbouring lines."""
    inked = ink > ink.min() + 0.06 * np.ptp(ink)
    bands = true_runs(inked)
    tallest = max((bottom - top for top, bottom in bands), default=0)
    return [(a, b) for a, b in bands if b - a >= max(_SHORTEST_LINE, 0.45 * tallest)]


def _plain_cuts(ink: np.ndarray) -> list[int]:
    whole = [(top, bottom) for top, bottom in _bands(ink) if top > 0 and bottom < len(ink)]
    return [(above[1] + below[0]) // 2 for above, below in itertools.pairwise(whole)]


def _even_cuts(ink: np.ndarray, lines: int) -> list[int]:
    """Where blur has closed the gaps, take the emptiest row near each evenly spaced cut."""
    if len(cuts := _plain_cuts(ink)) == lines - 1:
        return cuts
    pitch = len(ink) / lines
    starts = [int((n - 0.35) * pitch) for n in range(1, lines)]
    return [start + int(ink[start : start + int(0.7 * pitch) + 1].argmin()) for start in starts]


def count_lines(text: str) -> int:
    return sum(bool(line.strip()) for line in text.splitlines())
