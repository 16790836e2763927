"""Finding the lines of text in part of a page: roughly by an engine, then exactly by their ink.

The engine's network is slow, so it sees the page as small as its text allows. At that size it
joins a table's cells and misses a lone bracket, which the ink then puts right.
"""

from itertools import pairwise
from statistics import median

import cv2
import numpy as np
from numpy.typing import NDArray

from screensr.core.frame import Box, Pixels, Size
from screensr.ocr.engine import Ocr, line_cuts, true_runs
from screensr.ocr.lines import in_rows, overlaps, same_row

_SEEN_HEIGHT = 7
"""The height in pixels at which the engine sees the lowest words."""
_SMALLEST_SCALE = 0.3
_LOWEST_LINE = 8
_FAINTEST = 6
"""The least contrast of ink, in levels."""
_FAINTEST_RULE = 4
_INK = 0.25
"""The share of a line's contrast from which a column holds ink."""
_RINGING = 0.15
"""The share of a line's steepest step that a codec's noise may reach."""
_WORD_GAP, _CELL_GAP = 0.4, 1.3
"""As shares of a line's height: the gaps that end a word, and a line."""


def areas(marked: NDArray[np.bool_], reach: int | Size) -> list[Box]:
    """Boxes that do not overlap, around the marked cells and those within `reach` of them."""
    across, down = (reach, reach) if isinstance(reach, int) else reach
    mask = cv2.dilate(marked.view(np.uint8), np.ones((2 * down + 1, 2 * across + 1), np.uint8))
    boxes: list[Box] = []
    while len(found := _blobs(mask)) != len(boxes):
        boxes = found
        for box in boxes:
            mask[box.slices] = 1
    return boxes


def _blobs(mask: np.ndarray) -> list[Box]:
    stats = cv2.connectedComponentsWithStats(mask)[2][1:, :4].tolist()
    return [Box(left, top, left + width, top + height) for left, top, width, height in stats]


