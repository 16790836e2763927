"""Reading every output's annotated regions."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from screensr.benchmark.study import Case, Output
from screensr.core.frame import Frame, Pixels
from screensr.ocr.cer import count_errors, normalise
from screensr.ocr.engine import Ocr, Reading, count_lines, cut_out, read_regions
from screensr.ocr.lines import TextLine

WORST_KEPT = 5
_BATCH = 1200


class Misreading(NamedTuple):
    edits: int
    number: int
    """The region's."""
    pixels: Pixels


@dataclass
class Readings:
    """One output's, in the order of its case's regions."""

    readings: list[Reading]
    worst: dict[str, Misreading] = field(default_factory=dict)
    """The regions with the most edits, by their true text, which may stand on many frames."""
    doubts: list[float] = field(default_factory=list)
    """Empty unless a model that doubts made the output."""

    def keep_if_worst(self, truth: str, misreading: Misreading) -> None:
        if misreading.edits > (self.worst[truth].edits if truth in self.worst else 0):
            self.worst[truth] = misreading
        if len(self.worst) > WORST_KEPT:
            del self.worst[min(self.worst, key=lambda text: self.worst[text].edits)]


class _Crop(NamedTuple):
    output: Output
    number: int
    pixels: Pixels


type CorrectPage = Callable[[Output, int, Pixels, list[TextLine]], list[TextLine]]
"""Mends the lines read on an output's frame, given the frame's number and its luma."""
type _Pages = Iterable[tuple[Pixels, list[_Crop]]]


def read_case(
    case: Case,
    frames: Callable[[Output], Iterable[Frame]],
    ocr: Ocr,
    correct: CorrectPage | None = None,
) -> dict[Output, Readings]:
    """`frames` gives an output's annotated frames, in order."""
    regions, by_frame = case.regions, case.by_frame()
    pages = (
        (frame.y, [_Crop(output, n, cut_out(frame.y, regions[n].rectangle)) for n in numbers])
        for output in case.outputs
        for numbers, frame in zip(by_frame.values(), frames(output), strict=True)
    )
    found = _corrected(case, pages, ocr, correct) if correct else _in_batches(case, pages, ocr)
    results = {output: Readings([Reading("", 0)] * len(regions)) for output in case.outputs}
    for (output, number, pixels), reading in found:
        results[output].readings[number] = reading
        truth = normalise(regions[number].text)
        edits = count_errors(truth, reading.text).edits
        results[output].keep_if_worst(truth, Misreading(edits, number, pixels))
    return results


def _read(case: Case, ocr: Ocr, crops: list[_Crop]) -> list[Reading]:
    line_counts = [count_lines(case.regions[crop.number].text) for crop in crops]
    return read_regions(ocr, [crop.pixels for crop in crops], line_counts)


def _in_batches(case: Case, pages: _Pages, ocr: Ocr) -> Iterator[tuple[_Crop, Reading]]:
    crops = (crop for _, crops in pages for crop in crops)
    for batch in itertools.batched(crops, _BATCH, strict=False):
        yield from zip(batch, _read(case, ocr, list(batch)), strict=True)


def _corrected(
    case: Case, pages: _Pages, ocr: Ocr, correct: CorrectPage
) -> Iterator[tuple[_Crop, Reading]]:
    """A page at a time, since its other lines are the context."""
    for page, crops in pages:
        lines = [
            TextLine(case.regions[crop.number].rectangle, *reading)
            for crop, reading in zip(crops, _read(case, ocr, crops), strict=True)
        ]
        mended = correct(crops[0].output, case.regions[crops[0].number].frame, page, lines)
        for crop, line in zip(crops, mended, strict=True):
            yield crop, Reading(line.text, line.confidence)
