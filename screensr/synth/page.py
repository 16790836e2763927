"""A surface to draw on that remembers its text, and the look of what is drawn."""

import colorsys
from dataclasses import dataclass, replace
from random import Random
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from screensr.core.frame import Box, Size
from screensr.synth.fonts import FontBook, Kind
from screensr.synth.glyphs import Pen, Smoothing

Rgb = tuple[int, int, int]

_SMOOTHINGS: dict[Smoothing, int] = {
    "hinted": 3, "hinted-lcd": 4, "light": 3, "light-lcd": 7, "unhinted": 4, "none": 1,
}  # fmt: skip


class Line(NamedTuple):
    box: Box
    text: str
    kind: str
    edges: tuple[int, ...] = ()
    """Where each character starts and the last one ends, from the box's left."""


def tint(random: Random, lightness: float, saturation: float) -> Rgb:
    red, green, blue = colorsys.hls_to_rgb(random.random(), lightness, saturation)
    return round(255 * red), round(255 * green), round(255 * blue)


def mix(first: Rgb, second: Rgb, share: float) -> Rgb:
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(first, second, strict=True))
    return red, green, blue


@dataclass(frozen=True)
class Style:
    """One window's colours and pens. `inks` holds the plain text colour, then five accents."""

    paper: Rgb
    inks: list[Rgb]
    pens: dict[Kind, Pen]
    bold: Pen

    @classmethod
    def random(cls, random: Random, fonts: FontBook, zoom: float, legible: bool) -> Style:
        dark = random.random() < 0.35
        if dark:
            paper = tint(random, random.uniform(0, 0.22), random.choice([0, 0, 0.15, 0.7]))
            ink = tint(random, random.uniform(0.75, 1), 0.05)
        else:
            paper = tint(random, random.choice([1, 1, random.uniform(0.88, 1)]), random.random())
            ink = tint(random, random.choice([0, random.uniform(0, 0.35)]), 0.05)
        accents = [tint(random, 0.68 if dark else 0.3, random.uniform(0.4, 1)) for _ in range(5)]
        smoothings = {s: n for s, n in _SMOOTHINGS.items() if not (legible and s == "none")}
        [smoothing] = random.choices(list(smoothings), list(smoothings.values()))
        size = round(random.choice([11, 12, 12, 13, 13, 14, 14, 15, 16, 18]) * zoom)
        size, gamma = max(size, 13 if legible else 0), random.uniform(0.7, 1.15)
        families = {kind: random.choice(choices) for kind, choices in fonts.items()}
        pen = Pen(families["sans"].bold, size, smoothing, gamma)
        if not legible:
            pen = replace(
                pen,
                smoothing="unhinted-lcd" if random.random() < 0.08 else smoothing,
                stretch=random.choice([1, random.uniform(0.88, 1.1)]),
            )
        pens = {kind: replace(pen, font=family.regular) for kind, family in families.items()}
        return cls(paper, [ink, *accents], pens, pen)

    @property
    def em(self) -> int:
        return self.bold.size

    def shade(self, share: float) -> Rgb:
        return mix(self.paper, self.inks[0], share)


class Page:
    def __init__(self, size: Size, paper: Rgb) -> None:
        self.size = size
        self.image = Image.new("RGB", size, paper)
        self.draw = ImageDraw.Draw(self.image)
        self.lines: list[Line] = []

    def write(self, x: int, y: int, pieces: list[tuple[str, Rgb]], pen: Pen, kind: str) -> int:
        """Draw a line, less the words that do not fit, from its top left. Returns where it ends."""
        written, boxes, starts = "", [], []
        for piece, ink in pieces:
            text = piece
            while text and x + pen.width(text) > self.size.width - 2:
                text = text.rstrip().rpartition(" ")[0]
            if text.strip() and 0 <= y <= self.size.height - pen.height:
                boxes += self._paint(x, y, text, ink, pen)
            written += text
            starts += [x + start for start in pen.starts(text)]
            x += pen.width(text)
            if text != piece:
                break
        if boxes:
            box, first = Box.enclosing(boxes).grown(1), len(written) - len(written.lstrip())
            edges = [*starts, x][first : len(written.rstrip()) + 1]
            self.lines.append(Line(box, written.strip(), kind, tuple(e - box.left for e in edges)))
        return x

    def _paint(self, x: int, y: int, text: str, ink: Rgb, pen: Pen) -> list[Box]:
        coverage = pen.coverage(text)
        area = Box.at(x - pen.size, y, Size(coverage.shape[1], pen.height))
        under = np.asarray(self.image.crop(area), np.float32)
        blended = under + (np.array(ink, np.float32) - under) * (coverage * np.float32(1 / 255))
        self.image.paste(Image.fromarray((blended + 0.5).astype(np.uint8)), area[:2])
        inked = Image.fromarray(coverage).getbbox()
        return [Box(*inked).moved(area.left, area.top)] if inked else []

    def paste(self, other: Page, x: int, y: int) -> None:
        self.image.paste(other.image, (x, y))
        self.lines += [line._replace(box=line.box.moved(x, y)) for line in other.lines]
