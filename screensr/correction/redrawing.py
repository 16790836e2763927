"""Drawing the words that are sure back into the enlarged picture."""

import math
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np

from screensr.core.frame import Box, Correction, Frame, Pixels
from screensr.correction.corrector import Corrector, Word
from screensr.correction.drawing import LineDrawer, faded_in, misfit
from screensr.networks.alphabet import DRAWN_HEIGHT, FOREIGN
from screensr.ocr.ctc import log_likelihoods
from screensr.ocr.engines import open_engine
from screensr.ocr.lines import TextLine, overlaps
from screensr.ocr.motion import Mark
from screensr.ocr.tracker import LineTracker, Track
from screensr.video.convert import resize

_SURE, _SURE_NUMBER = 0.85, 0.97
_SURE_ONCE_SHOWN = 0.5
_FIT, _FIT_ONCE_SHOWN = 2.0, 4.0
"""The most `misfit`. A word on show has more room, so that the codec's noise does not take it."""
_HALO = 2
"""The pixels around a word's ink that its blur reaches."""
_MOST_FOREIGN = 0.2
_TALLEST = DRAWN_HEIGHT - 2


@dataclass
class _DrawnWord:
    """It is drawn once, and lasts for as long as its own pixels can be followed."""

    correction: Correction
    mark: Mark
    luma: Pixels
    under: Pixels
    """The restored pixels against which it was last checked."""
    shown: Pixels
    """`luma`, faded into those."""


class Redrawer:
    """For the frames of one stream, in order."""

    def __init__(self, corrector: Corrector) -> None:
        self._corrector, self._drawer = corrector, LineDrawer()
        self._ocr = open_engine("rapidocr", threads=corrector.threads)
        self._seen: Counter[str] = Counter()
        self._words: list[_DrawnWord] = []
        self._last: Frame | None = None

    def __call__(self, small: Frame, large: Frame) -> Frame:
        """`large` is `small` restored, at any size. Only the luma of drawn words changes."""
        if self._last is None or self._last.size != large.size:
            self._tracker, self._words = LineTracker(self._ocr), []
            self._lines: dict[Track, str] = {}
        elif large.unchanged and not self._tracker.is_waiting:
            return replace(large, y=self._last.y, corrections=self._last.corrections)
        plain, luma = resize(small, large.size).y, large.y.copy()
        self._enlargement = large.size.height / small.size.height
        due = self._tracker.update(large.y)
        # A word that is refused once is forgotten, so that it cannot come and go.
        self._words = [
            word
            for word in self._words
            if self._tracker.motion.follow(word.mark) and self._still_fits(word, plain, large.y)
        ]
        self._lines = {t: self._lines[t] for t in self._tracker.tracks if t in self._lines}
        if due := [track for track in due if track.box.size.height <= _TALLEST]:
            self._read(plain, large.y, due)
        for word in self._words:
            luma[word.mark.box.slices] = word.shown
        corrections = tuple(w.correction._replace(box=w.mark.box) for w in self._words)
        self._last = replace(large, y=luma, corrections=corrections, unchanged=False)
        return self._last

    def _read(self, plain: Pixels, restored: Pixels, due: list[Track]) -> None:
        boxes = [track.box for track in due]
        recognised = self._corrector.recogniser.read(plain, restored, boxes)
        lines = [
            TextLine(box, line.text if line.foreign <= _MOST_FOREIGN else "", 1)
            for box, line in zip(boxes, recognised, strict=True)
        ]
        others = [TextLine(track.box, text, 1) for track, text in self._lines.items()]
        self._lines |= {track: line.text for track, line in zip(due, lines, strict=True)}
        decided = self._corrector.decide(lines, recognised, others, self._seen)
        with ThreadPoolExecutor(self._corrector.threads) as pool:
            drawn = pool.map(lambda *line: self._draw(plain, restored, *line), boxes, decided)
            for box, words, new in zip(boxes, decided, drawn, strict=True):
                self._replace(box, words, new)

    def _draw(
        self, plain: Pixels, restored: Pixels, line: Box, words: Sequence[Word]
    ) -> list[_DrawnWord]:
        sure = list(filter(_is_sure, words))
        is_untouched = np.array_equal(plain[line.slices], restored[line.slices])
        # Small text that was enlarged is never sharp; other text is if the model left it alone.
        if not sure or (is_untouched and self._enlargement < 2):
            return []
        centres = np.concatenate([word.centres() for word in sure])
        text = "".join(word.text for word in sure)
        inked = [character != " " for character in text]
        area, luma = self._drawer.draw(plain, restored, line, text.replace(" ", ""), centres[inked])
        drawn = []
        for word in sure:
            correction = word.correction(line)
            box = correction.box.grown(_HALO) & area & Box.of(plain)
            if min(box.size) > _HALO:
                pixels, under = luma[box.moved(-area.left, -area.top).slices], restored[box.slices]
                shown = faded_in(pixels, under)
                fit = misfit(shown, under, plain[box.slices], self._enlargement)
                if fit <= _FIT:
                    correction.scores["fit"] = round(fit, 2)
                    mark = self._tracker.motion.mark(box)
                    drawn.append(_DrawnWord(correction, mark, pixels, under.copy(), shown))
        return drawn

    def _replace(self, line: Box, words: Sequence[Word], new: list[_DrawnWord]) -> None:
        """On a line that was read again, a word on show stays if it still reads the same."""
        texts = {word.text for word in words}
        self._words = [
            w for w in self._words if w.correction.after in texts or not overlaps(w.mark.box, line)
        ]
        shown = [word.mark.box for word in self._words if (word.mark.box & line).area]
        self._words += [w for w in new if not any(overlaps(w.mark.box, box) for box in shown)]

    def _still_fits(self, word: _DrawnWord, plain: Pixels, restored: Pixels) -> bool:
        box, text = word.mark.box, word.correction.after
        if np.array_equal(under := restored[box.slices], word.under):
            return True
        word.under, word.shown = under.copy(), faded_in(word.luma, under)
        if misfit(word.shown, under, plain[box.slices], self._enlargement) > _FIT_ONCE_SHOWN:
            return False
        if not _has_digit(text):
            return True
        # One digit can turn into another with hardly a change in the blurred pixels.
        [line] = self._corrector.recogniser.read(plain, restored, [box.grown(-_HALO)])
        [score] = log_likelihoods([line.log_probs], [f" {text} "])
        return bool(score > math.log(_SURE_ONCE_SHOWN))


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def _is_sure(word: Word) -> bool:
    is_latin = FOREIGN not in word.text and any(map(str.isalnum, word.text))
    return is_latin and word.probability > (_SURE_NUMBER if _has_digit(word.text) else _SURE)