def find_lines(ocr: Ocr, page: Pixels, area: Box) -> list[Box]:
    """The boxes of the ink of each line, or of each cell of a table, in an area of the page."""
    view = page[area.slices]
    edges = cv2.morphologyEx(view, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    nearby = cv2.dilate(edges, np.ones((15, 15), np.uint8))
    ink = ((edges > _FAINTEST) & (edges > nearby // 3)).view(np.uint8)
    marks = _blobs(cv2.morphologyEx(ink, cv2.MORPH_CLOSE, np.ones((1, 5), np.uint8)))
    if not marks:
        return []
    heights = [height for width, height in (mark.size for mark in marks) if width > height > 6]
    scale = np.clip(_SEEN_HEIGHT / np.quantile(heights or [16], 0.15), _SMALLEST_SCALE, 1)
    size = area.size.times(float(scale))
    small = np.asarray(cv2.resize(view, size, interpolation=cv2.INTER_AREA), np.uint8)
    cv2.normalize(small, small, 0, 255, cv2.NORM_MINMAX)  # The engine overlooks faint text.
    rough = [box.stretched(size, area.size).moved(*area[:2]) for box in ocr.detect(small)]
    lines: list[Box] = []
    for box in (
        line for seed in _merged(_single(page, rough), 0.3) for line in _fitted(page, seed)
    ):
        if same := next((other for other in lines if overlaps(box, other)), None):
            lines.remove(same)
            box = Box.enclosing([box, same]) if same_row(box, same) else box
        lines.append(box)
    missed = _missed(page, [mark.moved(*area[:2]) for mark in marks], lines)
    return _merged(lines + missed, _WORD_GAP)


def _single(page: Pixels, rough: list[Box]) -> list[Box]:
    """With any box that holds several lines cut between them."""
    boxes = []
    for box in (box & Box.of(page) for box in rough):
        cuts = [0, *line_cuts(page[box.slices]), box.size.height] if box.area else []
        boxes += [box._replace(top=box.top + a, bottom=box.top + b) for a, b in pairwise(cuts)]
    return boxes


def _merged(boxes: list[Box], gap: float) -> list[Box]:
    """With neighbours of like height joined, if they are less than `gap` heights apart."""
    joined: list[Box] = []
    for box in sorted(boxes):
        for number, last in enumerate(joined):
            low, high = sorted((last.size.height, box.size.height))
            shared = (last & box).size.height
            if box.left - last.right < gap * low and shared > 0.7 * low and high < 1.6 * low:
                joined[number] = Box.enclosing([last, box])
                break
        else:
            joined.append(box)
    return joined


def _fitted(page: Pixels, rough: Box) -> list[Box]:
    """The ink that a rough box stands for, cut at wide gaps and at a table's rules."""
    top, bottom = _inked_rows(page, rough)
    height = bottom - top
    band = Box(rough.left - 3 * height, top, rough.right + 3 * height, bottom) & Box.of(page)
    pieces: list[list[int]] = []
    for start, stop in true_runs(inked_columns(page, band, rough)):
        if pieces and _continues(
            page, band._replace(left=band.left + pieces[-1][1], right=band.left + start), rough
        ):
            pieces[-1][1] = stop
        else:
            pieces.append([start, stop])
    boxes = (band._replace(left=band.left + a, right=band.left + b) for a, b in pieces)
    return [box for box in boxes if (box & rough).size.width > min(height / 2, box.size.width / 2)]


def _continues(page: Pixels, gap: Box, rough: Box) -> bool:
    """Whether the ink on both sides of a gap is one line."""
    width, height = gap.size
    if width < _WORD_GAP * height:
        return True
    is_inside = rough.left < gap.left and gap.right < rough.right
    return is_inside and width < _CELL_GAP * max(height, 12) and not _has_rule(page, gap)


def _has_rule(page: Pixels, gap: Box) -> bool:
    """Whether a thin line runs through a gap. A faint one shows only between the rows of text."""
    height = gap.size.height
    box = Box(gap.left - height, gap.top - 3 * height, gap.right + height, gap.bottom + 3 * height)
    box &= Box.of(page)
    pixels = page[box.slices].astype(np.float32)
    beside = np.delete(pixels, np.s_[gap.left - box.left : gap.right - box.left], axis=1)
    emptiest = np.argsort(np.ptp(beside, axis=1), kind="stable")[: len(pixels) // 3 + 1]
    shade = pixels[emptiest].mean(0)[max(0, gap.left - box.left - 3) : gap.right - box.left + 3]
    left, right = shade[:-6] - shade[3:-3], shade[6:] - shade[3:-3]
    return bool(((left * right > 0) & (np.minimum(abs(left), abs(right)) > _FAINTEST_RULE)).any())


def refitted(page: Pixels, line: Box) -> Box:
    """To the ink of a sharper page, where blur no longer widens it. A lone mark keeps its box."""
    top, bottom = _inked_rows(page, line)
    is_line = line.size.width > 1.5 * line.size.height and bottom - top >= _LOWEST_LINE
    return line._replace(top=top, bottom=bottom) if is_line else line


def _inked_rows(page: Pixels, rough: Box) -> tuple[int, int]:
    """From the densest row outwards, until the ink ends or another line's begins."""
    box = rough._replace(top=rough.top - 2, bottom=rough.bottom + 2) & Box.of(page)
    steps = np.abs(
        np.diff(page[box.slices].astype(np.float32), axis=1, append=page[box.slices][:, -1:])
    )
    profile = (steps - _RINGING * steps.max()).clip(0).sum(1)
    profile -= profile.min()
    quarter = len(profile) // 4
    peak = quarter + int(profile[quarter : len(profile) - quarter].argmax())

    def reach(values: np.ndarray) -> int:
        lowest = np.minimum.accumulate(values)
        rises = (lowest < 0.2 * values[0]) & (values > lowest + 0.15 * values[0])
        stop = int(np.append(rises | (values < 0.025 * values[0]), True).argmax())
        return int(values[:stop].argmin()) + 1 if rises[stop:][:1].any() else stop

    return box.top + peak + 1 - reach(profile[peak::-1]), box.top + peak + reach(profile[peak:])


def inked_columns(page: Pixels, line: Box, core: Box | None = None) -> NDArray[np.bool_]:
    """Which columns of a line hold ink. The contrast is that of its `core`, by default all of it.

    A column of one shade from above the line to below it is a rule or a background, and not ink.
    """
    margin = max(2, line.size.height // 4)
    box = line._replace(top=line.top - margin, bottom=line.bottom + margin) & Box.of(page)
    pixels = page[box.slices].astype(np.float32)
    shades = np.median(pixels, axis=1)
    inner = slice(max(0, line.top - box.top), line.bottom - box.top)
    outer = np.delete(shades, inner)
    shades[inner] = outer[np.abs(outer - np.median(shades)).argmin()] if len(outer) else 0
    pixels -= shades[:, None]  # So that a rule along the line is not ink either.
    # Of the margins, only an underscore's rows count, and not the line above.
    contrast = np.ptp(pixels[max(0, inner.start - 1) :], axis=0)
    own = contrast[max(0, (core or box).left - box.left) : (core or box).right - box.left]
    least = max(_FAINTEST / 2, _INK * float(np.quantile(own, 0.9)))
    # Ink also varies along the line, unlike what is left of a rule.
    along = cv2.morphologyEx(
        pixels, cv2.MORPH_GRADIENT, np.ones((1, line.size.height + 1), np.uint8)
    )
    return np.asarray((contrast > least) & (along.max(0) > least))


def _missed(page: Pixels, marks: list[Box], lines: list[Box]) -> list[Box]:
    """Short marks on a plain ground that the engine left out, such as `}` or a lone digit."""
    height = round(median(line.size.height for line in lines)) if lines else 16
    covered = np.zeros(page.shape, bool)
    for line in lines:
        covered[(line.grown(2) & Box.of(page)).slices] = True
    left = [
        mark
        for mark in marks
        if 3 < mark.size.height <= 1.5 * height + 2
        and 3 < mark.size.width <= 30 * height
        and covered[mark.slices].mean() < 0.2
    ]
    found = []
    for row in in_rows(left, lambda mark: mark):
        groups = [row[0]]
        for mark in row[1:]:
            is_near = mark.left - groups[-1].right < 0.8 * height
            groups.append(Box.enclosing([groups.pop(), mark]) if is_near else mark)
        found += [
            _at_line_height(page, box, lines, height) for box in groups if _is_plain(page, box)
        ]
    return found


def _is_plain(page: Pixels, mark: Box) -> bool:
    """Whether a mark stands out from even surroundings, as text does and a photograph does not."""
    around = page[(mark.grown(2) & Box.of(page)).slices]
    ring = np.concatenate([around[0], around[-1], around[:, 0], around[:, -1]])
    contrast = int(np.ptp(around))
    unevenness = float(np.ptp(np.quantile(ring, [0.15, 0.85])))
    return contrast > 6 * _FAINTEST and unevenness < 0.15 * contrast


def _at_line_height(page: Pixels, mark: Box, lines: list[Box], height: int) -> Box:
    """A quote and a comma differ by their place in the line, so the box must be the line's."""
    beside = [ln for ln in lines if same_row(ln.grown(2), mark) and ln.size.height < 2 * height]
    if beside:
        line = min(beside, key=lambda line: abs(line.left - mark.left))
        top, bottom = min(line.top, mark.top + 1), max(line.bottom, mark.bottom - 1)
    else:
        spare = max(-1, (height - mark.size.height) // 2)
        top, bottom = mark.top - spare, mark.bottom + spare
    return Box(mark.left + 1, top, mark.right - 1, bottom) & Box.of(page)
