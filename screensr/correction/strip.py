"""A line's pixels, as the helper networks take them."""

from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor

from screensr.core.frame import Box, Pixels, Size
from screensr.networks.alphabet import STRIP_HEIGHT
from screensr.networks.ink import Ink
from screensr.ocr.engine import ink_rows

_MARGIN = 4
_TALLEST_INK = 20


class Strip(NamedTuple):
    area: Box
    """What it covers, which may overhang the page. It is higher than the strip for large text."""
    pixels: Tensor
    """(1, 1, STRIP_HEIGHT, W), from 0 to 1."""

    @classmethod
    def of(cls, page: Pixels, line: Box) -> "Strip":
        line = line & Box.of(page)
        top, bottom = ink_rows(page[line.slices])
        height = round(STRIP_HEIGHT * max(1, (bottom - top) / _TALLEST_INK))
        size = Size((line.size.width + 2 * _MARGIN + 1) // 2 * 2, height)
        middle = line.top + (top + bottom) // 2
        return cls.at(page, Box.at(line.left - _MARGIN, middle - height // 2, size))

    @classmethod
    def at(cls, page: Pixels, area: Box) -> "Strip":
        rows = np.arange(area.top, area.bottom).clip(0, page.shape[0] - 1)
        pixels = page[rows[:, None], np.arange(area.left, area.right).clip(0, page.shape[1] - 1)]
        size = Size(area.size.times(STRIP_HEIGHT / area.size.height).even().width, STRIP_HEIGHT)
        shrunk = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
        return cls(area, torch.from_numpy(shrunk)[None, None] / 255)

    @property
    def is_life_size(self) -> bool:
        return self.area.size.height == STRIP_HEIGHT

    @property
    def ink(self) -> Ink:
        return Ink.of(self.pixels, torch.ones(1, self.pixels.shape[3]))
