"""Drawing corrected words back into the enlarged picture."""

from dataclasses import replace

import numpy as np
import torch
from PIL import Image

from screensr.frame import Box, Correction, Frame, Pixels
from screensr.models.alphabet import ALPHABET, encode
from screensr.models.archs.redraw import Redraw
from screensr.models.checkpoint import load_checkpoint
from screensr.runtime.catalog import model_file
from screensr.text.correction.corrector import Corrector
from screensr.text.correction.strip import Strip
from screensr.text.engines import open_engine
from screensr.text.lines import TextLine
from screensr.text.screen import ScreenReader

_FEATHER = 2
_KERNEL_REACH = 3
_ROUNDING = 4.0
"""Squared levels of error that are no sign of anything."""
_FIT = 2.0
_FIT_ONCE_SHOWN = 3.2
"""How many times worse than before a redrawn word may fit the input. A word that is already on
show has more room, so that the codec's noise does not take it away."""


class Redrawer:
    """For the frames of one stream, in order."""

    def __init__(self, corrector: Corrector, threads: int | None = None) -> None:
        ocr = open_engine("rapidocr", threads=threads)
        self._screen = ScreenReader(ocr, corrector.correct, steady=True)
        self._network = load_checkpoint(model_file("redraw"), Redraw)[0].requires_grad_(False)
        self._last: tuple[Pixels, Frame] | None = None
        self._drawn: dict[tuple[str, bytes], Pixels] = {}

    def __call__(self, small: Frame, large: Frame) -> Frame:
        """`large` is a whole multiple of `small`. Only the luma of corrected words changes."""
        if self._last is None or self._last[0] is not large.y:
            self._screen.update(large.y)
            luma, lines, earlier = large.y.copy(), self._screen.lines, self._drawn
            self._drawn = {}
            # A word that is refused once is forgotten, so that it cannot come and go.
            lines[:] = [self._redraw(ln, small.y, large.y, luma, earlier) for ln in lines]
            corrections = tuple(c for line in lines for c in line.corrections)
            self._last = large.y, replace(large, y=luma, corrections=corrections)
        return replace(large, y=self._last[1].y, corrections=self._last[1].corrections)

    def _redraw(
        self,
        line: TextLine,
        small: Pixels,
        plain: Pixels,
        luma: Pixels,
        earlier: dict[tuple[str, bytes], Pixels],
    ) -> TextLine:
        if not line.centres or not line.corrections:
            return line._replace(corrections=())
        strip = Strip.of(plain, line.box)
        key = line.text, strip.pixels.numpy().tobytes()
        drawn = self._drawn[key] = earlier[key] if key in earlier else self._draw(line, strip)
        pasted = (
            _paste(correction, drawn, strip.area, small, luma)
            for correction in line.corrections
            if strip.is_life_size and encode(correction.after)
        )
        return line._replace(corrections=tuple(filter(None, pasted)))

    def _draw(self, line: TextLine, strip: Strip) -> Pixels:
        codes = torch.tensor([[max(0, ALPHABET.find(character)) for character in line.text]])
        centres = torch.tensor([line.centres]) + line.box.left - strip.area.left
        drawn = self._network(strip.pixels, strip.ink, codes, centres)
        return np.asarray((drawn[0, 0] * 255).round().clamp(0, 255).byte())


def _paste(
    word: Correction, drawn: Pixels, area: Box, small: Pixels, luma: Pixels
) -> Correction | None:
    """Fade the word in, unless it then fits the input worse. Returns it as it was drawn."""
    if not (box := word.box & area & Box.of(luma)).area:
        return None
    before, error = luma[box.slices].copy(), _misfit(luma, small, box)
    down, across = (
        np.minimum(np.arange(side), np.arange(side)[::-1]).clip(0, _FEATHER) + 1
        for side in before.shape
    )
    change = drawn[box.moved(-area.left, -area.top).slices] - before.astype(np.float32)
    luma[box.slices] = np.rint(before + change * np.outer(down, across) / (_FEATHER + 1) ** 2)
    fit = (_misfit(luma, small, box) + _ROUNDING) / (error + _ROUNDING)
    if fit > (_FIT_ONCE_SHOWN if "fit" in word.scores else _FIT):
        luma[box.slices] = before
        return None
    return word._replace(
        box=box, scores=word.scores | {"fit": word.scores.get("fit", round(fit, 2))}
    )


def _misfit(luma: Pixels, small: Pixels, box: Box) -> float:
    """The mean squared error, in a box, of the picture scaled down again."""
    scale = luma.shape[1] // small.shape[1]
    inner = box.scaled(1 / scale).grown(1) & Box.of(small)
    outer = inner.grown(_KERNEL_REACH) & Box.of(small)
    picture = Image.fromarray(luma[outer.scaled(scale).slices].astype(np.float32))
    shrunk = np.asarray(picture.resize(outer.size, Image.Resampling.LANCZOS))
    errors = shrunk[inner.moved(-outer.left, -outer.top).slices] - small[inner.slices]
    return float(np.square(errors).mean())
