"""Covering scattered cells with the rectangles that cost the least to compute."""

from dataclasses import dataclass

import cv2
import numpy as np

from screensr.core.frame import Box, Size
from screensr.inference.cells import CELL, Cells, bounds, grown
from screensr.networks.card import Card

LARGEST_TILE = 4000
"""In cells. It bounds the memory, and gives every core a share of a new picture."""
LARGEST_GPU_TILE = 140_000

_UNKNOWN_CONTEXT = 32
_LOOKAHEAD_CALLS = 25
"""A rectangle with less to spare than this many calls cost is cut only where that pays at once."""


@dataclass(frozen=True)
class Tiler:
    """A tile is a `Box` of cells. Costs are in cells' worth of work."""

    side: int
    """Of a cell, in the network's input pixels."""
    context: int
    """The margin around a tile, in the same pixels."""
    call_cost: float = 8

    @classmethod
    def of(cls, card: Card) -> Tiler:
        context = _UNKNOWN_CONTEXT if card.context is None else card.context
        return cls(CELL * card.stride, context + -context % (2 * card.stride))

    def cost(self, tile: Box) -> float:
        width, height = tile.size
        return (width + self._margins) * (height + self._margins) + self.call_cost

    def window(self, tile: Box, grid: Size) -> tuple[Box, Box]:
        """The input pixels to compute for a tile, and the tile's place among them."""
        pixels = tile.scaled(self.side)
        window = pixels.grown(self.context) & Box.at(0, 0, grid.times(self.side))
        return window, pixels.moved(-window.left, -window.top)

    def cover(self, cells: Cells, largest: float = LARGEST_TILE) -> list[Box]:
        """Tiles that hold every set cell and cost at most `largest` each. Neighbours
        share a tile wherever that is cheaper than computing the margin between them twice."""
        pending: list[Box] = []
        tiles, left = [], cells.copy()
        for group in _groups(cells):
            if (box := bounds(left[group.slices]).moved(group.left, group.top)).area:
                for tile in self._cover(left, box):
                    pending.append(tile)
                    left[tile.slices] = False
        while pending:
            tile = pending.pop()
            if self.cost(tile) <= largest or tile.area == 1:
                tiles.append(tile)
            else:
                pending += _halves(cells, tile, *_middle(tile))
        return sorted(tiles, key=lambda tile: (tile.top, tile.left))

    @property
    def _margins(self) -> float:
        return 2 * self.context / self.side

    def _cover(self, cells: Cells, box: Box) -> list[Box]:
        """Cut in two where that saves most, and keep the cut if the halves' covers cost less."""
        inside, whole = cells[box.slices], self.cost(box)
        spare = box.area - np.count_nonzero(inside)
        if spare <= self.call_cost + self._margins * (min(box.size) + self._margins):
            return [box]
        price, axis, position = min(
            self._best_cut(lines, axis)
            for axis, lines in enumerate((inside, inside.T))
            if len(lines) > 1
        )
        if price >= whole:
            if spare < _LOOKAHEAD_CALLS * self.call_cost:
                return [box]
            axis, position = _middle(box)
        parts = [
            t for half in _halves(cells, box, axis, position) for t in self._cover(cells, half)
        ]
        return parts if sum(map(self.cost, parts)) < whole else [box]

    def _best_cut(self, lines: Cells, axis: int) -> tuple[float, int, int]:
        """The least cost of the bounding boxes of the lines before and after a cut, and where."""
        used = np.flatnonzero(lines.any(1))
        lines = lines[used]
        first, stop = lines.argmax(1), lines.shape[1] - lines[:, ::-1].argmax(1)

        def running_cost(step: int) -> np.ndarray:
            width = np.maximum.accumulate(stop[::step]) - np.minimum.accumulate(first[::step])
            height = np.abs(used[::step] - used[::step][0]) + 1
            return np.asarray((width + self._margins) * (height + self._margins))[::step]

        totals = running_cost(1)[:-1] + running_cost(-1)[1:]
        best = int(totals.argmin())
        return float(totals[best]) + 2 * self.call_cost, axis, int(used[best]) + 1


def _groups(cells: Cells) -> list[Box]:
    """Around each group of cells that are at most two apart, the largest first."""
    stats = cv2.connectedComponentsWithStats(grown(cells).view(np.uint8))[2][1:, :4].tolist()
    boxes = (Box.at(left, top, Size(width, height)) for left, top, width, height in stats)
    return sorted(boxes, key=lambda box: -box.area)


def _middle(box: Box) -> tuple[int, int]:
    """The cut that halves the longer side."""
    return int(box.size.width > box.size.height), max(box.size) // 2


def _halves(cells: Cells, box: Box, axis: int, position: int) -> list[Box]:
    """The two sides of a cut across rows (axis 0) or columns, each shrunk to its cells."""
    if axis == 0:
        sides = box._replace(bottom=box.top + position), box._replace(top=box.top + position)
    else:
        sides = box._replace(right=box.left + position), box._replace(left=box.left + position)
    shrunk = (bounds(cells[side.slices]).moved(side.left, side.top) for side in sides)
    return [side for side in shrunk if side.area]
