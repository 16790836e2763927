"""Strips cut from line patches on the training device, as `ocr.recogniser` cuts them."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from screensr.networks.alphabet import STEP, STRIP_HEIGHT
from screensr.ocr.recogniser import HEADROOM, MARGIN
from screensr.training.data.sheets import COLUMN, LONGEST

_TALLEST = 52
_STRETCH = 0.12


class LineStrips(NamedTuple):
    """Where each strip lies in its patch. Every field but the last is (N, 1)."""

    left: Tensor
    top: Tensor
    across: Tensor
    """The patch's pixels for each of the strip's."""
    down: Tensor
    inside: Tensor
    """(N, W): the columns that belong to the line."""

    @classmethod
    def around(cls, boxes: Tensor, jitter: bool) -> LineStrips:
        """Of (N, 4) boxes. With `jitter`, they are as loose and as uneven as a detector's."""
        left, top, right, bottom = boxes.float().split(1, 1)
        ink_width, stretch = right - left, torch.ones_like(left)
        if jitter:
            loose, is_loose, is_stretched, by, *edges = torch.rand(
                8, *left.shape, device=left.device
            )
            loose = loose * (is_loose < 0.5) * 0.3 * (bottom - top).clamp_min(12)
            left, top = (
                edge - loose + 3 * n - 1.5 for edge, n in ((left, edges[0]), (top, edges[1]))
            )
            right, bottom = right + loose + 3 * edges[2] - 1.5, bottom + loose + 3 * edges[3] - 1.5
            stretch = 1 + (is_stretched < 0.2) * _STRETCH * (2 * by - 1)
        height = (HEADROOM * (bottom - top)).round().clamp(STRIP_HEIGHT, _TALLEST)
        down = height / STRIP_HEIGHT
        across = torch.maximum(down * stretch, (ink_width + 4) / COLUMN.width)
        width = 4 * ((((right - left) / across).round() + 2 * MARGIN) / 4).ceil()
        width = width.clamp(2 * MARGIN, COLUMN.width)
        inside = torch.arange(COLUMN.width, device=left.device) < width
        left, top = (left + right - width * across) / 2, (top + bottom - height) / 2
        return cls(left.floor(), top.floor(), across, down, inside)

    def cut(self, patches: Tensor) -> Tensor:
        """(N, C, H, W) to (N, C, STRIP_HEIGHT, W)."""
        height, width = patches.shape[2:]
        columns, rows = (
            torch.arange(n, device=patches.device) + 0.5 for n in (width, STRIP_HEIGHT)
        )
        x = (self.left + columns * self.across) / width
        y = (self.top + rows * self.down) / height
        grid = torch.stack(torch.broadcast_tensors(x[:, None], y[:, :, None]), 3) * 2 - 1
        return functional.grid_sample(patches, grid, padding_mode="border", align_corners=False)

    def columns_of(self, patch_columns: Tensor) -> Tensor:
        return (patch_columns - self.left) / self.across


class BestPaths(NamedTuple):
    """Each is (N, LONGEST), with zeros after a line's last character."""

    codes: Tensor
    centres: Tensor
    """In the patch's columns."""
    probs: Tensor


def best_paths(log_probs: Tensor, strips: LineStrips) -> BestPaths:
    """The likeliest characters of (N, steps, SYMBOLS), in fixed shapes, which a GPU needs."""
    best, path = log_probs.max(2)
    path, probs = path * strips.inside[:, ::STEP], best.exp()
    starts = (path > 0) & (path != functional.pad(path, (1, -1)))
    slots = torch.where(path > 0, starts.cumsum(1) - 1, LONGEST).clamp_max(LONGEST)

    def gathered(values: Tensor, how: str) -> Tensor:
        zeros = values.new_zeros(len(values), LONGEST + 1)
        return zeros.scatter_reduce(1, slots, values, how)[:, :LONGEST]

    steps = torch.arange(path.shape[1], device=path.device) + 0.5
    middles = gathered(probs * steps, "sum") / gathered(probs, "sum").clamp_min(1e-6)
    centres = strips.left + STEP * middles * strips.across
    return BestPaths(gathered(path, "amax"), centres, gathered(probs, "amax"))
