"""Covering scattered cells with rectangles that cost the least to compute."""

import numpy as np

from screensr.core.frame import Box, Size
from screensr.inference.changes import CELL, Cells, bounds

LARGEST_TILE = 64_000
"""In pixels. It bounds the memory, and gives every core a share of a new picture."""

_CALL_PIXELS = 100
"""What one more call to the network costs, in pixels' worth of work."""
_LOOKAHEAD_PIXELS = 2500
"""Smaller rectangles are only cut where that pays at once."""


def cost(tile: Box, context: int) -> int:
    """The pixels computed for a rectangle of cells."""
    return tile.scaled(CELL).grown(context).area + _CALL_PIXELS


def surroundings(tile: Box, context: int, grid: Size) -> tuple[Box, Box]:
    """The pixels to compute for a rectangle of cells, and first the rectangle's place in them."""
    outer = tile.scaled(CELL).grown(context) & Box.at(0, 0, grid.times(CELL))
    return tile.scaled(CELL).moved(-outer.left, -outer.top), outer


def cover(cells: Cells, context: int, largest: int) -> list[Box]:
    """Disjoint rectangles, in cells, that hold every set cell and cost at most `largest` each."""
    if not cells.any():
        return []
    pending, tiles = _cover(cells, bounds(cells), context), []
    while pending:
        tile = pending.pop()
        if cost(tile, context) <= largest or tile.area == 1:
            tiles.append(tile)
        else:
            axis = int(tile.size.width > tile.size.height)
            pending += _halves(cells, tile, axis, tile.size[1 - axis] // 2)
    return sorted(tiles, key=lambda tile: (tile.top, tile.left))


def _cover(cells: Cells, box: Box, context: int) -> list[Box]:
    """Cut in two where that saves most, and keep the cut if the halves' covers cost less."""
    inside = cells[box.slices]
    whole = cost(box, context)
    spare = (box.area - np.count_nonzero(inside)) * CELL**2
    if spare <= _CALL_PIXELS + 2 * context * (CELL * min(box.size) + 2 * context):
        return [box]
    price, axis, position = min(
        _best_cut(lines, context, axis)
        for axis, lines in enumerate((inside, inside.T))
        if len(lines) > 1
    )
    if price >= whole:
        if spare < _LOOKAHEAD_PIXELS:
            return [box]
        axis = int(box.size.width > box.size.height)
        position = box.size[1 - axis] // 2
    parts = [
        t for half in _halves(cells, box, axis, position) for t in _cover(cells, half, context)
    ]
    return parts if sum(cost(part, context) for part in parts) < whole else [box]


def _best_cut(lines: Cells, context: int, axis: int) -> tuple[float, int, int]:
    """The least cost of the bounding boxes of the lines before and after a cut, and where."""
    used = np.flatnonzero(lines.any(1))
    lines = lines[used]
    first, stop = lines.argmax(1), lines.shape[1] - lines[:, ::-1].argmax(1)
    margin = 2 * context / CELL

    def running_cost(step: int) -> np.ndarray:
        width = np.maximum.accumulate(stop[::step]) - np.minimum.accumulate(first[::step])
        height = np.abs(used[::step] - used[::step][0]) + 1
        return np.asarray((width + margin) * (height + margin))[::step]

    totals = running_cost(1)[:-1] + running_cost(-1)[1:]
    best = int(totals.argmin())
    return float(totals[best]) * CELL**2 + 2 * _CALL_PIXELS, axis, int(used[best]) + 1


def _halves(cells: Cells, box: Box, axis: int, position: int) -> list[Box]:
    """The two sides of a cut across rows (axis 0) or columns, each shrunk to its cells."""
    if axis == 0:
        sides = box._replace(bottom=box.top + position), box._replace(top=box.top + position)
    else:
        sides = box._replace(right=box.left + position), box._replace(left=box.left + position)
    shrunk = (bounds(cells[side.slices]).moved(side.left, side.top) for side in sides)
    return [side for side in shrunk if side.area]
