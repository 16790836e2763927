"""Drawing corrected words back into the enlarged picture."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from screensr.core.frame import Box, Correction, Frame, Pixels, Size
from screensr.correction.corrector import Corrector
from screensr.correction.following import Follower
from screensr.correction.screen import overlaps
from screensr.correction.strip import Strip
from screensr.networks.alphabet import ALPHABET, encode
from screensr.networks.checkpoint import load_helper
from screensr.networks.redraw import Redraw
from screensr.ocr.lines import TextLine
from screensr.ocr.motion import Mark, Motion

_CONTEXT = 16
_FEATHER = 2
_KERNEL_REACH = 3
_ROUNDING = 4.0
"""Squared levels of error that are no sign of anything."""
_FIT = 2.0
_FIT_ONCE_SHOWN = 4.0
"""How many times the plain word's squared error a redrawn one may have, once scaled down. A word
that is already on show has more room, so that the codec's noise does not take it away."""


@dataclass
class _Word:
    """A correction, which lasts for as long as its own pixels can be followed."""

    correction: Correction
    mark: Mark
    area: Box
    """What the network sees, from the word's top left."""
    codes: Tensor
    centres: Tensor
    last: tuple[Tensor, Pixels] | None = None
    """What the network last saw, and drew."""


class Redrawer:
    """For the frames of one stream, in order."""

    def __init__(self, corrector: Corrector) -> None:
        self._corrector = corrector
        self._network = load_helper("redraw", Redraw)
        self._last: tuple[Pixels, Frame] | None = None
        self._words: list[_Word] = []

    def __call__(self, small: Frame, large: Frame) -> Frame:
        """`large` is a whole multiple of `small`. Only the luma of corrected words changes."""
        if self._last is None or self._last[0].shape != large.y.shape:
            self._follower = Follower(self._corrector.ocr, large.y)
            self._words, self._last = [], None
        if self._last is None or self._last[0] is not large.y or self._follower.is_waiting:
            self._update_words(large.y)
            luma = large.y.copy()
            # A word that is refused once is forgotten, so that it cannot come and go.
            self._words = [w for w in self._words if self._paste(w, small.y, large.y, luma)]
            corrections = tuple(w.correction._replace(box=w.mark.box) for w in self._words)
            self._last = large.y, replace(large, y=luma, corrections=corrections)
        return replace(large, y=self._last[1].y, corrections=self._last[1].corrections)

    def _update_words(self, page: Pixels) -> None:
        (fresh, others), motion = self._follower.update(page), self._follower.motion
        self._words = [word for word in self._words if motion.follow(word.mark, searches=False)]
        for line in self._corrector.correct(page, fresh, others) if fresh else ():
            self._words = [word for word in self._words if not _contradicts(line, word)]
            shown = [word.mark.box.grown(-_FEATHER) for word in self._words]
            for word in _words_of(line, page, motion):
                if not any((word.mark.box & box).area for box in shown):
                    self._words.append(word)

    def _draw(self, word: _Word, plain: Pixels) -> Pixels:
        strip = Strip.at(plain, word.area.moved(*word.mark.box[:2]))
        if word.last is None or not torch.equal(word.last[0], strip.pixels):
            drawn = self._network(strip.pixels, strip.ink, word.codes, word.centres)
            word.last = strip.pixels, (drawn[0, 0] * 255).round().clamp(0, 255).byte().numpy()
        return word.last[1][Box.at(-word.area.left, -word.area.top, word.mark.box.size).slices]

    def _paste(self, word: _Word, small: Pixels, plain: Pixels, luma: Pixels) -> bool:
        """Fade the word in, unless it then fits the input much worse."""
        box, scores = word.mark.box, word.correction.scores
        before, error = luma[box.slices].copy(), _misfit(luma, small, box)
        down, across = (
            np.minimum(np.arange(side), np.arange(side)[::-1]).clip(0, _FEATHER) + 1
            for side in before.shape
        )
        change = self._draw(word, plain) - before.astype(np.float32)
        luma[box.slices] = np.rint(before + change * np.outer(down, across) / (_FEATHER + 1) ** 2)
        fit = (_misfit(luma, small, box) + _ROUNDING) / (error + _ROUNDING)
        if fit > (_FIT_ONCE_SHOWN if "fit" in scores else _FIT):
            luma[box.slices] = before
            return False
        scores.setdefault("fit", round(fit, 2))
        return True


def _contradicts(line: TextLine, word: _Word) -> bool:
    """Out of focus, other text can look like the word that was there."""
    return overlaps(line.box, word.mark.box) and word.correction.after not in line.text


def _words_of(line: TextLine, page: Pixels, motion: Motion) -> list[_Word]:
    """Those of its corrections that the network can draw."""
    if not line.centres or not (strip := Strip.of(page, line.box)).is_life_size:
        return []
    codes = torch.tensor([[max(0, ALPHABET.find(character)) for character in line.text]])
    words = []
    for correction in line.corrections:
        if (box := correction.box & strip.area).area and encode(correction.after):
            size = Size(box.size.even().width + 2 * _CONTEXT, strip.area.size.height)
            area = Box.at(-_CONTEXT, strip.area.top - box.top, size)
            centres = torch.tensor([line.centres]) + line.box.left - box.left + _CONTEXT
            words.append(_Word(correction, motion.mark(box), area, codes, centres))
    return words


def _misfit(luma: Pixels, small: Pixels, box: Box) -> float:
    """The mean squared error, in a box, of the picture scaled down again."""
    scale = luma.shape[1] // small.shape[1]
    inner = box.scaled(1 / scale).grown(1) & Box.of(small)
    outer = inner.grown(_KERNEL_REACH) & Box.of(small)
    picture = Image.fromarray(luma[outer.scaled(scale).slices].astype(np.float32))
    shrunk = np.asarray(picture.resize(outer.size, Image.Resampling.LANCZOS))
    errors = shrunk[inner.moved(-outer.left, -outer.top).slices] - small[inner.slices]
    return float(np.square(errors).mean())
