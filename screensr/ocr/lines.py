"""Lines of text at their places on a page, which is an 8-bit grey picture."""

import itertools
from collections.abc import Callable, Sequence
from typing import NamedTuple

from screensr.core.frame import Box, Correction, Pixels
from screensr.ocr.engine import Ocr, cut_out, read_regions


class TextLine(NamedTuple):
    box: Box
    text: str
    confidence: float
    corrections: tuple[Correction, ...] = ()
    """Those that `text` has had."""


type Correct = Callable[[Pixels, Sequence[TextLine], Sequence[TextLine]], list[TextLine]]
"""Mends lines of a page, given the others that are on it."""


def read_boxes(ocr: Ocr, page: Pixels, boxes: Sequence[Box]) -> list[TextLine]:
    readings = read_regions(ocr, [cut_out(page, box) for box in boxes])
    return [TextLine(box, *reading) for box, reading in zip(boxes, readings, strict=True)]


def read_page(ocr: Ocr, page: Pixels) -> list[TextLine]:
    """Every line that the engine finds, row by row."""
    boxes = [box for row in in_rows(ocr.detect(page), lambda box: box) for box in row if box.area]
    return [line for line in read_boxes(ocr, page, boxes) if line.text]


def overlaps(first: Box, second: Box) -> bool:
    """Whether over half of the smaller box lies in the larger."""
    return 2 * (first & second).area > min(first.area, second.area)


def same_row(first: Box, second: Box) -> bool:
    """Whether over half of the lower box's height lies beside the other."""
    shared = min(first.bottom, second.bottom) - max(first.top, second.top)
    return 2 * shared > min(first.bottom - first.top, second.bottom - second.top)


def in_rows[T](items: Sequence[T], box_of: Callable[[T], Box]) -> list[list[T]]:
    """The rows from the top, each from the left."""
    rows: list[list[T]] = []
    for item in sorted(items, key=lambda item: box_of(item).top + box_of(item).bottom):
        if rows and same_row(box_of(rows[-1][len(rows[-1]) // 2]), box_of(item)):
            rows[-1].append(item)
        else:
            rows.append([item])
    return [sorted(row, key=box_of) for row in rows]


def share_out(room: Box, texts: list[str]) -> list[Box]:
    """A box in `room` for each of a row of words, as wide as the word is long."""
    ends = itertools.accumulate(len(text) + 1 for text in texts)
    step = room.size.width / max(1, len(" ".join(texts)))
    return [
        room._replace(
            left=room.left + round((end - len(text) - 1) * step),
            right=room.left + round((end - 1) * step),
        )
        for text, end in zip(texts, ends, strict=True)
    ]
