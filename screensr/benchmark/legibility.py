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
    outputs: MethodOutputs, ocr: Ocr, correct: Correct | None = None
) -> dict[Output, Readings]:
    regions, every = outputs.case.regions, outputs.case.outputs
    readings = {output: [Reading("", 0)] * len(regions) for output in every}
    worst: dict[Output, list[tuple[int, int, Pixels]]] = {output: [] for output in every}
    found = _corrected(outputs, ocr, correct) if correct else _in_batches(outputs, ocr)
    for (output, number, pixels), reading in found:
        readings[output][number] = reading
        if edits := count_errors(regions[number].text, reading.text).edits:
            push = heapq.heappush if len(worst[output]) < _WORST_KEPT else heapq.heappushpop
            push(worst[output], (edits, number, pixels))
    return {
        output: Readings(
            readings[output],
            {number: pixels for _, number, pixels in worst[output]},
            outputs.doubts(output),
        )
        for output in every
    }


def _pages(outputs: MethodOutputs) -> Iterator[tuple[Pixels, list[_Crop]]]:
    """Each annotated frame of each output, and its regions."""
    regions, by_frame = outputs.case.regions, outputs.case.by_frame()
    for output in outputs.case.outputs:
        for numbers, frame in zip(by_frame.values(), outputs.frames(output, by_frame), strict=True):
            yield (
                frame.y,
                [_Crop(output, n, cut_out(frame.y, regions[n].rectangle)) for n in numbers],
            )


def _read(case: Case, ocr: Ocr, crops: list[_Crop]) -> list[Reading]:
    line_counts = [count_lines(case.regions[crop.number].text) for crop in crops]
    return read_regions(ocr, [crop.pixels for crop in crops], line_counts)


def _in_batches(outputs: MethodOutputs, ocr: Ocr) -> Iterator[tuple[_Crop, Reading]]:
    crops = (crop for _, crops in _pages(outputs) for crop in crops)
    while batch := list(itertools.islice(crops, _BATCH)):
        yield from zip(batch, _read(outputs.case, ocr, batch), strict=True)


def _corrected(
    outputs: MethodOutputs, ocr: Ocr, correct: Correct
) -> Iterator[tuple[_Crop, Reading]]:
    """A page at a time, since its other lines are the context."""
    for page, crops in _pages(outputs):
        lines = [
            TextLine(outputs.case.regions[crop.number].rectangle, *reading)
            for crop, reading in zip(crops, _read(outputs.case, ocr, crops), strict=True)
        ]
        for crop, line in zip(crops, correct(page, lines, ()), strict=True):
            yield crop, Reading(line.text, line.confidence)
