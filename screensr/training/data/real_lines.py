"""Short lines of real screenshots, found without OCR and packed into one picture."""

import math
from collections.abc import Iterable
from random import Random

import cv2
import numpy as np

from screensr.core.frame import Box, Pixels, Size
from screensr.synth.page import Line
from screensr.training.data.sheets import BORDER, PATCH

_MOST_LINES = 32
_EDGE = 28
"""The step in level, from one pixel to the next, that counts as the side of a stroke."""
_HEIGHTS = range(8, 35)
_NARROWEST = 14
_WORD_GAP = 3
_HIGH_DENSITY = 19
"""The median height of lines above which a screenshot may be shrunk to an ordinary screen's."""


def real_sheet(screenshot: Pixels, random: Random) -> tuple[Pixels, list[Line]]:
    """From RGB to RGB, and its lines, which have no text."""
    cells, lines = list(_cells(screenshot, random)), []
    sheet = np.zeros((math.ceil(len(cells) / 2) * PATCH.height, 2 * PATCH.width, 3), np.uint8)
    for number, (pixels, box) in enumerate(cells):
        place = Box.at(number % 2 * PATCH.width, number // 2 * PATCH.height, PATCH)
        sheet[place.slices] = pixels
        lines.append(Line(box.moved(place.left, place.top), "", "found"))
    return sheet, lines


def find_lines(rgb: Pixels) -> list[Box]:
    """Runs of upright strokes. Some are icons, and a few are several lines at once."""
    strokes = _strokes(rgb)
    rules = cv2.morphologyEx(strokes, cv2.MORPH_OPEN, np.ones((_HEIGHTS.stop, 1), np.uint8))
    joined = cv2.morphologyEx(strokes - rules, cv2.MORPH_CLOSE, np.ones((1, 11), np.uint8))
    blobs = cv2.connectedComponentsWithStats(joined)[2][1:].tolist()
    return [
        Box.at(left, top, Size(width, height)).grown(1)
        for left, top, width, height, area in blobs
        if height in _HEIGHTS
        and width >= max(_NARROWEST, 1.3 * height)
        and area > 0.4 * width * height
    ]


def _strokes(rgb: Pixels) -> np.ndarray:
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    return np.asarray(cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((1, 2))) > _EDGE, np.uint8)


def _cells(rgb: Pixels, random: Random) -> Iterable[tuple[Pixels, Box]]:
    """Longer lines are chosen more often, and a piece of each is taken, cut between words."""
    boxes = find_lines(rgb)
    if (
        boxes
        and np.median([b.size.height for b in boxes]) > _HIGH_DENSITY
        and random.random() < 0.8
    ):
        zoom = random.uniform(0.5, 0.75)
        rgb = np.asarray(cv2.resize(rgb, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA))
        boxes = find_lines(rgb)
    widths = [box.size.width for box in boxes]
    for box in (
        random.choices(boxes, widths, k=min(_MOST_LINES, sum(widths) // 150)) if boxes else ()
    ):
        if piece := _piece(rgb, box & Box.of(rgb), random):
            left = piece.left - random.randint(BORDER, PATCH.width - BORDER - piece.size.width)
            top = (piece.top + piece.bottom - PATCH.height) // 2
            rows = np.arange(top, top + PATCH.height)
            pixels = rgb.take(rows, 0, mode="clip").take(
                range(left, left + PATCH.width), 1, mode="clip"
            )
            yield pixels, piece.moved(-left, -top)


def _piece(rgb: Pixels, box: Box, random: Random) -> Box | None:
    room = PATCH.width - 2 * BORDER
    if box.size.width <= room:
        return box
    inked = np.flatnonzero(_strokes(rgb[box.slices]).any(0))
    gaps = np.flatnonzero(np.diff(inked) > max(_WORD_GAP, box.size.height // 4))
    starts, ends = inked[[0, *gaps + 1]] - 1, inked[[*gaps, -1]] + 1
    start = random.choice(starts[starts < box.size.width - room // 2].tolist())
    end = max(ends[ends <= start + room].tolist(), default=0)
    return box._replace(left=box.left + start, right=box.left + end) if end > start else None
