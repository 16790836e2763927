"""Reading every output's annotated regions."""

import heapq
import itertools
from collections.abc import Iterator
from typing import NamedTuple

from screensr.benchmark.outputs import MethodOutputs
from screensr.benchmark.study import Case, Output
from screensr.core.frame import Pixels
from screensr.correction.screen import Correct
from screensr.ocr.cer import count_errors
from screensr.ocr.engine import Ocr, Reading, count_lines, cut_out, read_regions
from screensr.ocr.lines import TextLine

_BATCH = 1200
_WORST_KEPT = 6


class Readings(NamedTuple):
    """One output's, in the order of its case's regions."""

    readings: list[Reading]
    worst: dict[int, Pixels]
    """The crops with the most edits, by region."""
    doubts: list[float]
    """Empty unless a model that doubts made the output."""


class _Crop(NamedTuple):
    output: Output
    number: int
    """The region's."""
    pixels: Pixels


def read_case(
    renditions: MethodOutputs, ocr: Ocr, correct: Correct | None = None
) -> dict[Output, Readings]:
    regions, outputs = renditions.case.regions, renditions.case.outputs
    readings = {output: [Reading("", 0)] * len(regions) for output in outputs}
    worst: dict[Output, list[tuple[int, int, Pixels]]] = {output: [] for output in outputs}
    found = _corrected(renditions, ocr, correct) if correct else _in_batches(renditions, ocr)
    for (output, number, pixels), reading in found:
        readings[output][number] = reading
        if edits := count_errors(regions[number].text, reading.text).edits:
            push = heapq.heappush if len(worst[output]) < _WORST_KEPT else heapq.heappushpop
            push(worst[output], (edits, number, pixels))
    return {
        output: Readings(
            readings[output],
            {number: pixels for _, number, pixels in worst[output]},
            renditions.doubts(output),
        )
        for output in outputs
    }


def _pages(renditions: MethodOutputs) -> Iterator[tuple[Pixels, list[_Crop]]]:
    """Each annotated frame of each output, and its regions."""
    regions, by_frame = renditions.case.regions, renditions.case.by_frame()
    for output in renditions.case.outputs:
        for numbers, frame in zip(
            by_frame.values(), renditions.frames(output, by_frame), strict=True
        ):
            yield (
                frame.y,
                [_Crop(output, n, cut_out(frame.y, regions[n].rectangle)) for n in numbers],
            )


def _read(case: Case, ocr: Ocr, crops: list[_Crop]) -> list[Reading]:
    line_counts = [count_lines(case.regions[crop.number].text) for crop in crops]
    return read_regions(ocr, [crop.pixels for crop in crops], line_counts)


def _in_batches(renditions: MethodOutputs, ocr: Ocr) -> Iterator[tuple[_Crop, Reading]]:
    crops = (crop for _, crops in _pages(renditions) for crop in crops)
    while batch := list(itertools.islice(crops, _BATCH)):
        yield from zip(batch, _read(renditions.case, ocr, batch), strict=True)


def _corrected(
    renditions: MethodOutputs, ocr: Ocr, correct: Correct
) -> Iterator[tuple[_Crop, Reading]]:
    """A page at a time, since its other lines are the context."""
    for page, crops in _pages(renditions):
        lines = [
            TextLine(renditions.case.regions[crop.number].rectangle, *reading)
            for crop, reading in zip(crops, _read(renditions.case, ocr, crops), strict=True)
        ]
        for crop, line in zip(crops, correct(page, lines, ()), strict=True):
            yield crop, Reading(line.text, line.confidence)
