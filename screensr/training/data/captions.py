"""The lines of text in each patch, packed into an array that travels with its pixels."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from screensr.core.frame import Box
from screensr.networks.alphabet import TALLEST_LINE, encode
from screensr.synth.page import Line

Captions = NDArray[np.int16]
"""(patches, lines, 3 + 2·LONGEST). For each line: its middle row, its left and its right; the codes
of its characters, if they are known; and the column at which each of those ends. Then zeros."""

LONGEST = 40
_MOST_LINES = 8
_NARROWEST = 8


def caption(views: Sequence[Box], lines: Sequence[Line]) -> Captions:
    """Of the lines whose height is wholly in a view, in that view's own pixels."""
    captions = np.zeros((len(views), _MOST_LINES, 3 + 2 * LONGEST), np.int16)
    lines = [line for line in lines if line.box.size.height <= TALLEST_LINE]
    left, top, right, bottom = np.array([line.box for line in lines]).reshape(-1, 4).T
    for slots, view in zip(captions, views, strict=True):
        shown = np.minimum(right, view.right) - np.maximum(left, view.left) >= _NARROWEST
        chosen = np.flatnonzero(shown & (top >= view.top) & (bottom <= view.bottom))
        for slot, number in zip(slots, chosen, strict=False):
            line = lines[number]
            _fill(slot, line._replace(box=line.box.moved(-view.left, -view.top)), view.size.width)
    return captions


def _fill(slot: Captions, line: Line, width: int) -> None:
    left, top, right, bottom = line.box
    slot[:3] = (top + bottom) // 2, max(left, 0), min(right, width)
    # Without the characters' places, the text is known only if none of it is cut off.
    edges = np.add(line.edges or np.linspace(0, right - left, len(line.text) + 1), left)
    if not line.edges and (left < 0 or right > width):
        return
    whole = np.flatnonzero((edges[:-1] >= 0) & (edges[1:] <= width))
    inked = [n for n in whole.tolist() if line.text[n] != " "]
    if inked and (codes := encode(line.text[inked[0] : inked[-1] + 1][:LONGEST])):
        slot[1], *ends = edges[inked[0] :][: len(codes) + 1]
        slot[2] = ends[-1]
        slot[3:].reshape(2, LONGEST)[:, : len(codes)] = codes, ends
