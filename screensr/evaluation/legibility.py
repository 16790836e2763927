"""Reading every output's annotated regions, and the error rates that follow."""

import heapq
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from screensr.evaluation.renditions import Renditions
from screensr.evaluation.study import Output
from screensr.frame import Pixels
from screensr.text.cer import ErrorCount, count_errors
from screensr.text.lines import TextLine
from screensr.text.ocr import Ocr, Reading, count_lines, cut_out, read_regions
from screensr.text.screen import Correct

_BATCH = 1200
_WORST_KEPT = 6
_RESAMPLES = 1000


class Readings(NamedTuple):
    """One output's, in the order of its case's regions."""

    readings: list[Reading]
    worst: dict[int, Pixels]
    """The crops with the most edits, by region."""
    doubts: list[float]
    """Empty unless a model that doubts made the output."""


def read_case(
    renditions: Renditions, ocr: Ocr, correct: Correct | None = None
) -> dict[Output, Readings]:
    regions = renditions.case.regions
    by_frame: dict[int, list[int]] = {frame: [] for frame in sorted(r.frame for r in regions)}
    for number, region in enumerate(regions):
        by_frame[region.frame].append(number)
    boxes = {frame: [regions[n].rectangle for n in numbers] for frame, numbers in by_frame.items()}
    order = np.argsort([number for numbers in by_frame.values() for number in numbers])

    def read(batch: list[tuple[Output, int, Pixels]]) -> list[Reading]:
        line_counts = [count_lines(regions[number].text) for _, number, _ in batch]
        return read_regions(ocr, [pixels for _, _, pixels in batch], line_counts)

    def readings() -> Iterator[tuple[tuple[Output, int, Pixels], Reading]]:
        """Batches span frames and outputs, except that correction takes a page at a time."""
        batch: list[tuple[Output, int, Pixels]] = []
        for output in renditions.case.outputs:
            for shown, frame in zip(by_frame, renditions.frames(output, by_frame), strict=True):
                batch += [
                    (output, n, cut_out(frame.y, regions[n].rectangle)) for n in by_frame[shown]
                ]
                if correct or len(batch) >= _BATCH:
                    found = read(batch)
                    if correct:
                        lines = [TextLine(b, *r) for b, r in zip(boxes[shown], found, strict=True)]
                        found = [Reading(*line[1:3]) for line in correct(frame.y, lines, ())]
                    yield from zip(batch, found, strict=True)
                    batch = []
        yield from zip(batch, read(batch), strict=True)

    results = {}
    for output in renditions.case.outputs:
        doubts = renditions.doubts(output, boxes)
        ordered = [doubts[place] for place in order] if doubts else []
        results[output] = Readings([Reading("", 0)] * len(regions), {}, ordered)
    worst: dict[Output, list[tuple[int, int, Pixels]]] = {output: [] for output in results}
    for (output, number, pixels), reading in readings():
        results[output].readings[number] = reading
        if edits := count_errors(regions[number].text, reading.text).edits:
            push = heapq.heappush if len(worst[output]) < _WORST_KEPT else heapq.heappushpop
            push(worst[output], (edits, number, pixels))
    for output, kept in worst.items():
        results[output].worst.update((number, pixels) for _, number, pixels in kept)
    return results


def error_rates(
    truths: Sequence[str],
    readings: dict[int | None, list[Reading]],
    count: Callable[[str, str], ErrorCount],
) -> dict[str, Any]:
    """Pooled over characters for each level, and the mean of the levels, with 95% intervals.

    The bootstrap draws regions, the same ones for every level and every method.
    """
    counts = np.array(
        [[count(t, r.text) for t, r in zip(truths, row, strict=True)] for row in readings.values()]
    )
    edits, characters = counts[..., 0].astype(float), counts[0, :, 1].astype(float)
    if not characters.any():
        return {"cer": None, "ci95": None, "per_qp": {}, "per_qp_ci95": {}}
    random = np.random.default_rng(0)
    resampled: list[float] = []
    while len(resampled) < _RESAMPLES:
        weights = np.bincount(random.integers(len(truths), size=len(truths)), minlength=len(truths))
        if total := characters @ weights:
            resampled.append(edits @ weights / total)
    rates, samples = edits.sum(1) / characters.sum(), np.array(resampled)

    def interval(values: np.ndarray) -> list[float]:
        return [float(bound) for bound in np.quantile(values, [0.025, 0.975])]

    levels = [(n, str(level)) for n, level in enumerate(readings) if level is not None]
    return {
        "cer": float(rates.mean()),
        "ci95": interval(samples.mean(1)),
        "per_qp": {level: float(rates[n]) for n, level in levels},
        "per_qp_ci95": {level: interval(samples[:, n]) for n, level in levels},
    }
