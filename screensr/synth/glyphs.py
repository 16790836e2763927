"""Text as the common rasterisers draw it."""

import itertools
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Literal

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from screensr.core.frame import Pixels

Smoothing = Literal[
    "hinted", "hinted-lcd", "light", "light-lcd", "unhinted", "unhinted-lcd", "none"
]

_SUBPIXELS = 3
_OVERSAMPLING = 6
_LCD_FILTER = np.array([[8, 77, 86, 77, 8]], np.float32) / 256


@lru_cache(maxsize=64)
def _font(path: Path, size: float) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.BASIC)


@dataclass(frozen=True)
class Pen:
    font: Path
    size: int
    smoothing: Smoothing
    gamma: float = 1.0
    stretch: float = 1.0
    """Of unhinted glyphs' widths, which stands in for the faces that cannot be installed."""

    @property
    def ascent(self) -> int:
        return round(self.size * 1.05)

    @property
    def height(self) -> int:
        return self.ascent + round(self.size * 0.35)

    def width(self, text: str) -> int:
        return round(sum(_glyph(self, character)[1] for character in text))

    def starts(self, text: str) -> list[int]:
        advances = (_glyph(self, character)[1] for character in text)
        return [round(x) for x in itertools.accumulate(advances, initial=0.0)][:-1]

    def coverage(self, text: str) -> Pixels:
        """The ink in each of R, G and B, with `size` pixels of margin on the left and right."""
        strip = np.zeros((self.height, (self.width(text) + 4 * self.size) * _SUBPIXELS), np.uint8)
        position = 0.0
        for character in text:
            mask, advance = _glyph(self, character)
            left = round(position * _SUBPIXELS)
            place = strip[:, left : left + mask.shape[1]]
            np.maximum(place, mask, out=place)
            position += advance
        if self.smoothing.endswith("lcd"):
            ink = cv2.filter2D(strip, -1, _LCD_FILTER).reshape(self.height, -1, 3)
        else:
            shape = (strip.shape[1] // _SUBPIXELS, self.height)
            grey = cv2.resize(strip, shape, interpolation=cv2.INTER_AREA)
            ink = cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB)
        curve = np.rint(255 * np.linspace(0, 1, 256) ** self.gamma).astype(np.uint8)
        return np.asarray(cv2.LUT(ink, curve), np.uint8)[:, : self.width(text) + 2 * self.size]


@lru_cache(maxsize=8192)
def _glyph(pen: Pen, character: str) -> tuple[Pixels, float]:
    """A character's mask, three samples to a pixel across, and its advance in pixels."""
    hinted = pen.smoothing in ("hinted", "hinted-lcd", "none")
    zoom = 1 if hinted else _OVERSAMPLING
    font = _font(pen.font, pen.size * zoom)
    rows = float(zoom)
    if pen.smoothing.startswith("light"):  # Snap the x-height to the grid, and nothing else.
        x_height = -font.getbbox("x", anchor="ls")[1]
        rows = x_height / max(1, round(x_height / zoom + 0.15))
    mode = "1" if pen.smoothing == "none" else "L"
    baseline = round(pen.ascent * rows)
    stretch = 1 if hinted else pen.stretch
    margin = round(pen.size * zoom / stretch)
    image = Image.new("L", (3 * margin, round(pen.height * rows)))
    draw = ImageDraw.Draw(image)
    draw.fontmode = mode
    draw.text((margin, baseline), character, fill=255, font=font, anchor="ls")
    mask = image.resize((3 * pen.size * _SUBPIXELS, pen.height), Image.Resampling.BOX)
    return np.asarray(mask), font.getlength(character, mode) * stretch / zoom
